#include <algorithm>
#include <cmath>

#include "model/freedom.hpp"
#include "observe/estimate.hpp"
#include "observe/plot_maker.hpp"
#include "observe/transport/estimates.hpp"
#include "observe/transport/helfand.hpp"

namespace rotorgas {
namespace {

/// One column of a table with a row for each lag, up to the lag `last`.
PlotCurve lag_curve(const PlotMaker& plots, std::string label, const std::string& path, double last,
                    std::size_t column = 0) {
  const PlotCurve whole = plots.curve({}, plots.read(transport_lags_path), path, 0);
  PlotCurve curve{.label = std::move(label), .colour = column};
  const std::size_t width = whole.y.size() / whole.x.size();
  for (std::size_t k = 0; k < whole.x.size() && whole.x[k] <= last && column < width; ++k) {
    curve.x.push_back(whole.x[k]);
    curve.y.push_back(whole.y[k * width + column]);
    if (whole.error.size() == whole.y.size())
      curve.error.push_back(whole.error[k * width + column]);
  }
  return curve;
}

}  // namespace

void plot_transport(PlotMaker& plots) {
  if (plots.read(transport_lags_path).empty()) return;
  std::vector<double> fit_lags = plots.read(fit_lags_path);
  fit_lags.resize(transport_coefficients.size());
  for (std::size_t k = 0; k < fit_lags.size(); ++k) {
    const Coefficient& coefficient = transport_coefficients[k];
    const auto found = plots.estimates.find(coefficient.name);
    if (found == plots.estimates.end()) continue;
    const Estimate& estimate = found->second;
    const double lag = fit_lags[k];
    plots.begin(coefficient.title, "lag t", coefficient.symbol, 130).log_x = true;
    const PlotCurve slopes = lag_curve(plots, "slope from t to 2t", coefficient.slope_path(),
                                       lag > 0 ? 8 * lag : HUGE_VAL);
    if (slopes.x.empty()) continue;
    plots.add(slopes);
    // The slope at one lag is the whole fit, so a level would claim more than was measured.
    if (plots.read_off(coefficient.symbol, coefficient.name) != nullptr && lag > 0) {
      plots.add({"the value read off", {lag}, {estimate.mean}, {estimate.error}, 1, "points"});
    } else if (estimate.lower_bound) {
      plots.add({"lower bound", {lag}, {*estimate.lower_bound}, {}, 1, "points"});
    }
    if (!estimate.theory) continue;
    const std::vector<double> level(slopes.x.size(), *estimate.theory);
    plots.add({estimate.theory_source, slopes.x, level, {}, 0, "theory"});
  }

  plots.begin("Rotational relaxation", "lag t", "autocorrelation of the energy of rotation", 130);
  const Freedom freedom(plots.physics);
  for (const std::size_t s : plots.species()) {
    if (freedom.rotational[s] == 0) continue;
    const Estimate* const known = plots.read_off(
        plots.label(s, "τ"), species_path(plots.physics.species[s], "rotational_relaxation_time"));
    const double time = known != nullptr ? known->mean : HUGE_VAL;
    PlotCurve curve = lag_curve(plots, plots.label(s), spin_correlation_path, 6 * time, s);
    plots.add(curve);
    if (known == nullptr) continue;
    std::ranges::transform(curve.x, curve.y.begin(), [&](double t) { return std::exp(-t / time); });
    plots.add({plots.label(s, "exp(−t/τ)"), curve.x, curve.y, {}, s, "dashed"});
  }
}

}  // namespace rotorgas
