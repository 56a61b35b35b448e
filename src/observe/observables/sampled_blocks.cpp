// Blocks that were summed from the output's samples know nothing of a local flow, and see a drive
// only at the phases at which the samples fell.

#include <algorithm>
#include <cmath>

#include "model/boundary.hpp"
#include "model/drives/drive.hpp"
#include "observe/measurement.hpp"
#include "observe/observable.hpp"
#include "observe/register.hpp"

namespace rotorgas {
namespace {

/// Whether the samples of so long a time crowd at a few phases of a wall.
bool samples_keep_step(const Config& config, double time) {
  for (const Boundary& wall : boundaries(config.physics)) {
    if (wall.amplitude == 0) continue;
    for (const double harmonic : {1, 2, 3}) {
      const double slip = std::remainder(harmonic * wall.frequency * config.sample_interval, 1);
      if (std::abs(slip) * time < 2 * config.sample_interval) return true;
    }
  }
  return false;
}

void object_to_samples(Averages& averages) {
  const double sampled = std::min(averages.blocks.sampled.until, averages.end()) - averages.start();
  if (!(sampled > 0)) return;
  const Physics& physics = averages.physics;
  const bool flows = has_free_flow(physics);
  const bool spins = has_mean_spin(physics) ||
                     (averages.blocks.sampled.is_raw &&
                      std::ranges::any_of(Freedom(physics).frozen_spin,
                                          [](const auto& axis) { return axis.has_value(); }));
  const bool keeps_step = samples_keep_step(averages.config, sampled);
  for (auto& [path, average] : averages.results) {
    const bool of_spin = average.heat == Heat::rotation || average.heat == Heat::both;
    const char* fault = nullptr;
    if (average.heat != Heat::none && (flows || (spins && of_spin))) {
      fault = "counted a mean flow or spin as heat";
    } else if (average.looked_at && keeps_step) {
      fault = "looked at the gas in step with a wall";
    }
    if (fault == nullptr || averages.value(average.formula) == 0) continue;
    average.verdict = withheld(std::string("the release that stored this run ") + fault +
                               "; a new run, or a span within an extension, would give it");
  }
}

/// Such blocks have no curve before the equilibration, and raw ones none of the flow.
void drop_unknown_curves(const Averages& averages, const Estimates& /*estimates*/,
                         NamedArrays& curves) {
  if (averages.blocks.sampled.until <= averages.start()) return;
  const bool is_early = averages.end() <= averages.config.equilibration.value_or(0);
  const bool lacks_flow = averages.blocks.sampled.is_raw;
  std::erase_if(curves.arrays, [&](const auto& entry) {
    return (is_early && entry.first != span_path) ||
           (lacks_flow && (matches("profiles/*/*/velocity", entry.first) ||
                           matches("profiles/*/*/velocity_error", entry.first)));
  });
}

}  // namespace

ObservableKind observe_sampled_blocks() {
  return {.object = object_to_samples, .records = drop_unknown_curves};
}

}  // namespace rotorgas
