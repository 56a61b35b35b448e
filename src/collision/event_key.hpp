#pragma once

#include <array>
#include <compare>
#include <cstdint>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// In EventKey::second, these stand for a fixed body, plus its place in Scenery::bodies; for a
/// wall, plus its place in EpochFrame::faces(); and for the thermostat.
inline constexpr std::uint32_t fixed_partner = 0x80000000;
inline constexpr std::uint32_t wall_partner = 0xffffff00;
inline constexpr std::uint32_t kick_partner = 0xfffffffe;

/// One end each of two bodies, in a word. For rotors it is the first end plus twice the second.
constexpr std::uint32_t pack_ends(std::uint32_t first, std::uint32_t second) {
  return first % 2 | second % 2 << 1U | first / 2 << 8U | second / 2 << 16U;
}
constexpr std::uint32_t first_end(std::uint32_t ends) { return ends % 2 | (ends >> 7U & 0x1feU); }
constexpr std::uint32_t second_end(std::uint32_t ends) { return ends / 2 % 2 | ends >> 16U << 1U; }
constexpr std::uint32_t swapped_ends(std::uint32_t ends) {
  return pack_ends(second_end(ends), first_end(ends));
}

/// Names an event, and puts all events in one order, even those at one instant.
struct EventKey {
  double time;
  /// 0, unless a flight that the event ends was born at this very time: then one more than the
  /// deepest such birth. So an effect always sorts after its cause.
  std::uint32_t depth;
  std::uint32_t first;                ///< the lower id
  std::uint32_t second;               ///< the higher id, a fixed body, a wall or the thermostat
  std::uint32_t ends;                 ///< from pack_ends(); or the one that meets a wall
  std::array<std::int32_t, 3> image;  ///< by how many boxes the second body is moved

  /// Whether it ends two flights. That of a fixed body has no end.
  bool has_two_bodies() const { return second < fixed_partner; }
  bool is_on_fixed_body() const { return second >= fixed_partner && second < wall_partner; }
  bool is_on_wall() const { return second >= wall_partner && second != kick_partner; }
  // NOLINTNEXTLINE(modernize-use-nullptr): the check misreads the implied comparison with 0
  auto operator<=>(const EventKey&) const = default;
};

inline Vec3 image_shift(const Box& box, const std::array<std::int32_t, 3>& image) {
  return {image[0] * box.size.x, image[1] * box.size.y, image[2] * box.size.z};
}

}  // namespace rotorgas
