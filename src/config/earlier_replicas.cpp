#include "config/earlier_replicas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/held_bodies.hpp"
#include "config/reading.hpp"
#include "migrate/stored_files.hpp"
#include "model/stages.hpp"
#include "storage/disk.hpp"
#include "storage/ensemble_paths.hpp"
#include "storage/frames.hpp"
#include "storage/pack_file.hpp"

namespace rotorgas {
namespace {

/// How long its last stage is. A compression before that takes each replica a time of its own.
double length_of(const StoredRun& run) {
  if (!storage::has_frame_boxes(run)) return run.time();
  const Config config = parse_stored_config(run.config_text());
  return config.stages.empty() ? run.time() : config.time;
}

/// Scales the places of bodies to a box of this size. They may then overlap by the strain.
void strain_to(Vec3 size, const Physics& physics, GivenBodies& given) {
  const Vec3 own = given.box_size.value_or(size);
  double length = 0;
  for (const Species& kind : physics.species) {
    length = std::max(length, 2 * kind.reach() * kind.greatest_scale());
  }
  for (std::size_t k = 0; k < 3; ++k) {
    for (Body& body : given.bodies) body.position[k] *= size[k] / own[k];
    given.place_precision = std::max(given.place_precision, length * (1 - size[k] / own[k]));
  }
  given.box_size = size;
}

/// The start of the config's gas in the box of a replica. `first` is the gas of replica 0, and what
/// the config does not have from that, it has not from this replica either.
StageStart start_in_box_of(const Physics& own, const Physics& first, const Physics& wanted) {
  StageStart start = StageStart::of(wanted);
  for (std::size_t k = 0; k < wanted.box.dimensions; ++k) start.size[k] = own.box.size[k];
  if (wanted.box.shear_offset == first.box.shear_offset) start.shear_offset = own.box.shear_offset;
  for (std::size_t face = 0; face < start.phases.size(); ++face) {
    if (wanted.walls[face].amplitude != 0 && start.phases[face] == first.walls[face].phase)
      start.phases[face] = own.walls[face].phase;
  }
  return start;
}

}  // namespace

EarlierReplicas::EarlierReplicas(std::filesystem::path folder, std::string point,
                                 storage::FileStore files)
    : folder_(std::move(folder)), point_(std::move(point)), files_(std::move(files)) {
  for (const std::string& name : storage::names_in(storage::point_path(folder_, point_))) {
    const std::size_t number = storage::number_in(name);
    if (name.starts_with(storage::pack_name(number))) packs_.push_back(number);
    if (name == storage::replica_name(number)) run_files_.insert(number);
  }
  std::ranges::sort(packs_);
  // While the runs are being extended, there may be a shorter copy too.
  find(0, [&](const StoredRun& run) {
    length_ = std::max(length_, length_of(run));
    return false;
  });
  const StoredRun first = open(0);
  if (!storage::has_frame_boxes(first)) {
    gas_ = parse_gas(first.config_text());
    return;
  }
  const Config config = parse_stored_config(first.config_text());
  gas_ = storage::gas_of_frame(config, first, first.frame_count() - 1).physics;
  resized_ = config.initial.own_boxes || config.physics.box.resizes() ||
             std::ranges::any_of(config.stages,
                                 [](const Stage& stage) { return stage.physics.box.resizes(); });
}

EarlierReplicas::EarlierReplicas(const InitialConfig& start, storage::FileStore files)
    : EarlierReplicas(start.from.value_or(""), start.from_point, std::move(files)) {}

EarlierReplicas::~EarlierReplicas() = default;

void EarlierReplicas::refuse(std::size_t number) const {
  throw InputError(
      fmt::format("{} has no finished replica {} of the point {}; run that ensemble "
                  "with at least {} replicas first",
                  folder_.string(), number, point_, number + 1));
}

std::optional<StoredRun> EarlierReplicas::find(
    std::size_t number, const std::function<bool(const StoredRun&)>& accepts) {
  if (run_files_.contains(number)) {
    StoredRun run(migrate::open_run(storage::replica_path(folder_, point_, number), files_));
    if (run.finished() && accepts(run)) return run;
  }
  const auto after = std::ranges::upper_bound(packs_, number);
  if (after == packs_.begin()) return std::nullopt;
  const auto look_into = [&](storage::PackFile& pack) -> std::optional<StoredRun> {
    const auto row = pack.row_of(number);
    if (!row) return std::nullopt;
    StoredRun run(pack.run(*row));
    return accepts(run) ? std::optional(std::move(run)) : std::nullopt;
  };
  const std::scoped_lock lock(mutex_);
  for (storage::PackFile& pack : recent_) {
    if (auto run = look_into(pack)) return run;
  }
  for (const auto& file : storage::pack_files(storage::pack_path(folder_, point_, after[-1]))) {
    constexpr std::size_t most_kept_open = 4;
    if (recent_.size() == most_kept_open) recent_.pop_back();
    if (auto run = look_into(recent_.emplace_front(file))) return run;
  }
  return std::nullopt;
}

StoredRun EarlierReplicas::open(std::size_t number) {
  // The first replica's digest stands for them all, which holds only if they ended together.
  bool exists = false;
  auto run = find(number, [&](const StoredRun& copy) {
    exists = true;
    return length_of(copy) == length_;
  });
  if (!exists) refuse(number);
  if (!run) {
    throw InputError(
        fmt::format("replica {} of {} ends at another time than replica 0; finish that ensemble "
                    "first",
                    number, storage::point_path(folder_, point_).string()));
  }
  return std::move(*run);
}

std::unique_ptr<StartFile> EarlierReplicas::open_start(std::size_t number) {
  auto run =
      open_earlier_run(open(number), storage::replica_path(folder_, point_, number).string());
  run->own = gas_;
  if (run->needs_config()) run->take_config(parse_stored_config(run->gas));
  return run;
}

std::string EarlierReplicas::box_note(std::size_t number) {
  const double ratio = open_start(number)->own.value_or(gas_).box.volume() / gas_.box.volume();
  if (std::abs(ratio - 1) < 1e-9) return {};
  return fmt::format(
      "its replicas ended in boxes of their own, and this config has one for all: places are "
      "scaled, and overlaps pushed apart. The volume of replica {} differs from that of replica 0 "
      "by {:.2g}%. Without a size, a packing fraction or initial.own_boxes = false, each keeps its "
      "box",
      number, 100 * std::abs(ratio - 1));
}

bool EarlierReplicas::boxes_differ() {
  // If so many have all reached one packing fraction, the rest are taken to have.
  constexpr std::size_t most_compared = 4096;
  const auto differs = [&](const StoredRun& run) {
    const Array sizes = run.read_rows("box/size", run.frame_count() - 1, 1);
    for (std::size_t k = 0; k < 3; ++k) {
      if (std::abs(sizes.as<double>().at(k) / gas_.box.size[k] - 1) > 1e-12) return true;
    }
    return false;
  };
  std::size_t absent = 0;
  for (std::size_t number = 1; number < most_compared && resized_; ++number) {
    if (!run_files_.contains(number) && (packs_.empty() || number < packs_[0])) continue;
    bool exists = false;
    const auto accepts = [&](const StoredRun& run) {
      exists = true;
      return differs(run);
    };
    if (find(number, accepts)) return true;
    // Some replicas may have failed, but each look for one that is absent opens its pack again.
    if (!exists && ++absent > 16) break;
  }
  return false;
}

void EarlierReplicas::load_bodies(Config& config) {
  const std::unique_ptr<StartFile> file = open_start(config.initial.from_replica);
  GivenBodies given = file->bodies(config.physics, config.initial.fit);
  hold_file_bodies(given, file->own, config);
  take_scales(config.physics, given);
  std::vector<std::string> known_warnings;  // they are the first replica's
  if (!config.initial.own_boxes) {
    if (given.box_size != gas_.box.size) strain_to(gas_.box.size, config.physics, given);
    return take_file_bodies(std::move(given), config, known_warnings);
  }
  const StageStart start = start_in_box_of(file->own.value_or(gas_), gas_, config.physics);
  Config own{stage_physics(config.physics, start), config.initial};
  own.initial.own_box = start.numbers();
  take_file_bodies(std::move(given), own, known_warnings);
  config.initial = std::move(own.initial);
}

bool forgo_own_boxes(Config& config) {
  InitialConfig& start = config.initial;
  if (!start.own_boxes || !start.sources.contains("initial.own_boxes") ||
      start.sources.at("initial.own_boxes") != KeySource::file) {
    return false;
  }
  start.own_boxes = false;
  start.own_box.clear();
  if (start.sources.erase(lent_stage_key) > 0) config.stages.clear();
  return true;
}

}  // namespace rotorgas
