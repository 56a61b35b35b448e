#include "ensemble/point_job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cost/run_size.hpp"
#include "ensemble/replica.hpp"
#include "storage/disk.hpp"
#include "storage/output_lock.hpp"
#include "storage/run_writer.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t most_failures_shown = 10;

}  // namespace

PointJob::PointJob(ShardJob& shard, const SweepPoint& point, double seconds)
    : shard_(shard), point_(point), seconds_(seconds), policy_(shard.policy) {
  policy_.load_bodies = [this](Config& config) {
    std::unique_lock lock(mutex_);
    EarlierReplicas& earlier =
        earlier_ ? *earlier_ : earlier_.emplace(config.initial, policy_.files);
    lock.unlock();
    earlier.load_bodies(config);
  };
}

const PointFolder& PointJob::survey() {
  const std::scoped_lock lock(mutex_);
  if (found_) return found_->runs().names();
  const CurrentAverages& found = found_.emplace(shard_.folder, shard_.plan, point_, policy_.files);
  was_whole_ =
      !shard_.options.replace && !found.runs().names().has_loose_ends() && found.are_cached();
  return found.runs().names();
}

// That shard has then finished all runs of this length.
bool PointJob::was_lengthened() const {
  return finds_length(point_.config) && shard_.options.shard.count > 1 &&
         lengthen_runs(shard_.folder, point_.id, point_.config.time).config.time >
             point_.config.time;
}

RunOptions PointJob::options_for(ProgressTally::Account& account, bool fresh,
                                 const std::function<void()>& tick) const {
  return {.if_exists = fresh ? IfExists::replace : IfExists::resume,
          .stop = [this] { return shard_.is_stopping(); },
          .progress =
              [&account, tick](const RunProgress& now) {
                account.progress(now);
                tick();
              },
          .placing =
              [&account, tick](const std::string&) {
                account.placing();
                tick();
              }};
}

PointJob::Outcome PointJob::attempt(std::size_t first, const std::function<Outcome()>& work,
                                    std::string& failure) {
  Outcome outcome = Outcome::failed;
  try {
    outcome = work();
    if (outcome == Outcome::unfinished) shard_.was_stopped = true;
  } catch (const storage::OutputBusy& busy) {
    // Several shards may take on one added run.
    const bool shared = shard_.options.shard.count > 1 &&
                        (first >= shard_.plan.replicas || finds_length(point_.config));
    if (!shared) shard_.tally.warn(std::string(busy.what()) + ", so it is left alone");
    outcome = shared ? Outcome::shared : Outcome::unfinished;
  } catch (const storage::WriteFailure& error) {
    failure = error.what();
    if (error.disk_full) outcome = Outcome::unfinished;
    if (error.disk_full && !shard_.disk_full.exchange(true)) shard_.full_disk_message = failure;
  } catch (const std::bad_alloc&) {
    failure = "out of memory";
  } catch (const std::exception& error) {
    failure = error.what();
  }
  if (outcome != Outcome::finished && outcome != Outcome::reused) is_flawed_ = true;
  if (outcome == Outcome::failed && shard_.failures++ < most_failures_shown) {
    shard_.tally.warn(fmt::format("replica {}{}{} failed: {}", first,
                                  point_.parameters.empty() ? "" : " of ",
                                  parameters_text(point_.parameters), failure));
  }
  return outcome;
}

void PointJob::run(const Task& task) {
  ReplicaRange left = task.replicas;
  const auto work = [&] {
    const PointFolder& names = survey();
    const ReplicaRange batch = batch_of(point_, left.first, left.end);
    const bool has_files = names.has_files(task.is_packed ? batch : left);
    if (was_whole_ && (has_files || task.is_packed)) return Outcome::reused;
    if (task.is_packed && !has_files) {
      PackJob* const pack = open_pack(left.first);
      if (pack == nullptr || is_stored(*pack, batch)) return Outcome::reused;
      run_batch(*pack, left);
    } else {
      while (left.size() > 0 && run_file(left.first++)) continue;
    }
    return left.size() == 0 ? Outcome::finished : Outcome::unfinished;
  };
  std::string failure;
  const Outcome outcome = attempt(left.first, work, failure);
  if (left.size() > 0) shard_.tally.settle(left.size(), seconds_, outcome);
}

bool PointJob::run_file(std::size_t number) {
  ProgressTally::Account account(shard_.tally, seconds_, whole_time(common_config(point_.config)));
  std::string failure;
  account.outcome = attempt(
      number, [&] { return finish_file(number, account); }, failure);
  try {
    if (account.outcome == Outcome::failed) {
      storage::replace_text(failure_note(storage::replica_path(shard_.folder, point_.id, number)),
                            failure + '\n');
    }
  } catch (const std::runtime_error&) {
    // Without its note the run is still reported, as missing.
  }
  return !shard_.is_stopping();
}

PointJob::Outcome PointJob::finish_file(std::size_t number, ProgressTally::Account& account) {
  const Replica replica(shard_.folder, point_, number, policy_.files);
  using State = Replica::State;
  // A lock file beside a finished run tells of a kill before it had tidied up.
  if (replica.state == State::finished && !shard_.options.replace &&
      !storage::is_present(storage::lock_file(replica.file))) {
    return Outcome::reused;
  }
  if (replica.state == State::outdated && was_lengthened()) return Outcome::reused;
  const bool given_up = replica.state == State::outdated && shard_.plan.replaces_runs;
  if (replica.is_in_the_way() && !given_up) {
    for (const auto& warning : clear_the_way(shard_.folder, point_, number, policy_.files)) {
      shard_.tally.warn(warning);
    }
  }
  const RunStatus status =
      run_with_policy(replica.config, replica.file,
                      options_for(account, shard_.options.replace || given_up), policy_);
  std::error_code none;
  std::filesystem::remove(failure_note(replica.file), none);
  if (status == RunStatus::stopped) return Outcome::unfinished;
  return status == RunStatus::finished ? Outcome::finished : Outcome::reused;
}

