// Einstein and Helfand's relations. The variance of a current's integral grows in proportion to the
// time, and its slope between one lag and two gives the transport coefficient.

#include <stdexcept>

#include "programs.hpp"
#include "sphere_fluid.hpp"

namespace reference {
namespace {

constexpr int steps_in_lag = 5;

/// The parts of a block's sums.
enum Moment { mean_trace, trace_square, shear_square, heat_square, moment_count };

/// The means over all windows of `width` steps. Each square is that of one component.
Sums window_moments(const std::vector<Currents>& steps, std::size_t width) {
  Sums sums(moment_count);
  const std::size_t windows = steps.size() + 1 - width;
  for (std::size_t first = 0; first < windows; ++first) {
    Currents total{};
    for (std::size_t step = first; step < first + width; ++step) {
      for (std::size_t k = 0; k < total.size(); ++k) total[k] += steps[step][k];
    }
    const double trace = (total[0] + total[1] + total[2]) / 3;
    const Vec diagonal{total[0] - trace, total[1] - trace, total[2] - trace};
    sums[mean_trace] += trace;
    sums[trace_square] += trace * trace;
    sums[shear_square] += (square(diagonal) + 2 * square({total[3], total[4], total[5]})) / 10;
    sums[heat_square] += square({total[6], total[7], total[8]}) / 3;
  }
  for (double& sum : sums) sum /= static_cast<double>(windows);
  return sums;
}

}  // namespace

Estimates spheres(const Options& options, Dice& dice) {
  const double count = options.at("count");
  const double volume = count / options.at("density");
  const double steps_in_block =
      options.at("impacts") / block_count / options.at("lag") * steps_in_lag;
  if (!(steps_in_block >= 4 * steps_in_lag && options.at("lag") > 0)) {
    throw std::invalid_argument("too few impacts for this lag");
  }
  SphereFluid fluid(static_cast<std::size_t>(count), options.at("density"), 1, dice);
  double settling = 0;
  for (; static_cast<double>(fluid.impacts()) < 100 * count; settling += 1) fluid.advance(1);
  const double flight = settling * count / (2 * static_cast<double>(fluid.impacts()));
  const double lag = options.at("lag") * flight;

  const auto block = [&] {
    std::vector<Currents> steps(static_cast<std::size_t>(steps_in_block));
    for (Currents& step : steps) step = fluid.advance(lag / steps_in_lag);
    Sums sums = window_moments(steps, steps_in_lag);
    for (const double sum : window_moments(steps, 2 * steps_in_lag)) sums.push_back(sum);
    return sums;
  };
  return jackknife(block, [&](const Sums& mean) {
    const auto growth = [&](int moment) { return mean[moment_count + moment] - mean[moment]; };
    const double drift =
        std::pow(mean[moment_count + mean_trace], 2) - std::pow(mean[mean_trace], 2);
    const double scale = 1 / (2 * volume * lag);
    return Values{{"compressibility", mean[mean_trace] / (lag * (count - 1))},
                  {"shear_viscosity", scale * growth(shear_square)},
                  {"bulk_viscosity", scale * (growth(trace_square) - drift)},
                  {"thermal_conductivity", scale * growth(heat_square)}};
  });
}

}  // namespace reference
