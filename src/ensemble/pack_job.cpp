#include "ensemble/pack_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ensemble/point_cost.hpp"
#include "numerics/digest.hpp"
#include "storage/disk.hpp"
#include "storage/output_lock.hpp"
#include "storage/run_parts.hpp"

namespace rotorgas {
namespace {

Pack::Outline outline_of(const FlatBatch& flat) {
  return {flat.batch.tried, flat.batch.numbers.size()};
}

/// Another process may take a folder of parts away, or a temporary, as it ends its own work.
void despite_tidying(const std::function<void()>& write) {
  try {
    write();
  } catch (const storage::WriteFailure& failure) {
    if (!failure.vanished) throw;
    write();
  }
}

}  // namespace

PackJob::PackJob(const std::filesystem::path& folder, const EnsemblePlan& plan,
                 const SweepPoint& point, const PointFolder& names, std::size_t replica)
    : folder_(folder),
      plan_(plan),
      point_(point),
      names_(names),
      range_(pack_of(point, replica)),
      stored_(std::make_unique<Pack>(folder, point, replica)),
      known_(stored_->batches()) {
  for (const std::string& name : storage::names_in(storage::parts_folder(stored_->path()))) {
    if (name.starts_with("replica-")) spares_.insert(storage::number_in(name));
  }
}

bool PackJob::has_foreign_files() const {
  return std::ranges::count(stored_->strays(), Pack::Stray::Kind::other_config,
                            &Pack::Stray::kind) > 0;
}

bool PackJob::is_in_the_way(const Pack::Stray& stray) const {
  return stray.kind == Pack::Stray::Kind::damaged ||
         (stray.kind == Pack::Stray::Kind::other_config && !plan_.replaces_runs);
}

std::vector<std::string> PackJob::clear_the_way() {
  const auto in_the_way = [this](const Pack::Stray& stray) { return is_in_the_way(stray); };
  if (std::ranges::none_of(stored_->strays(), in_the_way)) return {};
  const storage::OutputLock lock(stored_->path(), storage::OutputLock::IfBusy::wait);
  std::vector<std::string> warnings;
  for (const Pack now(folder_, point_, range_.first); const Pack::Stray& stray : now.strays()) {
    if (!is_in_the_way(stray)) continue;
    warnings.push_back(fmt::format("{}; it is set aside as {}, and its replicas are run again",
                                   stray.fault,
                                   storage::set_aside(stray.file).filename().string()));
  }
  return warnings;
}

std::filesystem::path PackJob::spare_file(std::size_t replica) const {
  return storage::parts_folder(stored_->path()) / storage::replica_name(replica);
}

PackJob::Clock::duration PackJob::patience() const {
  const double seconds = std::clamp(point_.config.checkpoint_seconds / 3, 0.05, 20.0);
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

void PackJob::add(Batch batch) {
  const std::size_t first = batch.tried.first;
  FlatBatch flat = FlatBatch::of(std::move(batch));
  const std::scoped_lock lock(mutex_);
  if (outline_of(flat).is_ahead_of(known_[first])) known_[first] = outline_of(flat);
  if (waiting_.empty()) due_ = Clock::now() + patience();
  waiting_bytes_ += flat.bytes();
  if (waiting_bytes_ > most_waiting_bytes()) due_ = Clock::time_point::min();
  waiting_[first] = std::move(flat);
}

void PackJob::save_if_due() {
  if (Clock::now() < due_.load()) return;
  std::unique_lock lock(mutex_);
  Batches batches = std::exchange(waiting_, {});
  waiting_bytes_ = 0;
  due_ = Clock::time_point::max();
  lock.unlock();
  try {
    write_part(batches);
  } catch (...) {
    lock.lock();
    waiting_.merge(batches);  // for close() to try again
    throw;
  }
}

void PackJob::write_part(const Batches& batches) const {
  if (batches.empty()) return;
  Digest digest;
  digest.add(ROTORGAS_VERSION).add(resolved_text(point_.config));
  std::set<std::size_t> saved;
  for (const auto& [first, flat] : batches) {
    const Batch& batch = flat.batch;
    digest.add(first).add(batch.tried.end);
    for (const auto& [number, reason] : batch.failed) digest.add(number).add(reason);
    for (const std::int64_t hash : batch.hashes) digest.add(hash);
    saved.insert(batch.numbers.begin(), batch.numbers.end());
  }
  const std::filesystem::path& pack = stored_->path();
  despite_tidying([&] {
    storage::make_folder(storage::parts_folder(pack));
    PackWriter part(point_, pack);
    for (const auto& entry : batches) part.add(entry.second);
    part.seal(storage::pack_part_path(pack, digest.value()), true);
  });
  clear_parts(pack, [&](std::size_t replica) { return saved.contains(replica); });
}

bool PackJob::covers(const std::map<std::size_t, Pack::Outline>& outlines,
                     std::size_t replicas) const {
  for (std::size_t k = std::max(range_.first, plan_.run_files);
       k < std::min(range_.end, replicas);) {
    const ReplicaRange batch = batch_of(point_, k, replicas);
    const auto found = outlines.find(batch.first);
    const bool is_packed = found != outlines.end() && found->second.tried.end >= batch.end;
    if (!is_packed && !names_.has_files(batch)) return false;
    k = batch.end;
  }
  return true;
}

void PackJob::close(std::size_t replicas) {
  const std::filesystem::path& pack = stored_->path();
  if (waiting_.empty() && !storage::is_present(storage::parts_folder(pack)) &&
      !names_.has_loose_ends()) {
    return;
  }
  if (!covers(known_, replicas)) {
    save_part();
    if (!covers(Pack(folder_, point_, range_.first).batches(), replicas)) return;
  }
  try {
    despite_tidying([&] { join(replicas); });
  } catch (const InputError&) {
    save_part();  // the pack is busy, or has an addition that cannot be copied
    throw;
  }
  save_part();
}

void PackJob::save_part() {
  write_part(waiting_);
  waiting_.clear();
}

void PackJob::join(std::size_t replicas) {
  const std::filesystem::path& path = stored_->path();
  const storage::OutputLock lock(storage::prepare_output(path), storage::OutputLock::IfBusy::wait);
  const Pack now(folder_, point_, range_.first);
  std::map<std::size_t, Pack::Outline> best = now.batches();
  std::set<std::size_t> own;
  for (const auto& [first, batch] : waiting_) {
    if (best[first].is_ahead_of(outline_of(batch))) continue;
    best[first] = outline_of(batch);
    own.insert(first);
  }
  if (!covers(best, replicas) || std::ranges::any_of(now.strays(), [this](const auto& stray) {
        return is_in_the_way(stray);
      })) {
    return;
  }
  const bool had_pack = !now.files().empty() && now.files().back() == path;
  if (!own.empty() || now.files().size() > (had_pack ? 1 : 0)) {
    PackWriter whole(point_, path);
    for (const auto& entry : best) {
      own.contains(entry.first) ? whole.add(waiting_.at(entry.first))
                                : whole.add(now.read(entry.first, true));
    }
    if (had_pack) whole.keep_additions_of(path);
    // A pack that replaces nothing is cheaper to run again after a power cut than to wait for.
    whole.seal(storage::final_target(path),
               had_pack || storage::is_present(storage::parts_folder(path)));
  }
  waiting_.clear();
  std::error_code ignored;
  for (const auto& file : now.files()) {
    if (file != path) std::filesystem::remove(file, ignored);
  }
  clear_parts(path, [&](std::size_t replica) {
    const auto batch = best.find(batch_of(point_, replica).first);
    return batch != best.end() && batch->second.finished == batch->second.tried.size() &&
           replica < batch->second.tried.end;
  });
  if (names_.has_loose_ends()) storage::remove_temporaries(path);
}

std::size_t PackJob::unsaved() const {
  std::size_t count = 0;
  for (const auto& entry : waiting_) count += entry.second.batch.numbers.size();
  return count;
}

}  // namespace rotorgas
