// The slope of a moment between t and 2 t is the Green-Kubo integral, averaged over those limits.
// It nears the coefficient as the current forgets, while its noise grows as the root of t. So the
// fit is at the first lag that is long enough, and moves on only if longer ones clearly disagree.

#include "observe/transport/fits.hpp"

#include <algorithm>
#include <cmath>

#include "model/elementary.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

/// A moment ends as slope * (t - memory), and a fit begins where the memory is under this share of
/// half its lag. At the fit's own lag, the same test would pick by the fit's noise.
constexpr double most_memory = 1.0 / 3;
constexpr double least_spans = 8;       // of a lag's double in a run, for the lag to be looked at
constexpr double reliable_spans = 64;   // and for its error to be trusted
constexpr double clear_difference = 3;  // in errors of the later slope, 3.5 to 5 of the difference

constexpr WarningKind no_plateau_warning{
    "no_plateau", "no plateau: the gas needs a longer run.time to forget its fluctuations", true};
constexpr WarningKind fast_fall_warning{
    "sparse_samples", "rotation relaxes much faster than the gas's mean free time", true};

}  // namespace

Plateau find_plateau(const LagCurve& slopes, const std::vector<double>& moments, double components,
                     double least_lag) {
  const auto& [lags, values, errors, duration] = slopes;
  const auto usable = static_cast<std::size_t>(std::max<std::ptrdiff_t>(
      1, std::ranges::upper_bound(lags, duration / (2 * least_spans)) - lags.begin()));
  // An error from a few blocks or replicas is noisy itself, so it is kept above a Gaussian
  // current's.
  const auto error_at = [&slopes, components](std::size_t k, double level) {
    const double gaussian = std::sqrt(16 * slopes.lags[k] / (3 * components * slopes.duration));
    return std::fmax(slopes.errors[k], gaussian * std::abs(level));
  };
  const auto index_of = [&slopes](double lag) {
    return static_cast<std::size_t>(std::ranges::lower_bound(slopes.lags, lag) -
                                    slopes.lags.begin());
  };
  const auto has_forgotten = [&slopes, &moments](std::size_t k) {
    const double slope = slopes.values[k];
    return std::abs(slope - moments[k] / slopes.lags[k]) < most_memory * slope;
  };

  std::size_t fit = index_of(least_lag);
  while (fit < usable && !(has_forgotten(index_of(lags[fit] / 2)) && has_forgotten(fit))) ++fit;
  bool level = fit < usable;
  fit = std::min(fit, usable - 1);
  for (bool moved = false; level;) {
    const std::size_t twice = index_of(2 * lags[fit]);
    if (twice >= usable) {
      level = !moved;
      break;
    }
    const double here = values[fit];
    const auto differs = [&](std::size_t k) {
      return k < usable && std::abs(slopes.values[k] - here) > clear_difference * error_at(k, here);
    };
    if (!differs(twice) && !differs(index_of(4 * lags[fit]))) break;
    fit = twice;
    moved = true;
  }

  Estimate value{values[fit], error_at(fit, values[fit])};
  if (!level) value.warnings.push_back(no_plateau_warning());
  if (2 * lags[fit] * reliable_spans > duration) value.warnings.push_back(too_short_warning());
  return {value, lags[fit]};
}

Estimate fall_time(const LagCurve& correlation) {
  const auto& [lags, values, errors, duration] = correlation;
  // The exponent is kept where a correlation still has a meaning.
  const auto fall = [&correlation](std::size_t k) {
    return -elementary::log(std::clamp(correlation.values[k], 0.02, 1 - 1e-12));
  };
  std::size_t after = 0;
  while (after + 1 < lags.size() && fall(after) < 1) ++after;

  const bool between = after > 0 && fall(after) >= 1;
  double time = lags[after] / fall(after);
  double steepness = 1;  // of the exponent against time, in units of an exponential's
  if (between) {
    const std::size_t before = after - 1;
    time = std::lerp(lags[before], lags[after], (1 - fall(before)) / (fall(after) - fall(before)));
    const std::size_t early = after < 4 ? 0 : after - 3;
    steepness = time * (fall(after) - fall(early)) / (lags[after] - lags[early]);
  }
  const std::size_t near = between ? after - 1 : after;
  const double measured = errors[near] * elementary::exp(fall(near)) / fall(near);
  const double gaussian = 1.9 * std::sqrt(time / duration);
  Estimate estimate{time, time * std::fmax(measured / std::clamp(steepness, 0.2, 1.0), gaussian)};
  if (fall(after) < 1) estimate.warnings.push_back(no_plateau_warning());
  if (fall(0) > 2) estimate.warnings.push_back(fast_fall_warning());
  if (2 * time * reliable_spans > duration) estimate.warnings.push_back(too_short_warning());
  return estimate;
}

}  // namespace rotorgas
