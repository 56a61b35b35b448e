// The fixed bodies of a page, which it holds once. Each is packed as page/fixed.js unpacks it:
//   3 x float32  its centre, which may lie beyond a wall
//   6 x int16    its axis and roll axis, unless it is a sphere
//   3 x float64  its angular velocity, if any body of its species turns

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "report/page_data.hpp"

namespace rotorgas {
namespace {

/// The browser paints every sphere for each frame.
constexpr double most_fixed_spheres = 250'000;

template <class Word>
void append_word(std::string& bytes, Word word) {
  for (std::size_t k = 0; k < sizeof word; ++k) bytes += static_cast<char>(word >> (8U * k));
}

void pack_fixed(const Body& body, bool has_axis, bool spinning, std::string& bytes) {
  for (std::size_t k = 0; k < 3; ++k)
    append_word(bytes, std::bit_cast<std::uint32_t>(static_cast<float>(body.position[k])));
  for (const Vec3 vector : {body.axis, body.roll_axis}) {
    for (std::size_t k = 0; k < 3 && has_axis; ++k)
      append_word(bytes, static_cast<std::uint16_t>(std::lround(32767 * vector[k])));
  }
  for (std::size_t k = 0; k < 3 && spinning; ++k)
    append_word(bytes, std::bit_cast<std::uint64_t>(body.angular_velocity[k]));
}

}  // namespace

double add_fixed_bodies(const Physics& physics, double time, const std::vector<Body>& bodies,
                        double most_bytes, Playback& playback) {
  const auto own = [&](std::size_t s) {
    return std::span(bodies).subspan(physics.first_body(s), physics.species[s].count);
  };
  FixedBodies& fixed = playback.fixed;
  fixed = {.time = time, .spinning = std::vector<bool>(physics.species.size())};
  double whole_bytes = 0;
  double spheres = 0;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (!kind.fixed) continue;
    fixed.spinning[s] = std::ranges::any_of(
        own(s), [](const Body& body) { return body.angular_velocity != Vec3{}; });
    const int packed = 12 + (kind.has_axis() ? 12 : 0) + (fixed.spinning[s] ? 24 : 0);
    whole_bytes += static_cast<double>(kind.count) * (4.0 / 3 * packed + (kind.sizes ? 22 : 0));
    spheres += static_cast<double>(kind.count) * kind.ends();
  }
  const double share = std::min({1.0, most_bytes / whole_bytes, most_fixed_spheres / spheres});
  std::string bytes;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (!kind.fixed) continue;
    const auto kept = static_cast<std::size_t>(share * static_cast<double>(kind.count));
    playback.shown[s] = std::min(kind.count, std::max<std::size_t>(kept, 100));
    for (const Body& body : own(s).first(playback.shown[s]))
      pack_fixed(body, kind.has_axis(), fixed.spinning[s], bytes);
  }
  fixed.bodies = base64(bytes);
  return share * whole_bytes;
}

}  // namespace rotorgas
