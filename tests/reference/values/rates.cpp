// The flux of thermal bodies through the surface of contact, integrated by Monte Carlo. Every hit
// counts, also when a pair meets twice in a row.

#include "pair.hpp"
#include "programs.hpp"

namespace reference {

Estimates rates(const Options& options, Dice& dice) {
  const Kind rotor{.bond = options.at("bond"), .solid = options.at("solid") != 0};
  const int samples = static_cast<int>(options.at("samples") / block_count);
  const auto mean_rate = [&](const Kind& partner) {
    double sum = 0;
    for (int k = 0; k < samples; ++k) {
      if (const auto pair = Pair::touching(rotor, partner, dice)) sum += pair->rate();
    }
    return sum / samples;
  };
  return jackknife(
      [&] {
        return Sums{mean_rate(rotor), mean_rate(Kind{})};
      },
      [](const Sums& mean) {
        return Values{{"rotor", mean[0]}, {"sphere", mean[1]}};
      });
}

}  // namespace reference
