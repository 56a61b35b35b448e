#include "analysis/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <utility>

#include "arrays/group_arrays.hpp"
#include "cost/run_size.hpp"
#include "migrate/stored_files.hpp"
#include "model/plane.hpp"
#include "model/resizing.hpp"
#include "model/stages.hpp"
#include "observe/measurement.hpp"
#include "observe/register.hpp"
#include "observe/stored_series.hpp"
#include "observe/target.hpp"

namespace rotorgas {
namespace {

double planned_time(const Config& config, double reached, bool finished) {
  if (config.stages.empty() && config.target.empty()) return config.time;
  if (finished) return reached;
  if (config.stages.empty()) return config.max_time;
  return std::max(whole_time(config), reached * (1 + 1e-6));
}

}  // namespace

void add_stage_theory(const Config& config, Estimates& estimates) {
  std::vector<StagePart> parts = stage_parts(config, estimates);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    add_theory(parts[k].config, parts[k].estimates);
    for (const auto& [path, estimate] : parts[k].estimates) {
      for (const std::string& place : {stage_group(k) + path, k + 1 == parts.size() ? path : ""}) {
        if (place.empty()) continue;
        estimates[place].theory = estimate.theory;
        estimates[place].theory_source = estimate.theory_source;
      }
    }
  }
}

Notes notes_for(const Config& config, const Estimates& estimates, const TimeSpan& span) {
  if (const auto parts = stage_parts(config, estimates); !parts.empty())
    return notes_for(parts.back().config, parts.back().estimates, span);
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
                  .planned_time = planned_time(config, time, stored.finished()),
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
  summary.stages = stage_parts(config, summary.estimates);
  if (summary.stages.empty()) {
    summary.fits = fit_distributions(config, stored, summary.estimates, taken);
    if (stored.contains(packing_path)) {
      Box& box = summary.physics.box;
      const double ratio =
          config.physics.packing_fraction() / series.column_at(packing_path).back();
      box.size = scaled_size(box, side_of(box, ratio));
    }
  } else {
    const StagePart& part = summary.stages.back();
    summary.physics = part.config.physics;
    summary.fits =
        fit_distributions(part.config, GroupArrays(stored, stage_group(summary.stages.size() - 1)),
                          part.estimates, {measured.start - part.start, measured.end - part.start});
  }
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
