#include "config/earlier_replicas.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/reading.hpp"
#include "migrate/stored_files.hpp"
#include "storage/disk.hpp"
#include "storage/ensemble_paths.hpp"
#include "storage/pack_file.hpp"

namespace rotorgas {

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
  std::string gas;
  find(0, [&](const StoredRun& run) {
    if (run.time() >= time_) gas = run.config_text();
    time_ = std::max(time_, run.time());
    return false;
  });
  if (gas.empty()) refuse(0);
  gas_ = parse_gas(gas);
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
    return copy.time() == time_;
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

void EarlierReplicas::load_bodies(Config& config) {
  const std::size_t number = config.initial.from_replica;
  const std::unique_ptr<StartFile> run =
      open_earlier_run(open(number), storage::replica_path(folder_, point_, number).string());
  run->own = gas_;
  std::vector<std::string> known_warnings;  // they are the first replica's
  take_file_bodies(run->bodies(config.physics, config.initial.fit), config, known_warnings);
}

}  // namespace rotorgas
