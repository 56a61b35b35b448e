// Event-driven runs of a cooling gas, one for each block. Unlike Enskog's equation, they keep the
// correlations between the velocities of bodies that have met.

#include <stdexcept>

#include "programs.hpp"
#include "sphere_fluid.hpp"

namespace reference {

Estimates cooling(const Options& options, Dice& dice) {
  constexpr int settling = 12;
  const double density = options.at("packing") * 6 / pi;
  const double restitution = options.at("restitution");
  const int looks = static_cast<int>(options.at("impacts"));
  if (density <= 0 || restitution > 1) {
    throw std::invalid_argument("the packing or restitution is out of range");
  }
  const auto block = [&] {
    SphereFluid gas(static_cast<std::size_t>(options.at("count")), density, restitution, dice);
    double sum = 0;
    for (int look = -settling; look < looks; ++look) {
      // The mean free time of a dilute gas at the present temperature.
      gas.advance(1 / (4 * density * std::sqrt(pi * gas.speed_moment(2) / 3)));
      if (look >= 0) sum += 0.6 * gas.speed_moment(4) / std::pow(gas.speed_moment(2), 2) - 1;
    }
    return Sums{sum / looks};
  };
  return jackknife(block, [](const Sums& mean) { return Values{{"kurtosis", mean[0]}}; });
}

}  // namespace reference
