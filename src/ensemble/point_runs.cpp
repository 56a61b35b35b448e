#include "ensemble/point_runs.hpp"

#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>

#include "ensemble/replica.hpp"
#include "storage/disk.hpp"

namespace rotorgas {
namespace {

const Pack::Stray* damaged_file(const Pack& pack) {
  const auto found =
      std::ranges::find(pack.strays(), Pack::Stray::Kind::damaged, &Pack::Stray::kind);
  return found == pack.strays().end() ? nullptr : &*found;
}

Batch failed_batch(ReplicaRange replicas, const std::string& reason) {
  Batch batch{.tried = replicas};
  for (std::size_t k = replicas.first; k < replicas.end; ++k) batch.failed[k] = reason;
  return batch;
}

}  // namespace

PointRuns::PointRuns(std::filesystem::path folder, const SweepPoint& point,
                     storage::FileStore files)
    : folder_(std::move(folder)),
      point_(point),
      files_(std::move(files)),
      names_(folder_, point.id) {}

std::shared_ptr<const Pack> PointRuns::pack_for(std::size_t replica) const {
  constexpr std::size_t most_kept_open = 4;
  const std::size_t first = pack_of(point_, replica).first;
  if (!names_.has_pack(first)) return nullptr;
  const std::scoped_lock lock(mutex_);
  for (const auto& [number, pack] : recent_) {
    if (number == first) return pack;
  }
  if (recent_.size() == most_kept_open) recent_.pop_back();
  return recent_.emplace_front(first, std::make_shared<Pack>(folder_, point_, first)).second;
}

void PointRuns::close() const {
  const std::scoped_lock lock(mutex_);
  recent_.clear();
}

Batch PointRuns::read(ReplicaRange batch) const {
  if (names_.has_files(batch)) return read_files(batch);
  constexpr int most_tries = 3;
  for (int tries = 1;; ++tries) {
    try {
      return read_packed(batch);
    } catch (const InputError& error) {
      if (tries == most_tries) return failed_batch(batch, error.what());
      close();  // a running job may have just joined the parts
    }
  }
}

Batch PointRuns::read_files(ReplicaRange batch) const {
  Batch sums{.tried = batch};
  for (std::size_t number = batch.first; number < batch.end; ++number) {
    if (!names_.has_files({number, number + 1})) continue;
    try {
      const Replica replica(folder_, point_, number, files_);
      if (const auto failure = replica.failure()) sums.failed[number] = *failure;
      if (replica.stored) sums.add_file(point_, number, *replica.stored);
    } catch (const InputError& error) {
      sums.failed[number] = error.what();
    }
  }
  return sums;
}

Batch PointRuns::read_packed(ReplicaRange batch) const {
  const auto pack = pack_for(batch.first);
  if (!pack) return read_files(batch);
  if (const auto stored = pack->find(batch.first)) {
    return stored->tried.end > batch.end ? run_again(*pack, batch)
                                         : pack->read(batch.first, false).unflattened();
  }
  const Pack::Stray* const damaged = damaged_file(*pack);
  return damaged != nullptr ? failed_batch(batch, damaged->fault) : read_files(batch);
}

// No sum can be taken apart, but a batch of several replicas is quick to run.
Batch PointRuns::run_again(const Pack& pack, ReplicaRange batch) const {
  const Batch stored = pack.read(batch.first, false).batch;
  Batch part{.tried = {batch.first, batch.first}};
  tbb::task_arena(1).execute([&] {
    while (part.tried.end < batch.end) {
      if (const auto failure = stored.failed.find(part.tried.end); failure != stored.failed.end()) {
        part.failed.insert(*failure);
        ++part.tried.end;
        continue;
      }
      Config config = pack.config_of(part.tried.end);
      config.checkpoint_seconds = HUGE_VAL;
      part.run_next(point_, std::move(config), {}, false, {}, replica_policy(files_));
    }
  });
  return part;
}

bool PointRuns::has_ended(ReplicaRange batch) const {
  try {
    if (!names_.has_files(batch)) {
      const auto pack = pack_for(batch.first);
      if (!pack) return false;
      const auto stored = pack->find(batch.first);
      return stored ? stored->tried.end >= batch.end : damaged_file(*pack) != nullptr;
    }
    for (std::size_t number = batch.first; number < batch.end; ++number) {
      const Replica replica(folder_, point_, number, files_);
      if (replica.state != Replica::State::finished && !replica.failure()) return false;
    }
  } catch (const InputError&) {
    return true;  // a merge counts it as failed
  }
  return true;
}

bool PointRuns::has(std::size_t replica, bool or_shorter) const {
  try {
    if (names_.has_files({replica, replica + 1})) {
      const Replica run(folder_, point_, replica, files_);
      const bool to_extend =
          or_shorter && run.state == Replica::State::unfinished && storage::is_present(run.file);
      if (to_extend || run.state == Replica::State::finished) return true;
    }
    const auto pack = pack_for(replica);
    return pack && pack->has(replica, or_shorter);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace rotorgas
