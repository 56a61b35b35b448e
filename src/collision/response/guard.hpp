#pragma once

// The collapse guard. With a duration that the user gives, an impact that follows another within
// that time loses no energy. But chance alone puts many impacts of a dense gas so close, and
// sparing them heats it. So the automatic guard waits for evidence.
//
// Each body keeps an alarm. A quick impact, which ends short flights of all its bodies, raises it,
// and any other takes a quarter off. So chance keeps it near 0, while a collapse raises it without
// end. The higher it is, the more of the law the guard gives up:
//
// 1. Always, an impact keeps enough speed to stay off for the duration against spin, gravity or a
//    wall. That stops chatter, and changes only impacts that have almost no energy.
// 2. After a run of quick impacts, it also keeps a small share of the gas's speed. That stops the
//    collapse of a free cluster, but only once the cluster has lost what it truly would.
// 3. After a longer run, friction may no longer hold or lock a body.
// 4. At last the guard acts as with a given duration. A quick impact that needs the first measure
//    leads here at once: it shows a contact that lasts, as in a pile, whose cost must be kept down.

#include <cmath>
#include <span>

#include "collision/response/friction.hpp"

namespace rotorgas {

/// How far the gas's rms speed carries a body in the automatic duration, in diameters.
inline constexpr double guarded_travel = 1e-3;

/// The collapse guard's part in one impact.
class Guard {
 public:
  /// What is left of an impact's law.
  struct Verdict {
    double restitution;
    bool grips = true;     ///< friction acts, if the law has any
    bool may_pull = true;  ///< it does so even if that draws the sides together
  };

  /// `sides` are as they were before the impact, and must outlive the guard. `duration` is the
  /// epoch's.
  Guard(std::span<const Side> sides, double time, double closing_speed, double duration,
        bool automatic, double diameter);

  /// The duration for this impact. The automatic one is shorter for very fast bodies.
  double duration() const { return duration_; }

  /// Decides on the impact, and notes it in the bodies' histories. `weight` is the acceleration
  /// with which gravity or a wall closes the gap again, and `sliding` that of a turning rod.
  Verdict judge(const Law& law, Vec3 normal, double weight, double sliding);

 private:
  /// The closing speed that `pull` and the sides' spin give back within the duration.
  double regained_speed(double pull) const;
  /// Raises or lowers the sides' alarms, and returns the highest. The impact is `pressed` if a pull
  /// undoes it, and `creeping` if it would part the sides more slowly than `creeping_speed_`.
  unsigned update_alarms(bool quick, bool pressed, bool creeping) const;

  std::span<const Side> sides_;
  double time_;
  double closing_speed_;
  double duration_;
  bool automatic_;
  double creeping_speed_ = 0;
  double shortest_flight_ = never;  ///< of the sides, since their last impacts
  double longest_flight_ = 0;
};

/// The acceleration of an end if it circled at its full distance from the centre.
inline double most_pull(const Side& side) {
  const double rate = side.state.rotation.angular_rate();
  return (side.shape.rod ? side.shape.longest_arm : std::abs(side.arm)) * rate * rate;
}

}  // namespace rotorgas
