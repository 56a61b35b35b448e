// Each piece of a body counts for what is inside the container and in no piece that outranks it.
// Lines along x cross the piece, and their intervals in all of those are exact. The lines are a
// golden-ratio lattice, shifted for each piece so that the errors of like pieces do not add up.

#include "overlap/taken_volume.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include "model/boundary.hpp"
#include "numerics/digest.hpp"
#include "overlap/obstacles.hpp"
#include "rotorgas/model/errors.hpp"
#include "spatial/shares.hpp"

namespace rotorgas {
namespace {

/// The part of a line that is inside a convex solid.
struct LineSpan {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  double length() const { return std::max(high - low, 0.0); }
  LineSpan within(LineSpan other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
  void widen(LineSpan other) {
    if (other.low < other.high) *this = {std::min(low, other.low), std::max(high, other.high)};
  }
};

/// The line passes through (0, y, z).
LineSpan span_in_ball(Vec3 centre, double radius, double y, double z) {
  const double square =
      radius * radius - (y - centre.y) * (y - centre.y) - (z - centre.z) * (z - centre.z);
  if (square <= 0) return {};
  const double half = std::sqrt(square);
  return {centre.x - half, centre.x + half};
}

LineSpan span_in_rod(Vec3 centre, const Ends::Rod& rod, double y, double z) {
  LineSpan span = span_in_ball(centre + rod.half, rod.radius, y, z);
  if (rod.half == Vec3{}) return span;
  span.widen(span_in_ball(centre - rod.half, rod.radius, y, z));
  const double half_length = norm(rod.half);
  const Vec3 axis = rod.half / half_length;
  const double sine_squared = axis.y * axis.y + axis.z * axis.z;
  if (sine_squared < 1e-20) return span;  // it runs through both caps, or misses the rod
  const double along = (y - centre.y) * axis.y + (z - centre.z) * axis.z;
  const double aside = (y - centre.y) * axis.z - (z - centre.z) * axis.y;
  const double square = rod.radius * rod.radius * sine_squared - aside * aside;
  if (square <= 0) return span;
  const double root = std::sqrt(square);
  LineSpan shaft{(along * axis.x - root) / sine_squared, (along * axis.x + root) / sine_squared};
  if (axis.x != 0) {
    const auto [low, high] =
        std::minmax({(-half_length - along) / axis.x, (half_length - along) / axis.x});
    shaft = shaft.within({low, high});
  } else if (std::abs(along) > half_length) {
    return span;
  }
  span.widen({centre.x + shaft.low, centre.x + shaft.high});
  return span;
}

LineSpan span_in_container(const Box& box, double y, double z) {
  if (box.round()) {
    return span_in_ball(box.centre(), box.radius(), y, box.curves(2) ? z : box.centre().z);
  }
  return box.periodic[0] ? LineSpan{-HUGE_VAL, HUGE_VAL} : LineSpan{0, box.size.x};
}

/// The length of `span` that none of `covers` covers. They lie within it.
double open_length(LineSpan span, std::vector<LineSpan>& covers) {
  std::ranges::sort(covers, {}, &LineSpan::low);
  double open = 0;
  for (const LineSpan cover : covers) {
    open += std::max(cover.low - span.low, 0.0);
    span.low = std::max(span.low, cover.high);
  }
  return open + span.length();
}

class UnionScan {
 public:
  UnionScan(const Physics& physics, std::span<const Body> bodies)
      : physics_(physics), obstacles_(physics, bodies) {
    for (Wall& wall : physics_.walls) wall.amplitude = 0;
    walls_ = boundaries(physics_);
  }

  const Ends& pieces() const { return obstacles_.pieces(); }

  /// Whether a piece reaches into a wall, by more than round-off.
  bool is_cut(std::size_t p) const {
    const auto& [half, radius] = pieces().rods[p];
    const Vec3 centre = pieces().centres[p];
    return std::ranges::any_of(walls_, [&, half = half, radius = radius](const Boundary& wall) {
      return std::min(wall.distance(centre + half), wall.distance(centre - half)) <
             radius * (1 - 1e-9);
    });
  }

  /// The other pieces that it overlaps.
  void find_overlaps(std::size_t p, std::vector<Obstacles::Near>& found) const {
    const Ends::Rod& rod = pieces().rods[p];
    obstacles_.find_near(pieces().centres[p], rod, 0, found);
    std::erase_if(found, [&](const Obstacles::Near& near) {
      const double smaller = std::min(rod.radius, pieces().rods[near.piece].radius);
      return near.gap > -1e-9 * smaller || (near.piece == p && norm(near.apart) < smaller);
    });
  }

  /// The corners of the part of the container that is around a piece.
  std::pair<Vec3, Vec3> bounds(std::size_t p) const {
    const Ends::Rod& rod = pieces().rods[p];
    Vec3 low;
    Vec3 high{1, 1, 1};
    for (std::size_t k = 0; k < physics_.box.dimensions; ++k) {
      const double reach = std::abs(rod.half[k]) + rod.radius;
      LineSpan span{pieces().centres[p][k] - reach, pieces().centres[p][k] + reach};
      if (!physics_.box.periodic[k]) {
        const auto [bottom, top] = wall_limits(physics_, k);
        span = span.within({bottom, top});
      }
      low[k] = span.low;
      high[k] = span.low + span.length();
    }
    return {low, high};
  }

