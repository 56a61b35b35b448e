#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "observe/blocks/blocks.hpp"
#include "rotorgas/model/config.hpp"
#include "rotorgas/observe/estimate.hpp"

namespace rotorgas {

/// Whether replicas make one array of those at `path`, which have this `shape`.
bool is_combined(const std::string& path, const std::vector<std::size_t>& shape);

/// All that some replicas of a point add to its averages.
class ReplicaSums {
 public:
  ReplicaSums() = default;
  /// Of one `run`, from which it takes the arrays that are combined. Unless it `stays_alone`, it
  /// gets the sums that sampled_blocks() needs of several.
  ReplicaSums(const Config& config, NamedArrays& run, Blocks own, bool stays_alone);
  /// From what saved() gave.
  explicit ReplicaSums(NamedArrays saved);

  /// The order matters to the last bit.
  void add(ReplicaSums later);
  NamedArrays saved() &&;
  /// The blocks that the samples give for a span.
  Blocks sampled_blocks(const Config& config, const TimeSpan& span) const;
  /// The arrays of PointResults. Replicas that are `identical` give no errors.
  NamedArrays averages(bool identical) &&;

  std::size_t count = 0;
  std::int64_t impacts = 0;
  std::int64_t wall_impacts = 0;
  /// Only with stages, whose replicas may differ in length and then have no mean series.
  std::optional<std::int64_t> guarded_impacts;
  double energy_drift = 0;  ///< the worst
  double deepest_overlap = 0;
  Blocks blocks;
  Blocks by_sample;  ///< those of SampleGroups::singly(); or none

 private:
  void add_array(const std::string& path, Array later, std::vector<double> moments);
  bool bins_agree(const std::string& path) const;
  bool times_agree(const std::string& path) const;

  NamedArrays arrays_;  ///< the first replica's, or the sum of counts
  /// Once a second replica has it: the count, mean and squared deviations of each value of a mean.
  std::map<std::string, std::vector<double>> moments_;
  std::vector<std::string> at_odds_;  ///< the arrays whose shapes or edges differ between replicas
};

}  // namespace rotorgas