PackJob* PointJob::open_pack(std::size_t replica) {
  const PointFolder& names = survey();
  std::unique_lock finding(mutex_);
  OpenPack& pack = packs_[pack_of(point_, replica).first];
  finding.unlock();
  const std::scoped_lock lock(pack.mutex);
  if (pack.job || pack.is_overtaken) return pack.job.get();
  auto job = std::make_unique<PackJob>(shard_.folder, shard_.plan, point_, names, replica);
  pack.is_overtaken = job->has_foreign_files() && was_lengthened();
  if (pack.is_overtaken) return nullptr;
  for (const std::string& warning : job->clear_the_way()) shard_.tally.warn(warning);
  shard_.tally.change([](EnsembleProgress& progress) { ++progress.running; });
  pack.job = std::move(job);
  return pack.job.get();
}

bool PointJob::is_stored(const PackJob& pack, ReplicaRange batch) const {
  for (std::size_t number = batch.first; number < batch.end; ++number) {
    if (!pack.stored().has(number)) return false;
  }
  return !shard_.options.replace;
}

void PointJob::run_batch(PackJob& pack, ReplicaRange& left) {
  const std::size_t first = batch_of(point_, left.first).first;
  const std::optional<Pack::Outline> stored = pack.stored().find(first);
  Batch batch{.tried = {first, first}};
  // A replica that failed is tried again with its whole batch, since the order of sums matters.
  if (stored && stored->tried.end < left.end && !shard_.options.replace) {
    try {
      batch = pack.stored().read(first, true).unflattened();
    } catch (const InputError&) {
      // Another process has just joined the parts, so the batch starts again.
    }
  }
  for (; left.first < batch.tried.end; ++left.first) {
    const bool failed = batch.failed.contains(left.first);
    shard_.tally.settle(1, seconds_, failed ? Outcome::failed : Outcome::reused);
    if (failed) is_flawed_ = true;
  }

  std::size_t handed_in = batch.tried.end;
  auto due = PackJob::Clock::now() + pack.patience() / 4;
  const std::function<void()> tick = [&] {
    if (batch.tried.end > handed_in && PackJob::Clock::now() >= due) {
      pack.add(batch);
      handed_in = batch.tried.end;
      due = PackJob::Clock::now() + pack.patience() / 4;
    }
    pack.save_if_due();
  };
  Outcome outcome = Outcome::finished;
  do {
    const std::size_t number = batch.tried.end;
    // Those before the task's own, which are run files too, count as runs only while they are run.
    if (number < left.first) shard_.tally.count_in(1, seconds_);
    ProgressTally::Account account(shard_.tally, seconds_,
                                   whole_time(common_config(point_.config)));
    std::string failure;
    outcome = attempt(
        number, [&] { return run_packed(pack, batch, account, tick); }, failure);
    if (outcome == Outcome::failed) batch.failed[batch.tried.end++] = failure;
    account.outcome = number < left.first ? Outcome::shared : outcome;
    left.first = std::max(left.first, number + 1);
  } while ((outcome == Outcome::finished || outcome == Outcome::failed) &&
           batch.tried.end < left.end && !shard_.is_stopping());
  if (batch.tried.end > handed_in) pack.add(std::move(batch));
  if (outcome == Outcome::shared || outcome == Outcome::unfinished) {
    shard_.tally.settle(left.size(), seconds_, outcome);
    left.first = left.end;
  }
  pack.save_if_due();
}

PointJob::Outcome PointJob::run_packed(PackJob& pack, Batch& batch, ProgressTally::Account& account,
                                       const std::function<void()>& tick) {
  const std::size_t number = batch.tried.end;
  Config config = replica_config(point_, number);
  if (!config.initial.from_point.empty()) policy_.load_bodies(config);
  const std::filesystem::path spare = pack.spare_file(number);
  const auto run = [&](bool fresh) {
    const bool finished = batch.run_next(point_, config, spare, pack.has_spare(number),
                                         options_for(account, fresh, tick), policy_);
    return finished ? Outcome::finished : Outcome::unfinished;
  };
  try {
    return run(shard_.options.replace);
  } catch (const storage::OutputBusy&) {
    throw;
  } catch (const storage::WriteFailure& failure) {
    if (failure.vanished) storage::overtaken(spare);
    throw;
  } catch (const InputError&) {
    if (!pack.has_spare(number)) throw;
    return run(true);  // what it had left is damaged, or of another config
  }
}

void PointJob::close_pack(std::size_t replica, std::size_t replicas) {
  std::unique_lock lock(mutex_);
  const auto open = packs_.extract(pack_of(point_, replica).first);
  lock.unlock();
  if (!open || !open.mapped().job) return;
  PackJob& pack = *open.mapped().job;
  std::string failure;
  const auto close = [&] {
    pack.close(replicas);
    return Outcome::finished;
  };
  const Outcome outcome = attempt(replica, close, failure);
  shard_.tally.change([&](EnsembleProgress& progress) {
    const std::size_t lost = std::min(pack.unsaved(), progress.finished - progress.reused);
    progress.finished -= lost;
    if (outcome == Outcome::failed) progress.failed += lost;
    --progress.running;
  });
}

void PointJob::average() {
  if (was_whole_ || is_flawed_) return;
  try {
    CurrentAverages(shard_.folder, shard_.plan, point_, policy_.files).update(false);
    shard_.tally.change([](EnsembleProgress& progress) { ++progress.averaged; });
  } catch (const std::exception&) {
    // The merge meets the same fault, and reports it.
  }
}

}  // namespace rotorgas
