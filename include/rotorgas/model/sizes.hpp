#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace rotorgas {

/// How the bodies of one species differ in size, as a config states it.
struct SizeSpread {
  enum class Kind : std::uint8_t { given, uniform, normal, lognormal };

  Kind kind = Kind::given;  ///< `given` if each body has its scale from a list
  double width = 0;         ///< the standard deviation of the scales, whose mean is 1
  bool equal_mass = false;  ///< else mass goes with volume

  bool operator==(const SizeSpread&) const = default;
};

/// The scale of each body of a species: all lengths of its shape are multiplied by that.
class Sizes {
 public:
  /// With the scales of `stated`, at even quantiles and in an order that has no pattern.
  Sizes(const SizeSpread& stated, std::size_t count, std::size_t dimensions);
  Sizes(std::vector<double> given, bool equal_mass, std::size_t dimensions);

  /// What the mass of a body of this scale is multiplied by.
  double mass_factor(double scale) const {
    return mass_power == 0 ? 1 : scale * scale * (mass_power == 3 ? scale : 1);
  }
  double mean_mass_factor() const { return moments[mass_power]; }
  double mean_volume_factor() const { return moments[volume_power]; }

  SizeSpread spread;
  std::vector<double> scales;       ///< in the order of the bodies
  std::size_t volume_power = 3;     ///< 2 in a plane
  std::size_t mass_power = 3;       ///< the same, or 0
  std::array<double, 4> moments{};  ///< the means of the scales' powers, from 0 to 3
  double least = 1;
  double greatest = 1;
};

}  // namespace rotorgas
