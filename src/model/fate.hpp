#pragma once

// What can be said of a gas's course before it is run.

#include <array>
#include <cstdint>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// What becomes of the temperature.
enum class Fate : std::uint8_t {
  steady,  ///< it may reach a level
  cools,   ///< it falls without end
  heats,   ///< it rises without end, or may do either
  rests,   ///< it falls to nothing as the gas forms a pile
};

Fate fate_of(const Physics& physics);

/// Whether the gas has no lasting scale of energy, so that only ratios can settle.
inline bool is_scale_free(Fate fate) { return fate == Fate::cools || fate == Fate::heats; }

/// Whether any law in use can lose or gain energy. Thermal walls do not count.
bool is_dissipative(const Physics& physics);
/// Whether any law in use can create energy.
bool is_sticky(const Physics& physics);
bool has_vibrating_wall(const Physics& physics);
/// Whether nothing can change the kinetic energy, apart from the drift of the whole gas.
bool keeps_temperature(const Physics& physics);

/// Whether a turning wall or stirrer brings the whole gas to a rigid rotation, as nothing holds it
/// back.
bool turns_rigidly(const Physics& physics);

/// The axes along which walls, stirrers or a slope make the gas flow, in a way that it finds for
/// itself.
std::array<bool, 3> flowing_axes(const Physics& physics);
/// Whether shear or such a flow gives bodies a mean spin.
bool has_mean_spin(const Physics& physics);

}  // namespace rotorgas
