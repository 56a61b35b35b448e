#include "engine/schedule/governor.hpp"

#include <algorithm>

namespace rotorgas {
namespace {

/// In seconds. A trial spans many turns of the system's scheduler.
constexpr double trial = 0.1;
constexpr double shortest_rest = 0.4;
constexpr double longest_rest = 6.4;
/// Letters add about this much to the work, so threads must keep up a pace that much higher.
constexpr double least_gain = 1.2;

}  // namespace

void Governor::note(double work, double seconds) {
  work_ += work;
  seconds_ += seconds;
  if (seconds_ < (alone_ ? rest_ : trial)) return;
  const double pace = work_ / seconds_;
  work_ = seconds_ = 0;
  if (alone_) {
    pace_alone_ = pace;
    alone_ = false;
  } else if (pace < least_gain * pace_alone_) {
    rest_ = std::clamp(4 * rest_, shortest_rest, longest_rest);
    alone_ = true;
  } else {
    rest_ /= 2;
  }
}

}  // namespace rotorgas
