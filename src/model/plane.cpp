#include "model/plane.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/axes.hpp"
#include "numerics/elementary.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {

void Physics::flatten() {
  box.dimensions = 2;
  box.size.z = 1;
  box.periodic[2] = true;
  for (Species& kind : species) {
    kind.shape = make_shape(kind.shape->design, true);
    if (!kind.sizes || kind.sizes->volume_power == 2) continue;
    Sizes flat(kind.sizes->scales, kind.sizes->spread.equal_mass, 2);
    flat.spread = kind.sizes->spread;
    kind.sizes = std::make_shared<const Sizes>(std::move(flat));
  }
}

double side_of(const Box& box, double volume) {
  return box.flat() ? std::sqrt(volume) : elementary::cbrt(volume);
}

bool leaves_plane(const Box& box, const Species& kind, const Body& body) {
  if (!box.flat()) return false;
  const auto tilts = [](Vec3 v) { return v.x != 0 || v.y != 0; };
  if (body.position.z != 0 || body.image[2] != 0 || body.velocity.z != 0 ||
      tilts(body.angular_velocity)) {
    return true;
  }
  if (!kind.has_frame()) return kind.has_axis() && body.axis.z != 0;
  const Axes axes = axes_of(body);
  return axes.z.z != 0 || tilts(axes.x);
}

void validate_dimensions(const Physics& physics) {
  const Box& box = physics.box;
  if (box.dimensions != 2 && box.dimensions != 3) {
    throw InputError(fmt::format("box.dimensions must be 2 or 3, not {}", box.dimensions));
  }
  const auto unlike = [&](const Species& kind) {
    const auto due = make_shape(kind.shape->design, box.flat());
    return std::abs(due->volume - kind.volume()) > 0 || norm(due->moments - kind.moments()) > 0 ||
           (kind.sizes && kind.sizes->volume_power != box.dimensions);
  };
  if (std::ranges::any_of(physics.species, unlike) ||
      (box.flat() && (box.size.z != 1 || !box.periodic[2]))) {
    throw InputError(
        "the box and the species disagree on their dimensions; for a plane, call "
        "Physics::flatten() once both are set");
  }
  if (!box.flat()) return;
  const auto lifts = [](const Wall& wall) { return wall.velocity.z != 0; };
  if (box.gravity.z != 0 || std::ranges::any_of(physics.walls, lifts)) {
    throw InputError("in a plane, gravity and the walls' velocities must have z = 0");
  }
}

}  // namespace rotorgas
