#include "analysis/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <utility>

#include "migrate/stored_files.hpp"
#include "observe/measurement.hpp"
#include "observe/register.hpp"
#include "observe/stored_series.hpp"
#include "observe/target.hpp"

namespace rotorgas {

Notes notes_for(const Config& config, const Estimates& estimates, const TimeSpan& span) {
  Notes notes = observable_notes(config, estimates);
  if (!span.given()) return notes;
  std::set<std::string> from_start;
  for (const auto& [path, estimate] : estimates) {
    const std::vector<std::string_view> parts = split_path(path);
    const std::string name(parts.size() > 2 && parts[0] == "species" ? parts[2] : parts[0]);
    if (span.from && find_quantity(path).from_start) from_start.insert(name);
  }
  if (!from_start.empty()) {
    notes["from_start"] = fmt::format("fitted from time 0, wherever the span begins: {}",
                                      fmt::join(from_start, ", "));
  }
  return notes;
}

Summary summarize(const Config& config, const StoredRun& stored, const TimeSpan& span) {
  Measurement measured =
      measure(config, migrate::read_blocks(config, stored, stored.format()), stored, span);
  const TimeSpan taken{measured.start, span.until};
  const StoredSeries averaged(config, stored, taken);
  const StoredSeries series(config, stored);
  const auto last = [&](const std::string& name) {
    return stored.contains("series/" + name) ? series.column(name).back() : 0;
  };
  const auto count = [&](const std::string& name) { return static_cast<std::int64_t>(last(name)); };
  const double time = series.times().back();
  Summary summary{.physics = config.physics,
                  .time = time,
                  .planned_time = config.target.empty() ? config.time
                                  : stored.finished()   ? time
                                                        : config.max_time,
                  .equilibration = measured.start,
                  .samples = averaged.times().size() - averaged.first(),
                  .counts = {count("impacts"), count("wall_impacts"), count("kicks")},
                  .state_hash = stored.state_hash(),
                  .energy_drift = energy_drift(stored),
                  .deepest_overlap = deepest_overlap(stored),
                  .dissipated = last("dissipated"),
                  .supplied = last("supplied"),
                  .created = last("created"),
                  .guarded_share = guarded_share(stored),
                  .estimates = std::move(measured.estimates),
                  .until = span.until};
  summary.targets = judge_target(config.target, summary.estimates, at_time(measured.end));
  add_theory(config, summary.estimates);
  summary.fits = fit_distributions(config, stored, summary.estimates, taken);
  summary.notes = notes_for(config, summary.estimates, span);
  return summary;
}

Summary summarize(const StoredRun& run, const TimeSpan& span) {
  return summarize(parse_stored_config(run.config_text()), run, span);
}

std::vector<std::string> unmet_targets(const Summary& summary) {
  return shortfalls(summary.targets, summary.estimates, at_time(summary.time));
}

}  // namespace rotorgas
