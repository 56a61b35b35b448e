#pragma once

#include <cstdint>

#include "collision/epoch.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {

/// Tells a gas that cannot go on from one that is only busy. It judges whole stretches of steps, so
/// the time at which it stops a run depends on them, though the trajectory up to then does not.
class StallWatch {
 public:
  explicit StallWatch(const EventRules& rules);

  /// Flights shorter than this are a sign of inelastic collapse. 0 if the guard rules that out.
  double haste(const Epoch& epoch) const;
  /// Takes note of a stretch that ended at `now`. `hasty` of its `impacts` ended only such flights.
  void note(const Epoch& epoch, double now, std::int64_t impacts, std::int64_t hasty);

  bool stalled() const;
  /// Says why the gas is stuck at `time`, and what to change.
  RunError error(const Epoch& epoch, double time) const;

 private:
  const EventRules& rules_;
  std::size_t most_events_;  ///< that may pass while time stands still
  double still_since_ = 0;
  std::int64_t impacts_since_ = 0;
  std::int64_t hasty_excess_ = 0;  ///< grows while over nine impacts in ten are hasty
};

}  // namespace rotorgas
