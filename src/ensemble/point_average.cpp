// The averages of one point. Its batches are read twice: to be added up, and for their spread about
// what that gives.

#include <fmt/core.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "ensemble/stages.hpp"
#include "numerics/digest.hpp"
#include "observe/estimate.hpp"
#include "observe/measurement.hpp"
#include "observe/staged.hpp"
#include "observe/warnings.hpp"
#include "storage/held_arrays.hpp"

namespace rotorgas {
namespace {

/// Reads the batches that `next` gives, in parallel, and has them taken in order.
void read_in_order(const std::function<std::optional<ReplicaRange>()>& next,
                   const std::function<Batch(ReplicaRange)>& read,
                   const std::function<void(ReplicaRange, Batch&)>& take) {
  using Read = std::pair<ReplicaRange, std::shared_ptr<Batch>>;
  const auto deal = [&](tbb::flow_control& flow) {
    const std::optional<ReplicaRange> range = next();
    if (!range) flow.stop();
    return range.value_or(ReplicaRange{});
  };
  const auto fetch = [&](ReplicaRange range) {
    return Read(range, std::make_shared<Batch>(read(range)));
  };
  tbb::parallel_pipeline(
      std::min(2 * tbb::this_task_arena::max_concurrency(), 32),
      tbb::make_filter<void, ReplicaRange>(tbb::filter_mode::serial_in_order, deal) &
          tbb::make_filter<ReplicaRange, Read>(tbb::filter_mode::parallel, fetch) &
          tbb::make_filter<Read, void>(tbb::filter_mode::serial_in_order,
                                       [&](const Read& one) { take(one.first, *one.second); }));
}

/// The blocks of a point's batches, for the second reading.
class BatchBlocks : public std::enable_shared_from_this<BatchBlocks> {
 public:
  /// With a `span`, they are those that the samples give for it. `runs` must outlive this.
  BatchBlocks(const PointRuns& runs, std::optional<TimeSpan> span) : runs_(runs), span_(span) {}

  Batch read(ReplicaRange range) const {
    Batch batch = runs_.read(range);
    if (span_ && batch.sums.count > 0) {
      batch.sums.blocks = batch.sums.sampled_blocks(runs_.point().config, *span_);
    }
    return batch;
  }

  /// As many are kept as fit in a bounded memory, and any that a running job may add to.
  void add(ReplicaRange range, const ReplicaSums& sums) {
    constexpr std::size_t most_kept_sums = std::size_t{4} << 20U;
    if (sums.count == 0) return;
    sums_ += sums.blocks.sum_count();
    if (batches_.empty() || sums_ <= most_kept_sums || sums.count < range.size()) {
      kept_[range.first] = sums.blocks;
    }
    batches_.push_back({range, static_cast<double>(sums.count)});
  }

  /// All that were added, whose sum is `pooled`; or else one replica of the first.
  Runs runs(Blocks pooled, bool only_one) {
    if (only_one) {
      batches_.resize(1);
      pooled = kept_.begin()->second;
      pooled.divide(batches_[0].count);
    }
    double count = 0;
    double squares = 0;
    for (const Entry& batch : batches_) {
      count += batch.count;
      squares += batch.count * batch.count;
    }
    const auto self = shared_from_this();
    return {.pooled = std::move(pooled),
            .count = only_one ? 1 : count,
            .batches = count * count / squares,
            .for_each = [self](const Runs::Visitor& visit) { self->visit_all(visit); },
            .sampled = [self,
                        only_one](const TimeSpan& span) { return self->sampled(span, only_one); }};
  }

 private:
  struct Entry {
    ReplicaRange range;
    double count = 0;
  };

  std::function<std::optional<ReplicaRange>()> each_range() const {
    return [this, next = batches_.begin()]() mutable {
      return next == batches_.end() ? std::nullopt : std::optional(next++->range);
    };
  }

  [[noreturn]] void refuse(ReplicaRange range) const {
    throw InputError(fmt::format("replica {} of the point {} changed while it was averaged",
                                 range.first, runs_.point().id));
  }

  void visit_all(const Runs::Visitor& visit) const {
    auto entry = batches_.begin();
    read_in_order(
        each_range(),
        [this](ReplicaRange range) { return kept_.contains(range.first) ? Batch{} : read(range); },
        [&](ReplicaRange range, const Batch& batch) {
          const auto kept = kept_.find(range.first);
          if (kept == kept_.end() && batch.sums.count != range.size()) refuse(range);
          visit(kept == kept_.end() ? batch.sums.blocks : kept->second, entry++->count);
        });
  }

