// Metropolis sampling of capsules in a periodic cube of fixed volume.
//
// Shrinking the cube by the share s of its side would bring a pair into contact when s is its gap
// over n.r, for the normal n and the line of centres r. Z - 1 is a third of the density of that s
// for each body, at s = 0. The density is read off a parabola, fitted to the pairs of small s.

#include <stdexcept>

#include "programs.hpp"
#include "segments.hpp"

namespace reference {
namespace {

class CapsuleFluid {
 public:
  /// Starts with parallel capsules in layers, which must melt.
  CapsuleFluid(std::size_t count, double cylinder, double packing)
      : cylinder_(cylinder),
        side_(std::cbrt(static_cast<double>(count) * capsule_volume(cylinder) / packing)) {
    const double layers = std::floor(side_ / (cylinder + 1));
    const double rows = std::ceil(std::sqrt(static_cast<double>(count) / layers));
    if (!(rows < side_ && side_ > 2 * (cylinder + 1) / (1 - fitted_range))) {
      throw std::invalid_argument("so few or such dense capsules do not fit the start");
    }
    for (std::size_t k = 0; k < count; ++k) {
      const auto place = static_cast<double>(k);
      const Vec cell{std::fmod(place, rows) / rows,
                     std::fmod(std::floor(place / rows), rows) / rows,
                     std::floor(place / (rows * rows)) / layers};
      rods_.push_back({.centre = cell * side_, .axis = {0, 0, 1}});
    }
    list_neighbours();
  }

  /// Tries to move and turn each capsule once.
  void sweep(Dice& dice) {
    for (Rod& rod : rods_) {
      if (length(rod.moved) > skin / 2 - step) list_neighbours();
      const Vec move = dice.in_ball() * step;
      const Vec axis = unit(rod.axis + dice.in_ball() * (2 * step / (cylinder_ + 1)));
      const bool blocked = std::ranges::any_of(rod.near, [&](std::size_t other) {
        const Vec apart = nearest_image(rod.centre + move - rods_[other].centre, side_);
        return square(apart) < (cylinder_ + 1) * (cylinder_ + 1) &&
               square(between_segments(apart, axis, rods_[other].axis, cylinder_ / 2)) < 1;
      });
      if (blocked) continue;
      rod.centre += move;
      rod.moved += move;
      rod.axis = axis;
    }
  }

  /// An estimate of Z from the present places.
  double compressibility() const {
    const double range = (cylinder_ + 1) / (1 - fitted_range);
    double density = 0;
    for (std::size_t i = 0; i < rods_.size(); ++i) {
      for (const std::size_t j : rods_[i].near) {
        if (j > i) break;
        const Vec apart = nearest_image(rods_[i].centre - rods_[j].centre, side_);
        if (square(apart) > range * range) continue;
        const Vec gap = between_segments(apart, rods_[i].axis, rods_[j].axis, cylinder_ / 2);
        const double x = (square(gap) - length(gap)) / dot(gap, apart) / fitted_range;
        // This weight gives the value at 0 of the least-squares parabola on [0, 1].
        if (x < 1) density += (9 - 36 * x + 30 * x * x) / fitted_range;
      }
    }
    return 1 + density / (3 * static_cast<double>(rods_.size()));
  }

 private:
  static constexpr double fitted_range = 0.04;
  static constexpr double step = 0.2;
  static constexpr double skin = 1.6;

  struct Rod {
    Vec centre;
    Vec axis;
    Vec moved;                      ///< since `near` was listed
    std::vector<std::size_t> near;  ///< in rising order
  };

  void list_neighbours() {
    const double range = (cylinder_ + 1) / (1 - fitted_range) + skin;
    for (std::size_t i = 0; i < rods_.size(); ++i) {
      Rod& rod = rods_[i];
      rod.centre = nearest_image(rod.centre, side_);
      rod.moved = {};
      rod.near.clear();
      for (std::size_t j = 0; j < i; ++j) {
        if (square(nearest_image(rod.centre - rods_[j].centre, side_)) > range * range) continue;
        rod.near.push_back(j);
        rods_[j].near.push_back(i);
      }
    }
  }

  double cylinder_;
  double side_;
  std::vector<Rod> rods_;
};

}  // namespace

Estimates capsules(const Options& options, Dice& dice) {
  CapsuleFluid fluid(static_cast<std::size_t>(options.at("count")), options.at("length"),
                     options.at("packing"));
  const int sweeps = static_cast<int>(options.at("sweeps") / block_count);
  for (int k = 0; k < 3 * sweeps; ++k) fluid.sweep(dice);
  const auto block = [&] {
    double sum = 0;
    for (int k = 0; k < sweeps; ++k) {
      fluid.sweep(dice);
      sum += fluid.compressibility();
    }
    return Sums{sum / sweeps};
  };
  return jackknife(block, [](const Sums& mean) { return Values{{"compressibility", mean[0]}}; });
}

}  // namespace reference
