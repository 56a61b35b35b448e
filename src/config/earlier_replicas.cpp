#include "config/earlier_replicas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/held_bodies.hpp"
#include "config/reading.hpp"
#include "migrate/stored_files.hpp"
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
  gas_ = storage::has_frame_boxes(first)
             ? storage::gas_of_frame(parse_stored_config(first.config_text()), first,
                                     first.frame_count() - 1)
                   .physics
             : parse_gas(first.config_text());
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
      "its replicas ended in boxes of their own, and all go on in that of replica 0: places are "
      "scaled, and overlaps pushed apart. The volume of replica {} differs by {:.2g}%. A start "
      "from one replica's file keeps its box",
      number, 100 * std::abs(ratio - 1));
}

void EarlierReplicas::load_bodies(Config& config) {
  const std::unique_ptr<StartFile> file = open_start(config.initial.from_replica);
  GivenBodies given = file->bodies(config.physics, config.initial.fit);
  hold_file_bodies(given, file->own, config);
  take_scales(config.physics, given);
  if (given.box_size != gas_.box.size) strain_to(gas_.box.size, config.physics, given);
  std::vector<std::string> known_warnings;  // they are the first replica's
  take_file_bodies(std::move(given), config, known_warnings);
}

}  // namespace rotorgas
