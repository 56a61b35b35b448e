#include "report/summary.hpp"

#include <utility>

#include "observe/stored_series.hpp"

namespace rotorgas {

Summary summarize(const Config& config, const ArraySource& stored, std::string state_hash) {
  const StoredSeries series(config, stored);
  const auto last = [&](const std::string& name) {
    return stored.contains("series/" + name) ? series.column(name).back() : 0;
  };
  const auto count = [&](const std::string& name) { return static_cast<std::int64_t>(last(name)); };
  const double all_impacts = last("impacts") + last("wall_impacts");
  Summary summary{.physics = config.physics,
                  .time = series.times().back(),
                  .planned_time = config.time,
                  .equilibration = config.equilibration,
                  .samples = series.times().size() - series.first_averaged(),
                  .counts = {count("impacts"), count("wall_impacts"), count("kicks")},
                  .state_hash = std::move(state_hash),
                  .energy_drift = energy_drift(stored),
                  .deepest_overlap = deepest_overlap(stored),
                  .dissipated = last("dissipated"),
                  .supplied = last("supplied"),
                  .created = last("created"),
                  .guarded_share = all_impacts > 0 ? last("guarded_impacts") / all_impacts : 0,
                  .estimates = estimate_averages(config, stored)};
  add_theory(config, summary.estimates);
  summary.fits = fit_distributions(config, stored, summary.estimates);
  return summary;
}

}  // namespace rotorgas
