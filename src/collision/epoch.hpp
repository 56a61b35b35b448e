#pragma once

// Times are kept relative to the start of an epoch, in which the fastest surface travels a bounded
// distance. So the rounding of a time moves no body by more than about 1e-13 diameters, however
// long the run, or 1e-11 if it is far faster than the rest. Each epoch's length follows from the
// state at its start, and from nothing else.

#include <algorithm>
#include <array>

#include "collision/response/event_rules.hpp"
#include "numerics/exact_sum.hpp"

namespace rotorgas {

struct Epoch {
  double origin = 0;  ///< the run's time at the epoch's start
  double length = 0;
  double contact_duration = 0;  ///< of the collapse guard
  double energy = 0;            ///< at the epoch's start

  /// A time of the run on the epoch's own clock. No rounding leaves that of its end short of it.
  double within(double time) const {
    return time >= origin + length ? std::max(time - origin, length) : time - origin;
  }
};

/// The heaviest mass times the epoch's energy and that of any drive or bath. No impulse has a
/// square of over 8 times this, unless the gas has gained energy since.
double impulse_scale_squared(const Physics& physics, const Epoch& epoch);

/// Restarts a flight at the end of `epoch`, which becomes its time 0. The rules must still have
/// that epoch's frame.
void carry_over(const EventRules& rules, const Epoch& epoch, const BodyState& state);

/// Gathers what sets an epoch, from the bodies in any order.
class EpochSurvey {
 public:
  void add(const EventRules& rules, Flight given);
  void merge(const EpochSurvey& other);
  Epoch epoch(const EventRules& rules, double origin) const;

 private:
  void add_speed(double speed);
  /// The rms speed that sets the automatic duration of the collapse guard.
  double guard_speed(const EventRules& rules) const;

  ExactSum energy_;
  ExactSum live_energy_;  ///< that impacts can pass on
  ExactSum speeds_;
  double top_speed_ = 0;
  // For guard_speed(), with no body heavier than EventRules::usual_mass().
  ExactSum capped_energy_;
  std::array<ExactSum, 3> capped_momentum_;
};

}  // namespace rotorgas
