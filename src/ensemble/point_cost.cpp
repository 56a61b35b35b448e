// The rates here are fixed figures for a typical core, as those of a single run are.

#include "ensemble/point_cost.hpp"

#include <algorithm>

#include "cost/resources.hpp"
#include "cost/run_size.hpp"
#include "ensemble/batches.hpp"
#include "ensemble/replica.hpp"
#include "ensemble/stages.hpp"
#include "observe/register.hpp"

namespace rotorgas {
namespace {

double kinds_of(const Config& config) { return static_cast<double>(config.physics.species.size()); }

/// A replica's rows in a pack.
double row_bytes(const Config& config) {
  double bytes = 0;
  for (const Species& kind : config.physics.species) {
    const int each = kind.has_frame() ? 158 : kind.has_axis() ? 126 : 78;
    bytes += static_cast<double>(kind.count) * each;
  }
  return (config.initial.from_point.empty() ? 1 : 2) * bytes + 150 + 80 * kinds_of(config);
}

/// The sums of one batch, or the averages of a point, on the disk.
double sums_bytes(const Config& config, double samples) {
  const ObserveCost observing = observe_cost(config);
  return observing.bytes_of_sums + 1e4 * (1 + kinds_of(config)) +
         samples * (500 + 300 * kinds_of(config) + 4 * observing.disk_per_sample);
}

double count_batches(const SweepPoint& point, ReplicaRange replicas) {
  double count = 0;
  for (std::size_t k = replicas.first; k < replicas.end; ++count) k = batch_of(point, k).end;
  return count;
}

/// How many replicas a point ends with, if so many are `needed` to reach its target.
double with_margin(const EnsemblePlan& plan, const SweepPoint& point, double needed) {
  const Config& config = point.config;
  const double most = static_cast<double>(target_of(plan, config).max_replicas) *
                      (finds_length(config) ? config.max_time / config.time : 1);
  if (!(needed < most)) return most;
  return std::min(foreseen_replicas(static_cast<double>(plan.replicas), needed), most);
}

}  // namespace

std::size_t most_waiting_bytes() {
  static const auto bytes = static_cast<std::size_t>(std::min(96e6, usable_memory() / 16));
  return bytes;
}

Cost replica_cost(const Config& point) {
  return point.target.empty() ? estimate_cost(point) : estimate_cost(common_config(point));
}

double replica_seconds(const Config& point) {
  Config packed = common_config(point);
  packed.snapshot_interval = 0;
  const Cost cost = estimate_cost(packed);
  return cost.seconds - 0.97 * cost.closing;
}

double file_seconds(const Config& point) {
  const Cost cost = replica_cost(point);
  return std::max(cost.seconds - 0.7 * cost.closing - replica_seconds(point), 0.0);
}

double merge_seconds(const Config& point) { return 2e-3 * (1 + kinds_of(point)); }

Cost point_cost(const EnsemblePlan& plan, const SweepPoint& point, std::size_t replicas) {
  const Config& config = point.config;
  const Cost one = replica_cost(config);
  const std::size_t file_count = std::min(replicas, plan.run_files);
  const auto all = static_cast<double>(replicas);
  const auto files = static_cast<double>(file_count);
  const double batches = count_batches(point, {file_count, replicas});
  const double sums = sums_bytes(config, one.samples);
  // In memory, no histogram is compressed.
  const double held_sums = sums + kinds_of(config) * (1.2e5 + 4500 * one.samples);
  const double waiting = batches * 3 * sums + (all - files) * row_bytes(config);
  const double averaged = std::min(count_batches(point, {0, replicas}) * held_sums / 2, 32e6);
  return {.impacts = all * one.impacts,
          .seconds = all * replica_seconds(config) + files * file_seconds(config) +
                     batches * 2e-9 * held_sums + one.closing / 2 + merge_seconds(config),
          .frames = files * one.frames + all - files,
          .samples = all * one.samples,
          .memory =
              one.memory + averaged + std::min(waiting, static_cast<double>(most_waiting_bytes())),
          .disk = files * one.disk + (all - files) * row_bytes(config) + (batches + 2) * sums,
          .doubt = one.doubt,
          .closing = merge_seconds(config)};
}

double expected_replicas(const EnsemblePlan& plan, const SweepPoint& point) {
  Config whole = point.config;
  whole.target = target_of(plan, whole).errors;
  if (whole.target.empty()) return static_cast<double>(plan.replicas);
  const double start = whole.equilibration.value_or(0);
  const double span = std::max(whole.time - start, whole.time / 4);
  whole.time = whole.max_time = 0;
  return with_margin(plan, point, (expected_time(whole) - start) / span);
}

double expected_replicas(const EnsemblePlan& plan, const SweepPoint& point,
                         const PointResults& found) {
  double excess = 0;
  for (const TargetResult& result : found.targets) {
    excess = std::max(excess, result.reached.value_or(0) / result.wanted);
  }
  if (excess == 0) return expected_replicas(plan, point);
  return with_margin(plan, point, excess * excess * static_cast<double>(found.replicas));
}

}  // namespace rotorgas
