#pragma once

// Contacts with fixed bodies. A sphere that stands still is met as if it were a body of its own, at
// rest in the world, so the vector searches serve for it.

#include <algorithm>
#include <cstdint>

#include "collision/contact/piece.hpp"
#include "collision/scenery.hpp"

namespace rotorgas {

/// Whether a vector search may take a body and a fixed piece of this `radius`. Its tolerances are
/// shares of the contact distance, and all its bodies fall alike.
inline bool suits_vectors(const BodyShape& shape, double radius, const Box& box) {
  return radius <=
             widest_alike * std::min(shape.radius_of(0), shape.radius_of(shape.end_count() - 1)) &&
         !(shape.held && box.has_gravity());
}

/// Whether a body meets a sphere that stands still by still_end_pair(). If not, it is by
/// still_sphere_contact().
inline bool meets_by_ends(const BodyShape& shape, double radius, const Box& box) {
  return (shape.turns || box.has_gravity()) && !shape.top && !shape.rod &&
         suits_vectors(shape, radius, box);
}

/// For end_contacts(): one end of a body, and a sphere that stands still.
inline EndPair still_end_pair(const WholeFlight& body, std::uint32_t end, Vec3 centre,
                              double radius, double horizon, std::size_t group) {
  static constexpr Motion at_rest{};
  static constexpr Rotation unturned{{0, 0, 1}, {}, 0, 0};
  EndPair pair(body.shape, body.flight(), body.shape, {at_rest, unturned}, 0, centre, horizon,
               group);
  pair.arm = {body.shape.arm_of(end), 0};
  pair.distance = body.shape.radius_of(end) + radius;
  return pair;
}

/// The time at which one piece of a body touches a sphere that stands still, or `never`.
inline double still_sphere_contact(const WholeFlight& body, std::uint32_t end, Vec3 centre,
                                   double radius, Vec3 gravity, double horizon) {
  if (body.shape.turns || gravity != Vec3{})
    return still_piece_contact(body, end, centre, radius, gravity, horizon);
  return straight_contact(body.motion.birth, body.motion.position - centre, body.motion.velocity,
                          body.shape.radius_of(0) + radius,
                          [&] { return speed_resolution(body.shape, body.flight()); });
}

/// The gravity with which a body falls past held ones.
inline Vec3 gravity_on(const BodyShape& shape, const Box& box) {
  return shape.held ? Vec3{} : box.gravity;
}

/// Whether a body meets a fixed one as a RodPair, in which it comes first.
inline bool meets_as_rods(const BodyShape& shape, const BodyShape& fixed, const Box& box) {
  return shape.rod && fixed.rod && suits_vectors(shape, fixed.radius_of(0), box);
}

/// Whether a fixed body is met as spheres that stand still. Any other is by held_contact().
inline bool is_still_spheres(const BodyShape& shape, const HeldState& fixed) {
  return !shape.rod && stands_still(shape, fixed);
}

}  // namespace rotorgas