  Runs sampled(const TimeSpan& span, bool only_one) const {
    const auto other = std::make_shared<BatchBlocks>(runs_, span);
    std::optional<Blocks> pooled;
    read_in_order(
        each_range(), [&](ReplicaRange range) { return other->read(range); },
        [&](ReplicaRange range, const Batch& batch) {
          if (batch.sums.count == 0) refuse(range);
          other->add(range, batch.sums);
          pooled ? pooled->add(batch.sums.blocks) : void(pooled = batch.sums.blocks);
        });
    return other->runs(std::move(pooled).value_or(Blocks{}), only_one);
  }

  const PointRuns& runs_;
  std::optional<TimeSpan> span_;
  std::vector<Entry> batches_;
  std::map<std::size_t, Blocks> kept_;
  std::size_t sums_ = 0;
};

class PointSums {
 public:
  explicit PointSums(const PointRuns& runs)
      : results_{.id = runs.point().id,
                 .parameters = runs.point().parameters,
                 .config = runs.point().config},
        blocks_(std::make_shared<BatchBlocks>(runs, std::nullopt)) {}

  void add(ReplicaRange range, Batch& batch) {
    std::size_t row = 0;
    for (std::size_t number = range.first; number < range.end; ++number) {
      if (row == batch.numbers.size() || batch.numbers[row] != static_cast<std::int64_t>(number)) {
        if (!batch.failed.contains(number)) results_.missing.push_back(number);
        continue;
      }
      const auto hash = static_cast<std::uint64_t>(batch.hashes[row++]);
      if (results_.replicas++ == 0) first_hash_ = hash;
      identical_ = identical_ && hash == first_hash_;
      digest_.add(number).add(fmt::format("{:016x}", hash));
    }
    results_.failed.merge(batch.failed);
    blocks_->add(range, batch.sums);
    batch.sums.by_sample = {};
    sums_.add(std::move(batch.sums));
  }

  PointResults finish(const TimeSpan& span) && {
    if (results_.replicas == 0) return std::move(results_);
    results_.state_hash = fmt::format("{:016x}", digest_.value());
    results_.impacts = sums_.impacts;
    results_.wall_impacts = sums_.wall_impacts;
    results_.energy_drift = sums_.energy_drift;
    results_.deepest_overlap = sums_.deepest_overlap;
    Runs runs = blocks_->runs(std::move(sums_.blocks), identical_);
    const std::optional<std::int64_t> guarded = sums_.guarded_impacts;
    results_.arrays = std::move(sums_).averages(identical_);
    const HeldArrays series(results_.arrays);
    runs.series = &series;
    Measurement measured = measure(results_.config, runs, span);
    results_.arrays.arrays.merge(measured.curves.arrays);
    results_.estimates = std::move(measured.estimates);
    results_.equilibration = measured.start;
    results_.guarded_share =
        guarded ? static_cast<double>(*guarded) /
                      std::max(static_cast<double>(results_.impacts + results_.wall_impacts), 1.0)
                : guarded_share(series);
    add_warnings();
    results_.span = span;
    return std::move(results_);
  }

 private:
  void add_warnings() {
    const auto count = static_cast<std::int64_t>(results_.replicas);
    const std::size_t planned = planned_replicas(results_);
    warn_of_overlap(results_.deepest_overlap, results_.estimates);
    for (auto& [path, estimate] : results_.estimates) {
      if (is_stage_fact(path)) continue;
      std::vector<Warning>& warnings = estimate.warnings;
      if (results_.replicas < planned) {
        warnings.push_back({std::string(missing_replicas_kind),
                            fmt::format("from only {} of the {} replicas", count, planned)});
      }
      if (identical_ && !estimate.withheld()) {
        warnings.push_back(count == 1 ? one_replica_warning() : same_replicas_warning());
      }
      for (Warning& warning : warnings) warning.replicas = count;
    }
  }

  PointResults results_;
  Digest digest_;
  std::uint64_t first_hash_ = 0;
  bool identical_ = true;  ///< whether all replicas are one run
  ReplicaSums sums_;
  std::shared_ptr<BatchBlocks> blocks_;
};

}  // namespace

PointResults average_point(const PointRuns& runs, std::size_t replicas, const TimeSpan& span) {
  PointSums sums(runs);
  ReplicaRange last;
  read_in_order(
      [&]() -> std::optional<ReplicaRange> {
        if (last.end == replicas) return std::nullopt;
        return last = batch_of(runs.point(), last.end, replicas);
      },
      [&](ReplicaRange range) { return runs.read(range); },
      [&](ReplicaRange range, Batch& batch) { sums.add(range, batch); });
  PointResults results = std::move(sums).finish(span);
  runs.close();
  return results;
}

}  // namespace rotorgas
