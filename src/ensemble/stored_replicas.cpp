#include "rotorgas/ensemble/replicas.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ensemble/plan.hpp"
#include "ensemble/point_runs.hpp"
#include "ensemble/replica.hpp"
#include "input/text.hpp"
#include "storage/disk.hpp"
#include "storage/run_parts.hpp"

namespace rotorgas {
namespace {

/// A run's output that is removed, with its checkpoints, unless it has been renamed.
struct Scratch {
  explicit Scratch(const std::filesystem::path& beside) : file(storage::temporary_for(beside)) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove(file, ignored);
    std::filesystem::remove_all(storage::parts_folder(file), ignored);
  }

  std::filesystem::path file;
};

}  // namespace

struct StoredReplicas::Folder {
  const SweepPoint& point_named(const std::string& id) const {
    if (id.empty() && plan.points.size() == 1) return plan.points[0];
    for (const auto* points : {&plan.points, &plan.retired}) {
      const auto found = std::ranges::find(*points, id, &SweepPoint::id);
      if (found != points->end()) return *found;
    }
    std::string listing;
    for (std::size_t p = 0; p < std::min<std::size_t>(plan.points.size(), 20); ++p) {
      listing += fmt::format("\n    {}  {}", plan.points[p].id,
                             parameters_text(plan.points[p].parameters));
    }
    throw InputError(fmt::format("{} has {}; name a point by its id:{}", path.string(),
                                 id.empty() ? "several points" : "no point " + excerpt(id),
                                 listing));
  }

  /// The pack that gives a replica; null if its run file does.
  std::shared_ptr<const Pack> pack_for(const std::string& id, std::size_t number) {
    if (!runs || (!id.empty() && runs->point().id != id) ||
        (id.empty() && plan.points.size() > 1)) {
      runs = std::make_unique<PointRuns>(path, point_named(id), storage::FileStore());
    }
    const bool has_file =
        storage::is_present(file(number)) || storage::has_checkpoint(file(number));
    auto pack = runs->pack_for(number);
    if (pack && pack->has(number) && !(has_file && number < plan.run_files)) return pack;
    if (has_file) return nullptr;
    std::string cause;
    if (const ReplicaRange batch = batch_of(runs->point(), number);
        pack && !pack->strays().empty()) {
      cause = ": " + pack->strays()[0].fault;
    } else if (pack && pack->find(batch.first)) {
      const Batch stored = pack->read(batch.first, false).batch;
      if (stored.failed.contains(number)) cause = ": it failed: " + stored.failed.at(number);
    }
    throw InputError(fmt::format("{} has no finished replica {} of the point {}{}", path.string(),
                                 number, runs->point().id, cause));
  }

  std::filesystem::path file(std::size_t number) const {
    return storage::replica_path(path, runs->point().id, number);
  }

  std::filesystem::path path;
  EnsemblePlan plan;
  std::unique_ptr<PointRuns> runs;  ///< of the point that was last asked for
};

StoredReplicas::StoredReplicas(const std::filesystem::path& folder) {
  if (!storage::is_present(storage::plan_path(folder))) {
    throw InputError(folder.string() + " is no ensemble's folder: it has no ensemble.json");
  }
  folder_ = std::make_unique<Folder>(Folder{folder, read_plan(folder)});
}

StoredReplicas::~StoredReplicas() = default;

std::optional<std::filesystem::path> StoredReplicas::file(const std::string& point,
                                                          std::size_t number) {
  if (folder_->pack_for(point, number)) return std::nullopt;
  return folder_->file(number);
}

StoredRun StoredReplicas::open(const std::string& point, std::size_t number) {
  const auto pack = folder_->pack_for(point, number);
  return pack ? StoredRun(pack->open(number)) : StoredRun(folder_->file(number));
}

bool StoredReplicas::copy(const std::string& point, std::size_t number,
                          const std::filesystem::path& output, const RunOptions& options) {
  const bool replace = options.if_exists == IfExists::replace;
  const auto pack = folder_->pack_for(point, number);
  if (!pack) {
    copy_run(folder_->file(number), output, replace);
    return true;
  }
  const StoredRun packed(pack->open(number));
  const std::string release = packed.program_version();
  bool is_whole = false;
  make_copy(output, replace, [&](const std::filesystem::path& target) {
    const Scratch scratch(target);
    is_whole = run_with_policy(pack->config_of(number), scratch.file, options,
                               replica_policy({})) != RunStatus::stopped;
    if (!is_whole) return;
    if (const std::string hash = StoredRun(scratch.file).state_hash();
        hash != packed.state_hash()) {
      throw InputError(fmt::format(
          "replica {} of {} cannot be computed again: {}", number, pack->path().string(),
          release != ROTORGAS_VERSION
              ? fmt::format("another release wrote it, {}, and only that gives its bits", release)
              : fmt::format("it ends with the hash {}, and not with the stored {}", hash,
                            packed.state_hash())));
    }
    storage::replace_file(scratch.file, target);
  });
  if (is_whole && release != ROTORGAS_VERSION && options.warn) {
    options.warn(
        fmt::format("another release wrote {}, {}; the trajectory is the same, but its "
                    "estimates may differ",
                    pack->path().string(), release));
  }
  return is_whole;
}

}  // namespace rotorgas
