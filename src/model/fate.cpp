#include "model/fate.hpp"

#include <algorithm>

#include "model/boundary.hpp"
#include "model/drives/drive.hpp"
#include "model/freedom.hpp"

namespace rotorgas {
namespace {

/// Whether gravity does work on the gas, other than on its drift; or a rotation presses it
/// outwards.
bool weighs(const Physics& physics) {
  if (turns_rigidly(physics)) return true;
  const Freedom freedom(physics);
  for (std::size_t k = 0; k < 3; ++k) {
    if (physics.box.gravity[k] != 0 && !freedom.conserved[k]) return true;
  }
  return false;
}

bool flows(const Physics& physics) { return std::ranges::count(flowing_axes(physics), true) > 0; }

bool is_stirred(const Physics& physics) {
  return std::ranges::any_of(drives_of(physics), &Drive::stirs);
}

}  // namespace

bool is_dissipative(const Physics& physics) {
  return !std::ranges::all_of(athermal_laws(physics), &Law::elastic);
}

bool is_sticky(const Physics& physics) {
  return std::ranges::any_of(athermal_laws(physics), [](const Law& law) {
    return law.kind == LawKind::sticky && law.grips();
  });
}

bool has_vibrating_wall(const Physics& physics) {
  return std::ranges::any_of(boundaries(physics), &Wall::amplitude);
}

bool keeps_temperature(const Physics& physics) {
  return !physics.hottest_bath() && !is_stirred(physics) && !flows(physics) && !weighs(physics) &&
         !is_dissipative(physics) && !physics.box.resizes();
}

Fate fate_of(const Physics& physics) {
  if (physics.hottest_bath() || physics.box.compression) return Fate::steady;
  if (is_stirred(physics)) return is_dissipative(physics) ? Fate::steady : Fate::heats;
  if (flows(physics) || !is_dissipative(physics)) return Fate::steady;
  if (is_sticky(physics)) return weighs(physics) ? Fate::steady : Fate::heats;
  return weighs(physics) ? Fate::rests : Fate::cools;
}

bool turns_rigidly(const Physics& physics) {
  return physics.box.round() && Freedom(physics).rotation != Vec3{};
}

std::array<bool, 3> flowing_axes(const Physics& physics) {
  const Freedom freedom(physics);
  const std::vector<Drive> drives = drives_of(physics);
  std::array<bool, 3> axes{};
  bool turns_back = false;
  const bool turns = freedom.rotation != Vec3{};
  const Wall& side = physics.walls[side_face];
  const bool is_dragged = side.velocity != Vec3{} && side.law.grips();
  if (turns && !is_dragged && !falls_without_end(physics.box)) return axes;
  for (std::size_t k = turns ? 2 : 0; k < physics.box.dimensions; ++k) {
    const auto imposes = [k](const Drive& drive) { return drive.carries[k] && drive.flow; };
    axes[k] =
        flows_along(physics, k) && std::ranges::none_of(drives, imposes) && !freedom.conserved[k];
    turns_back |= axes[k] && !physics.box.periodic[k];
  }
  const bool is_deflected = physics.has_held_bodies() && std::ranges::count(axes, true) > 0;
  for (std::size_t k = 0; k < physics.box.dimensions; ++k) {
    axes[k] = axes[k] || is_deflected || (turns_back && !physics.box.periodic[k]);
  }
  return axes;
}

bool has_mean_spin(const Physics& physics) {
  return std::ranges::max(Freedom(physics).rotational) > 0 &&
         (imposed_flow(physics) || flows(physics));
}

}  // namespace rotorgas
