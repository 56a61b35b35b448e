#include "ensemble/replica.hpp"

#include <fmt/core.h>

#include "config/role.hpp"
#include "ensemble/plan.hpp"
#include "run/resume.hpp"
#include "run/timetable.hpp"
#include "storage/disk.hpp"
#include "storage/ensemble_paths.hpp"

namespace rotorgas {
namespace {

Replica::State state_of(const storage::ArrayFile& stored, const Config& wanted) {
  using State = Replica::State;
  const State if_same = is_finished(stored) ? State::finished : State::unfinished;
  const std::string text = stored.text("parameters/config");
  if (text == resolved_text(wanted)) return if_same;
  const Config earlier = parse_stored_config(text);
  for (const KeyChange& change : key_changes(earlier, wanted)) {
    if (bars_resuming(change.role) || change.role == Role::interval) return State::outdated;
  }
  if (earlier.time == wanted.time) return if_same;
  const bool ahead = wanted.time * (1 - end_tolerance) > stored.value<double>("parameters/time");
  return ahead ? State::unfinished : State::outdated;
}

}  // namespace

std::filesystem::path replica_file(const std::filesystem::path& folder, const SweepPoint& point,
                                   std::size_t number) {
  return storage::replica_path(folder, point.id, number);
}

std::filesystem::path failure_note(const std::filesystem::path& file) {
  return storage::with_suffix(file, ".failed");
}

Cost replica_cost(const Config& point) {
  if (point.target.empty()) return estimate_cost(point);
  Config replica = point;
  replica.target.clear();
  return estimate_cost(replica);
}

Replica::Replica(const std::filesystem::path& folder, const SweepPoint& point, std::size_t number,
                 const storage::FileStore& files)
    : file(replica_file(folder, point, number)), config(point.config) {
  config.physics.stream = point.stream(number);
  config.target.clear();  // it is the point's
  config.max_time = 0;
  if (!config.initial.from_point.empty()) {
    config.initial.from_replica += number;
    config.initial.bodies.clear();  // its own are read when it starts
  }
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
  const storage::Bytes note = storage::read_bytes(failure_note(file), 4096);
  const std::string text(note.begin(), note.end());
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

}  // namespace rotorgas
