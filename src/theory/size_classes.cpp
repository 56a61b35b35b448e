#include "theory/size_classes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace rotorgas {

// Each range gets the two nodes of Gauss's rule for its own scales, which lie within it.
std::vector<SizeClass> size_classes(const Species& species, std::size_t ranges) {
  const double least = species.least_scale();
  const double width = (species.greatest_scale() - least) / static_cast<double>(ranges);
  if (!(width > 0)) return {{least, 1}};
  std::vector<std::array<double, 4>> powers(ranges);  // of the place within the range
  for (const double scale : species.sizes->scales) {
    const double along = (scale - least) / width;
    const std::size_t range = std::min(static_cast<std::size_t>(along), ranges - 1);
    double power = 1;
    for (double& sum : powers[range]) {
      sum += power;
      power *= along - static_cast<double>(range);
    }
  }
  std::vector<SizeClass> classes;
  for (std::size_t range = 0; range < ranges; ++range) {
    const auto [count, first, second, third] = powers[range];
    if (count == 0) continue;
    const auto add = [&, share = count / static_cast<double>(species.sizes->scales.size())](
                         double place, double part) {
      classes.push_back({least + width * (static_cast<double>(range) + place), part * share});
    };
    const double mean = first / count;
    const double variance = second / count - mean * mean;
    if (variance < 1e-10) {
      add(mean, 1);
      continue;
    }
    const double lean = (third / count - mean * (3 * variance + mean * mean)) / (2 * variance);
    const double apart = std::sqrt(variance + lean * lean);
    add(mean + lean - apart, (apart + lean) / (2 * apart));
    add(mean + lean + apart, (apart - lean) / (2 * apart));
  }
  return classes;
}

}  // namespace rotorgas
