#pragma once

#include <array>
#include <span>

#include "spatial/proxy.hpp"

namespace rotorgas {

/// The most that a rotor's axis, worked out in floats, is off by.
inline constexpr float rough_error = 0x1p-9F;
/// For all the rounding in a proxy and in the filters, a radius is multiplied by the first, and
/// grows by the second's share of the travel.
inline constexpr float radius_margin = 1 + 0x1p-14F;
inline constexpr float travel_margin = 0x1p-19F;

/// What a window asks of its proxies, in their unit.
struct ProxyRules {
  std::array<float, 3> steps_per_unit;  ///< of a GridPoint
  std::array<float, 3> quarter_period;  ///< that a finite proxy keeps within
  float shortest_period;
  float margin;   ///< added to each radius
  float lean;     ///< of the grid, in the middle of the window
  float shear;    ///< the change of that over the window
  float stretch;  ///< of any length by the lean
};

/// A rotor in flight, in floats, and the probe that is to hold its ends.
struct alignas(16) TurningRotor {
  /// The ends of a body that turns this far are not followed.
  static constexpr float most_turn = 16;

  std::array<float, 3> axis;  ///< at birth
  float moment;               ///< the middle of the time left
  std::array<float, 3> pole;  ///< that it turns about
  float turn;                 ///< in the whole window, in radians
  std::array<float, 2> arm;
  std::array<float, 2> radius;
  float sine;  ///< of its turn by `moment`
  float cosine;
  std::array<float, 2> unused;
  Probe* probe;
};

/// Sets the ends and the swept radius of each rotor's probe, whose body is set.
void set_end_proxies(const ProxyRules& rules, std::span<const TurningRotor> rotors);

}  // namespace rotorgas
