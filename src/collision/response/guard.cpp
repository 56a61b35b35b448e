#include "collision/response/guard.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace rotorgas {
namespace {

/// The most diameters that a surface may travel in the automatic duration. A light or hot species
/// then meets the guard no more often than the rest.
constexpr double longest_guarded_travel = 8 * guarded_travel;
/// The share of the gas's rms speed at which a collapse is stopped.
constexpr double creeping_share = 0.03;

// Flights, in durations. A body that the guard keeps bouncing flies for 2, which must be quick.
constexpr double quick_flight = 3;
constexpr double locked_flight = 0x1p-10;
constexpr double timeless_flight = 0x1p-22;

// The alarms at which the guard's measures start. The last is high because a light body between
// two heavy ones truly has thousands of quick impacts before they have lost their speed.
constexpr unsigned creeping_alarm = 16;
constexpr unsigned friction_alarm = 128;
constexpr unsigned full_alarm = 1U << 14U;
constexpr unsigned highest_alarm = std::numeric_limits<std::uint16_t>::max();
/// A creeping impact is rarer by chance than a merely quick one, so it counts for more.
constexpr unsigned creeping_rise = 4;
// The share by which an impact at one instant with the last raises an alarm: between equal masses,
// and at least. They fill it in about 40 and 4,000 impacts.
constexpr double timeless_growth = 0.25;
constexpr double least_timeless_growth = 0x1p-10;

/// The acceleration of a top's sphere at this instant, by Euler's equations.
double top_pull(const Side& side) {
  const Vec3 offset = side.shape.sites[side.end].position;
  const Vec3 momentum = side.state.rotation.momentum;
  const Vec3 spin = each_times(side.shape.inverse_moments, momentum);
  const Vec3 change = each_times(side.shape.inverse_moments, cross(momentum, spin));
  return norm(cross(spin, cross(spin, offset)) + cross(change, offset));
}

/// The lighter side's mass over the heavier one's. That of a wall or a held body is infinite.
double mass_ratio(std::span<const Side> sides) {
  if (sides.size() == 1 || sides[0].shape.held || sides[1].shape.held) return 0;
  const double ratio = sides[0].shape.inverse_mass / sides[1].shape.inverse_mass;
  return std::min(ratio, 1 / ratio);
}

}  // namespace

Guard::Guard(std::span<const Side> sides, double time, double closing_speed, double duration,
             bool automatic, double diameter)
    : sides_(sides),
      time_(time),
      closing_speed_(closing_speed),
      duration_(duration),
      automatic_(automatic && duration > 0) {
  double speed = closing_speed;
  for (const Side& side : sides) {
    const double flight = time - side.state.extras.last_impact;
    shortest_flight_ = std::min(shortest_flight_, flight);
    longest_flight_ = std::max(longest_flight_, flight);
    speed = std::max(speed, side.shape.longest_arm * side.state.rotation.angular_rate());
  }
  if (!automatic_) return;
  creeping_speed_ = creeping_share * guarded_travel * diameter / duration;
  const double travel = longest_guarded_travel * diameter;
  if (speed * duration > travel) duration_ = travel / speed;
}

Guard::Verdict Guard::judge(const Law& law, Vec3 normal, double weight, double sliding) {
  const bool loses = law.restitution < 1;
  const bool rubs = law.grips() && !law.elastic();
  const double lawful = law.restitution * closing_speed_;
  double kept = loses ? regained_speed(weight + sliding) : 0;
  // Friction would cool a pile until its impacts had no end, so surfaces at rest have none.
  const double fallen = weight * duration_;
  const bool rests =
      rubs && fallen > 0 && closing_speed_ < fallen && contact_speed(sides_, normal) < fallen;

  for (const Side& side : sides_) side.state.extras.last_impact = time_;
  unsigned alarm = full_alarm;
  if (automatic_) {
    const bool quick = longest_flight_ < quick_flight * duration_;
    const bool pressed = rests || (kept > 0 && lawful < kept);
    alarm = update_alarms(quick, pressed, loses && lawful < creeping_speed_);
    if (quick && alarm >= creeping_alarm) kept = std::max(kept, creeping_speed_);
  }

  Verdict verdict{.restitution = law.restitution, .grips = !rests};
  if (rubs && alarm >= friction_alarm) {
    // A pull could hold a rotor flat on a wall, and any friction could lock a body between two
    // ends. Either would rattle for ever.
    verdict.may_pull = shortest_flight_ >= duration_;
    verdict.grips &= shortest_flight_ >= locked_flight * duration_;
  }
  if (!loses) return verdict;
  if (alarm >= full_alarm && shortest_flight_ < duration_) {
    verdict.restitution = 1;
  } else if (kept > 0 && lawful < kept) {
    verdict.restitution = kept < closing_speed_ ? kept / closing_speed_ : 1;
  }
  return verdict;
}

double Guard::regained_speed(double pull) const {
  double gained_pull = 0;
  for (const Side& side : sides_) {
    if (!side.shape.turns) continue;
    const Rotation& rotation = side.state.rotation;
    pull += side.shape.top ? top_pull(side)
                           : most_pull(side) * norm(rotation.orbit(rotation.axis).start);
    // A body that does not turn yet will do so after this impact.
    gained_pull = std::max(gained_pull, closing_speed_ * closing_speed_ / side.shape.reach);
  }
  return std::max(pull, gained_pull) * duration_;
}

unsigned Guard::update_alarms(bool quick, bool pressed, bool creeping) const {
  unsigned rise = !quick ? 0 : pressed ? full_alarm : creeping ? creeping_rise : 1;
  unsigned passed_on = 0;
  if (shortest_flight_ < timeless_flight * duration_) [[unlikely]] {
    // A blow runs through bodies that touch in no time, and takes its alarm along. That must be
    // full before the stall watch sees a wedge. Heavy bodies need more impacts to feel a light one.
    for (const Side& side : sides_)
      passed_on = std::max<unsigned>(passed_on, side.state.extras.alarm);
    const double growth = std::max(timeless_growth * mass_ratio(sides_), least_timeless_growth);
    rise = std::max({rise, 1U, static_cast<unsigned>(growth * passed_on)});
  }
  unsigned highest = 0;
  for (const Side& side : sides_) {
    const unsigned before = std::max<unsigned>(passed_on, side.state.extras.alarm);
    const unsigned after = rise > 0 ? std::min(before + rise, highest_alarm) : 3 * before / 4;
    side.state.extras.alarm = static_cast<std::uint16_t>(after);
    highest = std::max(highest, after);
  }
  return highest;
}

}  // namespace rotorgas