  double bounded_volume(std::size_t p) const {
    const auto [low, high] = bounds(p);
    return (high.x - low.x) * (high.y - low.y) * (high.z - low.z);
  }

  double own_volume(std::size_t p, std::size_t lines) const {
    std::vector<Obstacles::Near> above;
    find_overlaps(p, above);
    const Ends::Rod& rod = pieces().rods[p];
    const auto rank = [&](std::size_t k) { return std::pair(-pieces().rods[k].radius, k); };
    std::erase_if(above, [&](const Obstacles::Near& near) { return rank(near.piece) >= rank(p); });
    const bool cut = is_cut(p);
    if (!cut && above.empty()) return whole_volume(rod);

    const Box& box = physics_.box;
    const Vec3 centre = pieces().centres[p];
    const auto [low, high] = bounds(p);
    const double first = static_cast<double>(split_mix(2 * p + 1) >> 11U) * 0x1p-53;
    double height = static_cast<double>(split_mix(2 * p + 2) >> 11U) * 0x1p-53;
    double whole = 0;
    double open = 0;
    std::vector<LineSpan> covers;
    for (std::size_t line = 0; line < lines; ++line) {
      height += std::numbers::phi - 1;
      if (height >= 1) height -= 1;
      const double across = (static_cast<double>(line) + first) / static_cast<double>(lines);
      const double y = low.y + (high.y - low.y) * across;
      const double z = box.flat() ? 0 : low.z + (high.z - low.z) * height;
      LineSpan span = span_in_rod(centre, rod, y, z);
      if (cut) span = span.within(span_in_container(box, y, z));
      if (span.length() == 0) continue;
      covers.clear();
      for (const Obstacles::Near& near : above) {
        const LineSpan cover =
            span_in_rod(centre + near.apart, pieces().rods[near.piece], y, z).within(span);
        if (cover.length() > 0) covers.push_back(cover);
      }
      whole += span.length();
      open += open_length(span, covers);
    }
    const double area = (high.y - low.y) * (high.z - low.z) / static_cast<double>(lines);
    // The smaller of the open and the covered part has the smaller error.
    return cut || 2 * open < whole ? open * area : whole_volume(rod) - (whole - open) * area;
  }

 private:
  double whole_volume(const Ends::Rod& rod) const {
    const double disc = std::numbers::pi * rod.radius * rod.radius;
    const double length = 2 * norm(rod.half);
    return physics_.box.flat() ? disc + 2 * rod.radius * length
                               : disc * (4 * rod.radius / 3 + length);
  }

  Physics physics_;
  Obstacles obstacles_;
  std::vector<Boundary> walls_;
};

/// Whether each body overlaps another or a wall.
std::vector<bool> overlapping_bodies(const UnionScan& scan, std::size_t count) {
  const Ends& pieces = scan.pieces();
  std::vector<bool> overlaps(count);
  std::vector<Obstacles::Near> found;
  std::size_t pairs = 0;
  for (std::size_t p = 0; p < pieces.size(); ++p) {
    scan.find_overlaps(p, found);
    const auto is_foreign = [&](const Obstacles::Near& near) {
      return pieces.owners[near.piece] != pieces.owners[p];
    };
    if (scan.is_cut(p) || std::ranges::any_of(found, is_foreign)) overlaps[pieces.owners[p]] = true;
    if ((pairs += found.size()) > 1'000'000 + 500 * pieces.size()) {
      throw InputError(
          "the fixed bodies lie in a heap, each in very many others; are their places in the units "
          "of the box and the radii?");
    }
  }
  return overlaps;
}

}  // namespace

double taken_volume(const Physics& physics, std::span<const Body> bodies) {
  const UnionScan scan(physics, bodies);
  const Ends& pieces = scan.pieces();
  const std::vector<bool> overlaps = overlapping_bodies(scan, bodies.size());
  const bool flat = physics.box.flat();
  double volume = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const double scale = bodies[i].scale;
    if (overlaps[i]) continue;
    volume += physics.species[bodies[i].species].volume() * scale * scale * (flat ? 1 : scale);
  }
  std::vector<std::size_t> scanned;
  double bounded = 0;
  for (std::size_t p = 0; p < pieces.size(); ++p) {
    if (!overlaps[pieces.owners[p]] || scan.bounded_volume(p) == 0) continue;
    scanned.push_back(p);
    bounded += scan.bounded_volume(p);
  }
  if (scanned.empty()) return volume;
  const double all_lines = flat ? 2e5 : 2e6;
  std::vector<double> volumes(scanned.size());
  const std::size_t shares = std::min(scanned.size(), share_count(1'000'000));
  for_each_share(scanned.size(), shares, [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k) {
      const double lines = 64 + all_lines * scan.bounded_volume(scanned[k]) / bounded;
      volumes[k] = scan.own_volume(scanned[k], static_cast<std::size_t>(lines));
    }
  });
  return std::accumulate(volumes.begin(), volumes.end(), volume);
}

}  // namespace rotorgas
