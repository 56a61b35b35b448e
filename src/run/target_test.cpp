#include "run/target_test.hpp"

#include <algorithm>

#include "config/target.hpp"
#include "observe/measurement.hpp"
#include "observe/target.hpp"
#include "storage/held_arrays.hpp"

namespace rotorgas {
namespace {

/// A run gives up on an error that it could not reach in so many times its `max_time`, such as that
/// of a mean of 0, once it has had enough impacts to be sure.
constexpr double hopeless_factor = 100;
constexpr double impacts_before_giving_up = 1e8;
/// A fit to the opening has seen all that it will, after so many of its own times.
constexpr double longest_opening = 20;

}  // namespace

TargetTest::TargetTest(const Config& config, const NamedArrays& sums, double impacts) {
  const Measurement measured =
      measure(config, Runs{.pooled = Blocks::read(HeldArrays(sums)), .wants_curves = false});
  results = target_results(config.target, measured.estimates);
  ends_run = true;
  expected_end = measured.end;
  for (const TargetResult& result : results) {
    const auto found = measured.estimates.find(result.path);
    if (found == measured.estimates.end()) {
      throw InputError(absent_estimate_text("run", result.path, "the run has", measured.estimates));
    }
    const Estimate& estimate = found->second;
    if (result.met()) continue;
    if (!gains_from_length(config, result.path, estimate)) {
      ends_run &= estimate.withheld() || measured.end > longest_opening * estimate.mean;
      continue;
    }
    double needed = estimate.needed_time.value_or(0);
    if (result.reached) {
      const double excess = *result.reached / result.wanted;
      needed = measured.start + (measured.end - measured.start) * excess * excess;
    }
    if (needed > hopeless_factor * config.max_time && impacts > impacts_before_giving_up) continue;
    ends_run = false;
    expected_end = std::max(expected_end, needed);
  }
  expected_end = std::min(std::max(expected_end, config.time), config.max_time);
}

}  // namespace rotorgas
