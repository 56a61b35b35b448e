#include "ensemble/replica.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "run/resume.hpp"
#include "run/timetable.hpp"
#include "storage/disk.hpp"
#include "storage/ensemble_paths.hpp"
#include "storage/output_lock.hpp"
#include "storage/run_parts.hpp"

namespace rotorgas {
namespace {

Replica::State state_of(const storage::ArrayFile& stored, const Config& wanted) {
  using State = Replica::State;
  const State if_same = is_finished(stored) ? State::finished : State::unfinished;
  const std::string text = stored.text("parameters/config");
  if (text == resolved_text(wanted)) return if_same;
  const Config earlier = parse_stored_config(text);
  if (!is_same_run(earlier, wanted)) return State::outdated;
  if (earlier.time == wanted.time) return if_same;
  const bool ahead = wanted.time * (1 - end_tolerance) > time_in_last_stage(earlier, stored);
  return ahead ? State::unfinished : State::outdated;
}

}  // namespace

std::vector<std::size_t> averaged_numbers(const PointResults& point) {
  std::vector<std::size_t> numbers;
  for (std::size_t number = 0; numbers.size() < point.replicas; ++number) {
    if (!point.failed.contains(number) && !std::ranges::binary_search(point.missing, number)) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

std::filesystem::path failure_note(const std::filesystem::path& file) {
  return storage::with_suffix(file, ".failed");
}

Config common_config(Config point) {
  point.target.clear();  // it is the point's
  point.max_time = 0;
  return point;
}

Config replica_config(const SweepPoint& point, std::size_t number) {
  Config config = common_config(point.config);
  config.physics.stream = point.stream(number);
  if (!config.initial.from_point.empty()) {
    config.initial.from_replica += number;
    config.initial.bodies.clear();
  }
  return config;
}

RunPolicy replica_policy(const storage::FileStore& files) {
  return {.checks_resources = false,
          .has_spare_core = false,
          .stores_warnings = false,
          .syncs_short_run = false,
          .files = files};
}

Replica::Replica(const std::filesystem::path& folder, const SweepPoint& point, std::size_t number,
                 const storage::FileStore& files)
    : file(storage::replica_path(folder, point.id, number)), config(replica_config(point, number)) {
  try {
    stored = open_checkpoint(file, files);
    if (stored) state = state_of(*stored, config);
  } catch (const storage::DamagedFile& error) {
    state = State::damaged;
    damage = error.what();
  }
  if (state != State::finished) stored.reset();
}

std::optional<std::string> Replica::failure() const {
  if (state == State::damaged) return damage;
  if (state == State::finished || !storage::is_present(failure_note(file))) return std::nullopt;
  const std::string text = storage::read_text(failure_note(file), 4096);
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

std::vector<std::string> clear_the_way(const std::filesystem::path& folder, const SweepPoint& point,
                                       std::size_t number, const storage::FileStore& files) {
  const auto file = storage::replica_path(folder, point.id, number);
  const storage::OutputLock lock(storage::final_target(file));
  std::vector<std::string> warnings;
  // The fault may be in the parts alone, and the file then serves again.
  for (const auto& path : {storage::parts_folder(file), file}) {
    const Replica replica(folder, point, number, files);
    if (!replica.is_in_the_way() || !storage::is_present(path)) continue;
    const std::string fault = replica.state == Replica::State::damaged
                                  ? replica.damage
                                  : path.string() + " has another config than the ensemble";
    warnings.push_back(fmt::format("{}; it is set aside as {}, and run again", fault,
                                   storage::set_aside(path).filename().string()));
  }
  return warnings;
}

}  // namespace rotorgas
