#include "engine/schedule/stall_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace rotorgas {
namespace {

// As shares of an epoch, in which the fastest surface goes 64 to 1,024 diameters.
constexpr double standstill = 0x1p-40;
constexpr double hasty_flight = 0x1p-20;

}  // namespace

// A block of bodies that touch may have tens of impacts each at one instant, and then come apart.
StallWatch::StallWatch(const EventRules& rules)
    : rules_(rules), most_events_(64 * rules.physics().moving_count() + (1U << 17U)) {}

double StallWatch::haste(const Epoch& epoch) const {
  const double flight = hasty_flight * epoch.length;
  return rules_.inelastic && rules_.physics().contact_duration.value_or(never) < flight ? flight
                                                                                        : 0;
}

void StallWatch::note(const Epoch& epoch, double now, std::int64_t impacts, std::int64_t hasty) {
  impacts_since_ += impacts;
  if (std::abs(now - still_since_) > standstill * epoch.length) {
    still_since_ = now;
    impacts_since_ = 0;
  }
  hasty_excess_ = std::max<std::int64_t>(hasty_excess_ + hasty - 9 * (impacts - hasty), 0);
}

bool StallWatch::stalled() const {
  return std::cmp_greater(std::max(impacts_since_, hasty_excess_), most_events_);
}

RunError StallWatch::error(const Epoch& epoch, double time) const {
  if (haste(epoch) == 0) {
    return RunError(fmt::format(
        "the gas is jammed at time {}: impacts follow each other without end while time stands "
        "still. Bodies that touch are wedged from wall to wall, or all around a periodic box. "
        "Leave "
        "a gap: raise box.size, or lower box.packing_fraction",
        time));
  }
  return RunError(fmt::format(
      "the gas is jammed at time {}, by inelastic collapse: impacts follow each other without end "
      "while time all but stands still. Raise impact.contact_duration from {}, or leave it out for "
      "the automatic one. If that does not help, bodies are wedged and need a larger box",
      time, epoch.contact_duration));
}

}  // namespace rotorgas
