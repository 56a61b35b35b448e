#include "analysis/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <utility>

#include "observe/register.hpp"
#include "observe/stored_series.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {

Notes notes_for(const Config& config, const Estimates& estimates, const TimeSpan& span) {
  Notes notes = observable_notes(config, estimates);
  if (!span.given()) return notes;
  std::set<std::string> fixed;
  std::set<std::string> from_start;
  for (const auto& [path, estimate] : estimates) {
    const std::vector<std::string_view> parts = split_path(path);
    const std::string name(parts.size() > 2 && parts[0] == "species" ? parts[2] : parts[0]);
    if (estimate.has_warning(fixed_span_warning.name)) {
      fixed.insert(name);
    } else if (span.from && find_quantity(path).from_start) {
      from_start.insert(name);
    }
  }
  if (!fixed.empty()) {
    notes["fixed_span"] = fmt::format("gathered during the run, and so over the config's span: {}",
                                      fmt::join(fixed, ", "));
  }
  if (!from_start.empty()) {
    notes["from_start"] = fmt::format("fitted from time 0, wherever the span begins: {}",
                                      fmt::join(from_start, ", "));
  }
  return notes;
}

Summary summarize(const Config& config, const ArraySource& stored, std::string state_hash,
                  const TimeSpan& span) {
  const StoredSeries averaged(config, stored, span);
  const StoredSeries series(config, stored);
  const auto last = [&](const std::string& name) {
    return stored.contains("series/" + name) ? series.column(name).back() : 0;
  };
  const auto count = [&](const std::string& name) { return static_cast<std::int64_t>(last(name)); };
  const double all_impacts = last("impacts") + last("wall_impacts");
  Summary summary{.physics = config.physics,
                  .time = series.times().back(),
                  .planned_time = config.time,
                  .equilibration = span.from.value_or(config.equilibration),
                  .samples = averaged.times().size() - averaged.first_averaged(),
                  .counts = {count("impacts"), count("wall_impacts"), count("kicks")},
                  .state_hash = std::move(state_hash),
                  .energy_drift = energy_drift(stored),
                  .deepest_overlap = deepest_overlap(stored),
                  .dissipated = last("dissipated"),
                  .supplied = last("supplied"),
                  .created = last("created"),
                  .guarded_share = all_impacts > 0 ? last("guarded_impacts") / all_impacts : 0,
                  .estimates = estimate_averages(config, stored, span),
                  .until = span.until};
  add_theory(config, summary.estimates);
  summary.fits = fit_distributions(config, stored, summary.estimates, span);
  summary.notes = notes_for(config, summary.estimates, span);
  return summary;
}

Summary summarize(const Config& config, const ArraySource& stored, std::string state_hash) {
  return summarize(config, stored, std::move(state_hash), {});
}

Summary summarize(const StoredRun& run, const TimeSpan& span) {
  return summarize(parse_stored_config(run.config_text()), run, run.state_hash(), span);
}

Summary summarize(const StoredRun& run) { return summarize(run, {}); }

}  // namespace rotorgas
