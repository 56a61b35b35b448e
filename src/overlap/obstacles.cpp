#include "overlap/obstacles.hpp"

#include <algorithm>
#include <cmath>

namespace rotorgas {
namespace {

/// Calls `each(centre, half)` for up to `most` equal stretches of a segment, each about
/// `half_length` from its middle to its end.
void for_each_stretch(Vec3 centre, Vec3 half, double half_length, double most, auto&& each) {
  if (half == Vec3{}) return each(centre, half);
  const auto count = static_cast<int>(std::clamp(std::ceil(norm(half) / half_length), 1.0, most));
  for (int k = 0; k < count; ++k) each(centre + half * ((2.0 * k + 1) / count - 1), half / count);
}

/// A hash holds the ball around each entry, which for a whole rod would be mostly empty.
Ends obstacle_pieces(const Physics& physics, std::span<const Body> bodies) {
  const double most = std::max(32.0, 1e6 / static_cast<double>(bodies.size() + 1));
  Ends pieces;
  for (std::uint32_t i = 0; i < bodies.size(); ++i) {
    const auto add_part = [&](Vec3 middle, double, const Ends::Rod& part) {
      for_each_stretch(middle, part.half, 3 * part.radius, most, [&](Vec3 centre, Vec3 half) {
        pieces.centres.push_back(centre);
        pieces.radii.push_back(part.radius + norm(half));
        pieces.owners.push_back(i);
        pieces.rods.push_back({half, part.radius});
      });
    };
    Ends::for_each_of(physics.species[bodies[i].species], bodies[i], add_part);
  }
  return pieces;
}

}  // namespace

Obstacles::Obstacles(const Physics& physics, std::span<const Body> bodies)
    : pieces_(obstacle_pieces(physics, bodies)),
      hash_(physics.box, pieces_, 0),
      least_radius_(bodies.empty() ? 1 : std::ranges::min(pieces_.radii)) {}

/// A long rod is searched around stretch by stretch, so it may find a piece more than once. The
/// search ends when `found` returns false.
template <class Found>
void Obstacles::search(Vec3 centre, const Ends::Rod& rod, double skin, Found&& found) const {
  const double half_length = 3 * std::max(rod.radius, least_radius_);
  bool goes_on = true;
  for_each_stretch(centre, rod.half, half_length, 256, [&](Vec3 middle, Vec3 half) {
    if (!goes_on) return;
    hash_.for_each_near(middle, rod.radius + norm(half) + skin, [&](std::uint32_t k, Vec3 apart) {
      if (!goes_on) return;
      apart += middle - centre;
      const double gap = -Ends::overlap(rod, pieces_.rods[k], apart);
      if (gap < skin) goes_on = found(Near{k, apart, gap});
    });
  });
}

void Obstacles::find_near(Vec3 centre, const Ends::Rod& rod, double skin,
                          std::vector<Near>& found) const {
  found.clear();
  search(centre, rod, skin, [&](const Near& near) {
    const auto is_same = [&](const Near& known) {
      return known.piece == near.piece && norm(known.apart - near.apart) < least_radius_;
    };
    if (rod.half == Vec3{} || std::ranges::none_of(found, is_same)) found.push_back(near);
    return true;
  });
}

bool Obstacles::touches(Vec3 centre, const Ends::Rod& rod) const {
  bool any = false;
  search(centre, rod, 0, [&](const Near&) {
    any = true;
    return false;
  });
  return any;
}

bool Obstacles::touches(const Species& kind, const Body& body, double skin) const {
  bool any = false;
  Ends::for_each_of(kind, body, [&](Vec3 centre, double, const Ends::Rod& rod) {
    any = any || touches(centre, {rod.half, rod.radius * (1 + skin)});
  });
  return any;
}

double Obstacles::pressing(const Species& kind, const Body& body) const {
  double sum = 0;
  Ends::for_each_of(kind, body, [&](Vec3 centre, double, const Ends::Rod& rod) {
    search(centre, rod, 0, [&](const Near& near) {
      sum += (near.gap / rod.radius) * (near.gap / rod.radius);
      return true;
    });
  });
  return sum;
}

bool Obstacles::parts(const Species& kind, const Body& body) const {
  if (kind.shape->parts.size() == 1) return false;
  return std::ranges::any_of(kind.sites(), [&](const Site& site) {
    const Vec3 half = world_offset(kind, body, site.position) / 2;
    return touches(body.position + half, {half, site.radius * body.scale / 2});
  });
}

}  // namespace rotorgas
