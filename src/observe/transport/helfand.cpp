#include "observe/transport/helfand.hpp"

#include <algorithm>
#include <cmath>

#include "observe/statistics/multiple_tau.hpp"

namespace rotorgas {
namespace {

constexpr std::int64_t states_per_level = 8;

/// The index of twice a lag.
std::size_t doubled_lag(std::size_t lag) { return lag < 4 ? 2 * lag : lag + 4; }

double steps_of_lag(std::size_t lag) { return static_cast<double>(multiple_tau::lag(lag)); }

}  // namespace

bool is_mixture(const Physics& physics) {
  return std::ranges::count_if(physics.species, [](const Species& s) { return s.count > 0; }) > 1;
}

HelfandMoments::HelfandMoments(const RunContext& context)
    : context_(context), width_(Currents::spin + context.kinds.size()) {}

double* HelfandMoments::kept(std::size_t level, std::int64_t count) {
  return &history_[(level * states_per_level + count % states_per_level) * width_];
}

void HelfandMoments::add(std::span<const double> state) {
  const std::int64_t now = sums_.samples();
  for (std::size_t s = 0; s < context_.kinds.size() && now == 0; ++s) {
    if (context_.freedom.rotational[s] == 0) continue;
    const double gap = state[Currents::spin + s] - context_.freedom.rotational[s] / 2;
    starting_gap_ = std::max(starting_gap_, std::abs(gap) / std::sqrt(spin_variance(s)));
  }
  row_.clear();
  for (std::size_t level = 0; level == 0 || (now > 0 && now % (1LL << level) == 0); ++level) {
    if (history_.size() == level * states_per_level * width_) {
      history_.resize(history_.size() + states_per_level * width_);
      if (level > 0) std::copy_n(kept(level - 1, 0), width_, kept(level, 0));
    }
    const std::int64_t count = now >> level;
    for (std::int64_t back = level == 0 ? 1 : 4; back < states_per_level && back <= count; ++back) {
      add_changes(4 * level + back, kept(level, count - back), state);
    }
    std::ranges::copy(state, kept(level, count));
  }
  sums_.add(row_);
}

void HelfandMoments::add_changes(std::size_t lag, const double* from, std::span<const double> to) {
  row_.resize(column(lag + 1, 0));
  double* sums = &row_[column(lag, 0)];
  const auto change = [&](std::size_t k) { return to[k] - from[k]; };
  const auto squares = [&](std::size_t k, double less) {
    const Vec3 part{change(k) - less, change(k + 1) - less, change(k + 2) - less};
    return dot(part, part);
  };
  const double mean = (change(0) + change(1) + change(2)) / 3;
  sums[pairs] = 1;
  // In an isotropic gas the squares of the traceless tensor add up to ten times that of its xy.
  sums[shear] = (squares(Currents::stress, mean) + 2 * squares(Currents::stress + 3, 0)) / 10;
  sums[bulk] = mean * mean;
  sums[heat] = squares(Currents::heat, 0) / 3;
  sums[trace] = mean;
  for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
    sums[spin + s] = change(Currents::spin + s) * change(Currents::spin + s);
  }
}

double HelfandMoments::variance(const BlockSums::Sums& sums, std::size_t lag,
                                std::size_t sum) const {
  const double count = sums(column(lag, pairs));
  const double square = sums(column(lag, sum)) / count;
  if (sum != bulk) return square;
  // The mean pressure is the run's own, which takes the lag's share of the run out of the variance.
  const double share = steps_of_lag(lag) / sums(column(1, pairs));
  const double expected = share * sums(column(1, trace));
  return (square + expected * (expected - 2 * sums(column(lag, trace)) / count)) / (1 - share);
}

// Its share of the whole energy follows Beta(a, b).
double HelfandMoments::spin_variance(std::size_t species) const {
  const double a = context_.freedom.rotational[species] / 2;
  const double b = context_.freedom.total / 2 - a;
  return a * b / (a + b + 1);
}

void HelfandMoments::put_curves(const Currents& currents, NamedArrays& arrays) const {
  const std::int64_t steps = sums_.samples() - 1;
  const std::size_t lags = multiple_tau::lag_count(steps / 4 + 1);
  if (lags < 2) return;
  const double step = currents.step();
  std::vector<double> times;
  for (std::size_t lag = 1; lag < lags; ++lag) times.push_back(steps_of_lag(lag) * step);
  arrays.put(transport_lags_path, times, {}, "The lags t of the curves of transport");
  arrays.put(transport_steps_path, std::vector{steps}, {},
             "The time after equilibration, in units of the first lag");

  const double viscous = currents.temperature() * step / (2 * context_.physics.box.volume());
  const double conductive = viscous * currents.speed() * currents.speed() / currents.temperature();
  for (std::size_t k = 0; k < (is_mixture(context_.physics) ? 2U : 3U); ++k) {
    const std::size_t sum = shear + k;
    const double unit = sum == heat ? conductive : viscous;
    std::vector<Estimate> moments;
    std::vector<Estimate> slopes;
    for (std::size_t lag = 1; lag < lags; ++lag) {
      moments.push_back(sums_.evaluate(
          [&](const BlockSums::Sums& sums) { return unit * step * variance(sums, lag, sum); }));
      slopes.push_back(sums_.evaluate([&](const BlockSums::Sums& sums) {
        return unit * (variance(sums, doubled_lag(lag), sum) - variance(sums, lag, sum)) /
               steps_of_lag(lag);
      }));
    }
    const Coefficient& coefficient = transport_coefficients[k];
    put_curve(arrays, coefficient.moment_path(), moments,
              "The variance of the current's integral over t, scaled so that its slope tends to " +
                  std::string(coefficient.name));
    put_curve(arrays, coefficient.slope_path(), slopes, "The moment's slope between t and 2 t");
  }

  const std::size_t kinds = context_.kinds.size();
  if (std::ranges::max(context_.freedom.rotational) == 0) return;
  std::vector<Estimate> correlations((lags - 1) * kinds);
  for (std::size_t k = 0; k < correlations.size(); ++k) {
    const std::size_t lag = 1 + k / kinds;
    const std::size_t s = k % kinds;
    if (context_.freedom.rotational[s] == 0) continue;
    const Estimate square = sums_.ratio(column(lag, spin + s), column(lag, pairs));
    const double limit = 2 * spin_variance(s);
    correlations[k] = {1 - square.mean / limit, square.error / limit};
  }
  put_curve(arrays, spin_correlation_path, correlations,
            "The autocorrelation of each species' energy of rotation, 1 at t = 0; 0 if it has none",
            {lags - 1, kinds});
  arrays.put(starting_gap_path, std::vector{starting_gap_}, {},
             "How far a species' energy of rotation was from its mean at the end of equilibration, "
             "at most, in standard deviations");
}

void HelfandMoments::serialize(Archive& archive) {
  archive.rows("transport_history", history_, states_per_level * width_);
  archive.value("transport_starting_gap", starting_gap_);
  sums_.serialize(archive, "transport");
}

}  // namespace rotorgas
