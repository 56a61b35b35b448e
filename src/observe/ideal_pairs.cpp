// How far apart the points of an ideal gas are. Walls keep each kind of point in a room of its own,
// so along an axis the gap between two has the density of a trapezoid. Within a curved wall, the
// density of a separation is the overlap of two balls or discs that far apart.

#include "observe/ideal_pairs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "model/axes.hpp"
#include "numerics/elementary.hpp"
#include "theory/size_classes.hpp"

namespace rotorgas {
namespace {

/// Gauss and Legendre's eight nodes, as pairs about the middle.
constexpr std::array<std::array<double, 2>, 4> gauss_rule{
    {{0.1834346424956498, 0.3626837833783620},
     {0.5255324099163290, 0.3137066458778873},
     {0.7966664774136267, 0.2223810344533745},
     {0.9602898564975363, 0.1012285362903763}}};

/// The gap along one axis between points that are uniform over two widths about one middle.
struct AxisGap {
  double narrow;
  double wide;

  double reach() const { return (narrow + wide) / 2; }
  double flat() const { return (wide - narrow) / 2; }
  /// Of the gap's size.
  double density(double gap) const {
    return 2 / wide * (gap <= flat() ? 1 : std::max(0.0, reach() - gap) / narrow);
  }
  double share_below(double gap) const {
    if (gap <= flat()) return 2 * gap / wide;
    const double rest = std::max(0.0, reach() - gap);
    return rest > 0 ? 1 - rest * rest / (narrow * wide) : 1;
  }

  /// The mean of `part(what is left of r^2)` over the gaps below r. The nodes crowd towards the
  /// upper end, where the sphere's rim would spoil the rule.
  template <class Part>
  double mean_within(double square, Part part) const {
    const double top = std::min(std::sqrt(square), reach());
    const double bend = std::min(top, flat());
    double sum = 0;
    for (const auto& [from, to] : {std::pair{0.0, bend}, std::pair{bend, top}}) {
      for (std::size_t k = 0; k < 2 * gauss_rule.size() && to > from; ++k) {
        const double u = (1 + (k % 2 == 0 ? 1 : -1) * gauss_rule[k / 2][0]) / 2;
        const double gap = to - (to - from) * u * u;
        sum += gauss_rule[k / 2][1] * (to - from) * u * density(gap) *
               part(std::max(0.0, square - gap * gap));
      }
    }
    return sum;
  }
};

/// The arc cosine, to 1e-10 and with the same bits on every system.
double angle_of(double cosine) {
  double sine = std::sqrt((1 - cosine) / 2);
  cosine = std::sqrt((1 + cosine) / 2);
  for (int halving = 1; halving < 6; ++halving) {
    cosine = std::sqrt((1 + cosine) / 2);
    sine /= 2 * cosine;
  }
  const double square = sine * sine;
  return 64 * sine * (1 + square * (1.0 / 6 + square * (3.0 / 40 + square * 15 / 336)));
}

/// What two balls or discs have in common at a distance, as a share of the smaller.
double common_share(double small, double large, double apart, bool balls) {
  if (apart <= large - small) return 1;
  if (apart >= large + small) return 0;
  if (balls) {
    const double depth = small + large - apart;
    const double excess = large - small;
    return depth * depth * (apart * (apart + 2 * (small + large)) - 3 * excess * excess) /
           (16 * apart * small * small * small);
  }
  const auto segment = [apart](double own, double other) {
    const double cosine =
        std::clamp((apart * apart + own * own - other * other) / (2 * apart * own), -1.0, 1.0);
    return own * own * (angle_of(cosine) - cosine * std::sqrt(1 - cosine * cosine));
  };
  return (segment(small, large) + segment(large, small)) / (std::numbers::pi * small * small);
}

/// The chance that points which are uniform over two such about one centre are nearer than `r`.
double round_share(double small, double large, double r, bool balls) {
  const double top = std::min(r, small + large) / large;
  const double bend = std::min(top, 1 - small / large);
  double sum = bend * bend * (balls ? bend : 1);
  for (std::size_t k = 0; k < 2 * gauss_rule.size(); ++k) {
    const double u = (1 + (k % 2 == 0 ? 1 : -1) * gauss_rule[k / 2][0]) / 2;
    const double gap = bend + (top - bend) * u;
    sum += gauss_rule[k / 2][1] / 2 * (top - bend) * gap * (balls ? 3 * gap : 2) *
           common_share(small, large, gap * large, balls);
  }
  return sum;
}

/// Joins kinds of points with nearly the same room, so that a gas of many species costs no more.
std::vector<IdealPoints> joined(const std::vector<IdealPoints>& all) {
  constexpr std::size_t most = 8;
  if (all.size() <= most) return all;
  const auto width = [](const IdealPoints& one) { return one.room.x + one.room.y + one.room.z; };
  const auto [least, greatest] = std::ranges::minmax(all, {}, width);
  const double span = width(greatest) - width(least);
  std::vector<IdealPoints> groups(most);
  for (const IdealPoints& points : all) {
    const double place = span > 0 ? (width(points) - width(least)) / span * most : 0;
    IdealPoints& group = groups[std::min(most - 1, static_cast<std::size_t>(place))];
    group.count += points.count;
    group.room += (points.room - group.room) * (points.count / group.count);
  }
  std::erase_if(groups, [](const IdealPoints& group) { return group.count == 0; });
  return groups;
}

// A body that is turned across a wall has less room, and so is rarer. The width is that of a
// uniform spread with the same variance.
IdealPoints points_of_one_size(const Box& box, const Species& species, std::optional<int> end) {
  constexpr int steps = 48;
  const std::vector<Site>& sites = species.sites();
  const Vec3 point = end ? sites.at(*end).position : Vec3{};
  const int turns = !species.is_top() ? 1 : box.flat() ? 2 : 16;
  IdealPoints points{static_cast<double>(species.count), box.size};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (box.periodic[axis]) continue;
    const double size = box.curves(axis) ? 2 * box.radius() : box.size[axis];
    // In a narrow slit a rod lies nearly flat, so the steps span only the tilts that fit.
    const double length =
        species.is_top() ? 0 : norm(sites.front().position - sites.back().position);
    const double room = size - sites.front().radius - sites.back().radius;
    const double tilt = room < length ? room / length : 1;
    double weights = 0;
    double squares = 0;
    for (int k = 0; k < steps * turns; ++k) {
      const int step = k / turns;
      // In a plane the angle is uniform, and not its cosine.
      const auto even = elementary::sin_cos_pi((step + 0.5) / steps);
      const double cosine = tilt * (box.flat() ? even.cosine : (2.0 * step + 1) / steps - 1);
      const double sine = std::sqrt(1 - cosine * cosine);
      // A flat top has its own x across the plane.
      const auto turn = elementary::sin_cos_pi(2.0 * (k % turns) / turns + (box.flat() ? 0.5 : 0));
      const Vec3 normal{sine * turn.cosine, sine * turn.sine, cosine};
      double low = 0;
      double high = size;
      for (const Site& site : sites) {
        low = std::max(low, site.radius - dot(site.position, normal));
        high = std::min(high, size - site.radius - dot(site.position, normal));
      }
      const double width = std::max(0.0, high - low);
      const double shift = (low + high - size) / 2 + dot(point, normal);
      const double weight = box.flat() ? width * even.sine / sine : width;
      weights += weight;
      squares += weight * (width * width + 12 * shift * shift);
    }
    points.room[axis] = weights > 0 ? std::sqrt(squares / weights) : 1e-9 * size;
  }
  return points;
}

}  // namespace

