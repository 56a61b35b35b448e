#pragma once

// Contacts of capsules and tops. A piece is the convex part of a body that can touch: one of its
// spheres, or the whole of a capsule. What contact.hpp says of contact times holds here too.

#include <array>
#include <cstdint>
#include <span>

#include "collision/contact/contact.hpp"
#include "model/flight/top_flight.hpp"

namespace rotorgas {

/// The greatest length of a normal that has turned as far as Sticks::time_apart() lets it.
inline constexpr double longest_normal = 1.125;
/// A search that has taken this many steps tries every plane that it knows at each further one.
inline constexpr int hasty_steps = 10;

/// A flight with all that its pieces' places depend on.
struct WholeFlight {
  const BodyShape& shape;
  const Motion& motion;
  const Rotation& rotation;
  const Vec3& roll_axis;  ///< at birth; read for a top alone

  static WholeFlight of(const BodyShape& shape, const HeldState& body) {
    return {shape, body.motion, body.rotation, body.extras.roll_axis};
  }
  Flight flight() const { return {motion, rotation}; }
  std::uint32_t pieces() const { return shape.rod ? 1 : shape.end_count(); }
  const TopFlight& top() const { return top_flight(shape, rotation, roll_axis); }
};

/// Whether the contacts of two bodies are for piece_contact(), rather than for end_contacts().
inline bool meet_as_pieces(const BodyShape& a, const BodyShape& b) {
  return a.top || a.rod || b.top || b.rod;
}

/// The time at which two pieces first touch before `horizon`, or `never`. `ends` names them, as
/// pack_ends() does, and b is moved by `shift`.
double piece_contact(const WholeFlight& a, const WholeFlight& b, std::uint32_t ends, Vec3 shift,
                     double horizon);

/// The rest of that search, from `lapse` after the later birth. a has the lower id.
double piece_contact_after(const WholeFlight& a, const WholeFlight& b, std::uint32_t ends,
                           Vec3 shift, double horizon, double lapse);

/// As piece_contact(), for a held body that is moved by `shift`. `gravity` is that with which the
/// frame of the other's flight falls. The search begins `lapse` after the later birth.
double held_contact(const WholeFlight& body, const WholeFlight& held, std::uint32_t ends,
                    Vec3 shift, Vec3 gravity, double horizon, double lapse = 0);
/// The same for one piece of a body, and a sphere that stands still.
double still_piece_contact(const WholeFlight& body, std::uint32_t end, Vec3 centre, double radius,
                           Vec3 gravity, double horizon);

/// Two capsules, in the order of their ids. A fixed one comes last.
struct RodPair : EndPair {
  /// b is moved by `offset`.
  RodPair(const WholeFlight& a, const WholeFlight& b, Vec3 offset, double until, std::size_t number)
      : EndPair(a.shape, a.flight(), b.shape, b.flight(), 0, offset, until, number),
        shape{&a.shape, &b.shape} {}

  std::array<const BodyShape*, 2> shape;
};

/// Writes what piece_contact() gives for each pair, and up to a whole vector of `times`. `gravity`
/// is as for end_contacts().
void rod_contacts(std::span<const RodPair> pairs, double* times, Vec3 gravity = {});

/// Where two pieces that touch press on each other, for flights that start now. A capsule's value
/// is the distance of that point along its axis. `separation` is a's centre less b's.
std::array<double, 2> pressed_arms(const WholeFlight& a, const WholeFlight& b, std::uint32_t ends,
                                   Vec3 separation);

/// As wall_contact(), for a top.
Touch top_wall_contact(const WholeFlight& body, const Face& wall, double horizon);
/// As wall_contact(), for any body and the curved wall.
Touch curved_wall_contact(const WholeFlight& body, const Face& wall, double horizon);
/// Whether that has a closed form, which lets no body sink in.
bool meets_curve_exactly(const BodyShape& shape, const Face& wall);

/// The first contact before `horizon` of any body with any wall.
inline Touch any_wall_contact(const WholeFlight& body, const Face& wall, double horizon) {
  if (wall.curve) return curved_wall_contact(body, wall, horizon);
  return body.shape.top ? top_wall_contact(body, wall, horizon)
                        : wall_contact(body.shape, body.flight(), wall, horizon);
}

/// The times, from now on, between which a point in straight flight is within a distance of 0.
struct Passage {
  double entry = never;
  double exit = never;
};

Passage passage(Vec3 place, Vec3 velocity, double distance);

}  // namespace rotorgas
