// The slope between t and 2 t is the Green-Kubo integral, averaged over those limits. It nears the
// coefficient as the current forgets, while its noise grows as the root of t. So the best lag is
// the first at which what is left of the rise is small beside the noise.
//
// What is left is carried on from the rises over the octaves before, as a series that falls
// no more slowly than a hydrodynamic tail, and ever faster if they did. Those octaves are far less
// noisy than the lag itself, so the choice hardly favours a low or a high value. Longer lags must
// not disagree.

#include "observe/plateau.hpp"

#include <algorithm>
#include <cmath>

namespace rotorgas {
namespace {

constexpr double most_noise = 0.36;     // as a share of the slope, for anything to be told
constexpr double wanted_tail = 0.6;     // in errors
constexpr double most_tail = 0.1;       // as a share of the slope
constexpr double clear_difference = 3;  // in errors of the later slope

class PlateauSearch {
 public:
  PlateauSearch(const Averages& averages, const Moments& moments)
      : averages_(averages), moments_(moments), span_(averages.duration()) {}

  Plateau run() const {
    std::optional<double> fallback;
    for (const double lag : moments_.lags) {
      if (span_ < moments_.least_span || moments_.least_spans * lag > span_ ||
          noise(lag) > most_noise)
        break;
      if (lag < moments_.least_lag || !(value(lag) > 0) || !is_confirmed(lag)) continue;
      const double left = tail(lag);
      if (left <= wanted_tail * error(lag)) return shown(lag);
      if (left <= most_tail * value(lag)) fallback = lag;
    }
    return fallback ? shown(*fallback) : refusal();
  }

 private:
  /// NaN if there is no slope at this lag.
  double value(double lag) const {
    const auto slope = moments_.slope(lag);
    return slope ? averages_.value(*slope) : NAN;
  }

  /// The relative error for a Gaussian current.
  double noise(double lag) const {
    return std::sqrt(16 * lag / (3 * moments_.components * span_ * averages_.copies));
  }

  /// A slope that is low by chance must not get a small error for that.
  double error(double lag) const { return noise(lag) * std::fmax(value(lag), value(lag / 2)); }

  double rise_to(double lag) const { return value(lag) - value(lag / 2); }

  double tail(double lag) const {
    const double rise = rise_to(lag / 2);
    const double earlier = rise_to(lag / 4);
    const double earliest = rise_to(lag / 8);
    if (std::isnan(rise)) return HUGE_VAL;
    double ratio = 0.55;
    double quickening = 1;
    if (rise * earlier > 0) {
      ratio = rise / earlier;
      if (earlier * earliest > 0) quickening = std::clamp(ratio * earliest / earlier, 0.6, 1.0);
    }
    const double next = std::clamp(ratio * quickening, 0.2, 0.7);
    const double later = std::max(next * quickening, 0.2);
    return std::abs(rise) * next * later / (1 - later);
  }

  bool is_confirmed(double lag) const {
    const double here = value(lag);
    for (const double later : {2 * lag, 4 * lag, 8 * lag}) {
      const auto slope = moments_.slope(later);
      if (!slope || moments_.least_spans * later > 2 * span_) break;
      const double gap = std::abs(averages_.value(*slope) - here);
      const double allowed = clear_difference * noise(later) * here + tail(lag);
      if (gap > allowed && gap > clear_difference * averages_.error(*slope).error) return false;
    }
    return true;
  }

  Plateau shown(double lag) const {
    return {{.formula = moments_.slope(lag).value_or(Formula{}),
             .scale = Scale::heat,
             .course = Course::fitted,
             .least_error = 0.9 * error(lag),
             .doubt = tail(lag)},
            lag};
  }

  Plateau refusal() const {
    const double least = std::isfinite(moments_.least_lag) ? moments_.least_lag : span_ / 4;
    const double excess = noise(least) / most_noise;
    const double needed =
        std::max({2 * span_, 1.3 * moments_.least_span, 1.5 * moments_.least_spans * least,
                  1.5 * span_ * excess * excess});
    Plateau none{{.formula = [](const Sums&) { return NAN; },
                  .scale = Scale::heat,
                  .course = Course::fitted,
                  .verdict = withheld("its curve shows no plateau: the gas needs a longer run to "
                                      "forget its fluctuations",
                                      averages_.start() + needed)}};
    for (const double lag : moments_.lags) {
      if (moments_.least_spans * lag > span_ || noise(lag) > most_noise) break;
      const double bound = value(lag) / (1 + 3 * noise(lag));
      if (bound > none.level.verdict.lower_bound.value_or(0)) {
        none.level.verdict.lower_bound = bound;
        none.lag = lag;
      }
    }
    return none;
  }

  const Averages& averages_;
  const Moments& moments_;
  double span_;  ///< of one run
};

}  // namespace

std::optional<Formula> Moments::slope(double lag) const {
  const auto first = std::ranges::lower_bound(lags, lag);
  const auto second = std::ranges::lower_bound(lags, 2 * lag);
  if (second == lags.end() || *first != lag || *second != 2 * lag) return std::nullopt;
  return [early = formulas[first - lags.begin()], late = formulas[second - lags.begin()],
          lag](const Sums& sums) { return (late(sums) - early(sums)) / lag; };
}

Plateau find_plateau(const Averages& averages, const Moments& moments) {
  return PlateauSearch(averages, moments).run();
}

}  // namespace rotorgas