// A body of some scale has the room that one of scale 1 has in a box of the inverse scale.
IdealPoints ideal_points(const Box& box, const Species& species, std::optional<int> end) {
  if (!species.sizes) return points_of_one_size(box, species, end);
  Vec3 squares;
  for (const auto [scale, share] : size_classes(species, 4)) {
    Box scaled = box;
    scaled.size = box.size / scale;
    const Vec3 room = points_of_one_size(scaled, species, end).room * scale;
    squares += each_times(room, room) * share;
  }
  return {static_cast<double>(species.count),
          {std::sqrt(squares.x), std::sqrt(squares.y), std::sqrt(squares.z)}};
}

double ideal_share(const Box& box, const IdealPoints& a, const IdealPoints& b, double r) {
  if (std::ranges::count(box.periodic, false) == 0) {
    if (box.flat()) return std::numbers::pi * (r / box.size.x) * (r / box.size.y);
    return 4 * std::numbers::pi / 3 * (r / box.size.x) * (r / box.size.y) * (r / box.size.z);
  }
  std::array<AxisGap, 3> gaps{};
  for (std::size_t k = 0; k < 3; ++k) {
    const auto [narrow, wide] = std::minmax({a.room[k], b.room[k]});
    gaps[k] = {box.periodic[k] ? 0 : narrow, wide};
  }
  if (box.round()) {
    const auto across = [&](double square) {
      return round_share(gaps[0].narrow / 2, gaps[0].wide / 2, std::sqrt(square), box.curves(2));
    };
    return box.flat() || box.curves(2) ? across(r * r) : gaps[2].mean_within(r * r, across);
  }
  if (box.flat()) {
    if (gaps[1].reach() < gaps[0].reach()) std::swap(gaps[0], gaps[1]);
    return gaps[0].mean_within(r * r,
                               [&](double last) { return gaps[1].share_below(std::sqrt(last)); });
  }
  std::ranges::stable_sort(gaps, {}, &AxisGap::reach);
  return gaps[0].mean_within(r * r, [&](double left) {
    return gaps[1].mean_within(left,
                               [&](double last) { return gaps[2].share_below(std::sqrt(last)); });
  });
}

std::vector<double> ideal_shares(const Box& box, std::vector<IdealPoints> all,
                                 const std::vector<double>& distances) {
  std::erase_if(all, [](const IdealPoints& points) { return points.count == 0; });
  all = joined(all);
  double count = 0;
  for (const IdealPoints& points : all) count += points.count;
  std::vector<double> shares(distances.size());
  for (std::size_t a = 0; a < all.size() && count > 1; ++a) {
    for (std::size_t b = a; b < all.size(); ++b) {
      const double pairs = all[a].count * (a == b ? all[a].count - 1 : 2 * all[b].count);
      for (std::size_t k = 0; k < shares.size(); ++k) {
        shares[k] += pairs / (count * (count - 1)) * ideal_share(box, all[a], all[b], distances[k]);
      }
    }
  }
  return shares;
}

}  // namespace rotorgas
