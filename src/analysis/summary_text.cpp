#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/summary.hpp"
#include "analysis/text_table.hpp"
#include "arrays/stored_name.hpp"
#include "observe/register.hpp"
#include "observe/staged.hpp"
#include "observe/target.hpp"

namespace rotorgas {
namespace {

std::string bodies_text(const Physics& physics) {
  const std::size_t fixed = physics.body_count() - physics.moving_count();
  return fmt::format("{} at packing fraction {:.4g}{}", physics.moving_count(),
                     physics.packing_fraction(),
                     fixed > 0 ? fmt::format(", and {} fixed", fixed) : "");
}

std::string facts_of(const Summary& summary) {
  std::string time = fmt::format("{:g}", summary.time);
  if (summary.time < summary.planned_time * (1 - 1e-9)) {
    time += fmt::format(" of {}{:g}: the run is unfinished",
                        !summary.stages.empty()   ? "about "
                        : summary.targets.empty() ? ""
                                                  : "at most ",
                        summary.planned_time);
  }
  std::vector<TextRow> rows{
      {"time", time},
      {"bodies", bodies_text(summary.physics)},
      {"impacts", fmt::format("{} between bodies, {} on walls", summary.counts.impacts,
                              summary.counts.wall_impacts)}};
  rows.push_back(
      {"averaged", fmt::format("from {:g} until {:g}", summary.equilibration,
                               std::min(summary.until.value_or(HUGE_VAL), summary.time))});
  if (!summary.targets.empty()) {
    const bool met = std::ranges::all_of(summary.targets, &TargetResult::met);
    rows.push_back({"target", (met ? "met: " : "not met: ") + progress_text(summary.targets)});
  }
  if (summary.physics.thermostat || summary.counts.kicks > 0)
    rows.push_back({"kicks", fmt::to_string(summary.counts.kicks)});
  if (summary.guarded_share > 0) {
    rows.push_back({"guarded", fmt::format("{:.3g}% of impacts", 100 * summary.guarded_share)});
  }
  if (summary.dissipated != 0 || summary.supplied != 0) {
    std::string books =
        fmt::format("{:.6g} dissipated, {:.6g} supplied", summary.dissipated, summary.supplied);
    if (summary.created > 0) books += fmt::format(" ({:.6g} by the sticky law)", summary.created);
    rows.push_back({"energy", books});
  }
  rows.push_back({"energy drift", fmt::format("{:.2g}", summary.energy_drift)});
  rows.push_back({"deepest overlap", fmt::format("{:.2g} diameters", summary.deepest_overlap)});
  rows.push_back({"state hash", summary.state_hash});
  return aligned(rows);
}

std::string averages_of(const Summary& summary, const Physics& physics, const Estimates& estimates,
                        bool brief, Footnotes& footnotes) {
  std::vector<TextRow> rows{{"average", "measured"}};
  for (const std::string& path : table_order(estimates)) {
    const bool wanted = std::ranges::count(summary.targets, path, &TargetResult::path) > 0;
    if ((brief && !wanted && !find_quantity(path).headline) || is_idle(physics, path)) continue;
    if (!stage_group_of(path).empty()) continue;
    const Estimate& estimate = estimates.at(path);
    rows.push_back({estimate_label(path),
                    estimate_text(estimate) + footnotes.mark(estimate_remark(estimate))});
    if (!estimate.theory) continue;
    rows.back().push_back(fmt::format("{:.5g}", *estimate.theory));
    rows.back().push_back(estimate.theory_source);
    if (rows[0].size() == 2) rows[0].emplace_back("theory");
  }
  return aligned(rows);
}

std::string fits_of(const Summary& summary, Footnotes& footnotes) {
  std::vector<TextRow> rows{
      {"energy distribution", "law", "KS distance", "p", "fitted temperature"}};
  for (const DistributionFit& fit : summary.fits) {
    const EnergyLaw& law = fit.law;
    rows.push_back(
        {fmt::format("{}: {}", summary.physics.species[fit.species].name,
                     energy_mode_names[static_cast<std::size_t>(fit.mode)]),
         law.all_terms == 0
             ? fmt::format("Gamma({:g})", law.terms / 2)
             : fmt::format("Beta({:g}, {:g})", law.terms / 2, (law.all_terms - law.terms) / 2),
         fmt::format("{:.2g}", fit.distance), fmt::format("{:.2g}", fit.p_value),
         estimate_text(fit.temperature) + footnotes.mark(estimate_remark(fit.temperature))});
  }
  return summary.fits.empty() ? "" : fmt::format("\n{}", aligned(rows));
}

std::string text_of(const Summary& summary, bool brief) {
  Footnotes footnotes;
  // The lines that end a run have room for only a few stages.
  constexpr std::size_t most_brief_stages = 4;
  std::string averages;
  for (std::size_t k = 0; k < summary.stages.size(); ++k) {
    const StagePart& stage = summary.stages[k];
    const bool is_last = k + 1 == summary.stages.size();
    if (brief && !is_last && summary.stages.size() > most_brief_stages) continue;
    averages += fmt::format(
        "stage {}: from {:g} until {:g}, averaged from {:g}, ending at packing fraction {:.5g}\n",
        k, stage.start, stage.start + stage.time, stage.equilibration,
        stage.config.physics.packing_fraction());
    if (is_last) break;
    averages +=
        averages_of(summary, stage.config.physics, stage.estimates, brief, footnotes) + '\n';
  }
  averages += averages_of(summary, summary.physics, summary.estimates, brief, footnotes);
  const std::string fits = brief ? "" : fits_of(summary, footnotes);
  std::vector<std::string> notes;
  for (const auto& entry : summary.notes) notes.push_back(entry.second);
  return facts_of(summary) + "\n" + averages + fits + footnotes.text() + notes_text(notes);
}

/// The stored name of the species to which the estimate at `path` belongs; empty if to none.
std::string_view owner_of(std::string_view path) {
  path.remove_prefix(stage_group_of(path).size());
  const std::vector<std::string_view> parts = split_path(path);
  return parts.size() > 2 && parts[0] == "species" ? parts[1] : "";
}

}  // namespace

bool is_idle(const Physics& physics, const std::string& path) {
  const auto test = find_quantity(path).is_idle;
  if (test == nullptr) return false;
  const auto owner = std::ranges::find(physics.species, plain_name(owner_of(path)), &Species::name);
  return owner != physics.species.end() && test(physics, owner - physics.species.begin());
}

std::vector<std::string> table_order(const Estimates& estimates) {
  // Stage, owner, rank, name, place among the observable's declarations, and path.
  std::vector<std::tuple<std::pair<std::size_t, std::string_view>, std::string, int,
                         std::string_view, const Quantity*, std::string_view>>
      rows;
  for (const auto& entry : estimates) {
    const std::string_view path = entry.first;
    const std::string_view stage = stage_group_of(path);
    const std::string owner(owner_of(path));
    const Quantity& quantity = find_quantity(path);
    rows.emplace_back(std::pair(stage.size(), stage), owner.empty() ? "" : owner + '/',
                      is_stage_fact(path) ? 0 : quantity.rank,
                      split_path(path.substr(stage.size())).at(owner.empty() ? 0 : 2), &quantity,
                      path);
  }
  std::ranges::sort(rows);
  std::vector<std::string> paths;
  paths.reserve(rows.size());
  for (const auto& row : rows) paths.emplace_back(std::get<5>(row));
  return paths;
}

std::string estimate_label(const std::string& path) {
  const std::vector<std::string> parts = path_parts(path);
  if (const std::size_t stage = stage_group_of(path).size(); stage > 0)
    return fmt::format("stage {}: {}", parts[1], estimate_label(path.substr(stage)));
  const bool of_species = !owner_of(path).empty();
  const std::size_t first = of_species ? 2 : 0;
  std::string label = find_quantity(path).label;
  if (label.empty()) {
    label = parts[first];
    std::ranges::replace(label, '_', ' ');
  }
  for (std::size_t k = first + 1; k < parts.size(); ++k) label += ' ' + parts[k];
  return of_species ? parts[1] + ": " + label : label;
}

std::string estimate_heading(const std::string& path) {
  if (!stage_group_of(path).empty()) return {};
  const std::string& heading = find_quantity(path).heading;
  if (heading.empty() || owner_of(path).empty()) return heading;
  return path_parts(path)[1] + ' ' + heading;
}

std::vector<std::string> path_parts(const std::string& path) {
  const std::vector<std::string_view> stored = split_path(path);
  if (const std::size_t stage = stage_group_of(path).size(); stage > 0) {
    std::vector<std::string> parts = path_parts(path.substr(stage));
    parts.insert(parts.begin(), {std::string(stored[0]), std::string(stored[1])});
    return parts;
  }
  const std::vector<std::string_view> pattern = split_path(find_quantity(path).pattern);
  std::vector<std::string> parts(stored.begin(), stored.end());
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const bool is_owner = k == 1 && !owner_of(path).empty();
    if (is_owner || (k < pattern.size() && pattern[k] == species_part))
      parts[k] = plain_name(parts[k]);
  }
  return parts;
}

std::string notes_text(const std::vector<std::string>& notes) {
  std::vector<TextRow> rows;
  rows.reserve(notes.size());
  for (const std::string& note : notes) rows.push_back({"note: " + note});
  return rows.empty() ? "" : "\n" + aligned(rows);
}

std::string estimate_remark(const Estimate& estimate) {
  if (!estimate.withheld()) return estimate.warning();
  std::string remark = "withheld: " + estimate.reason;
  if (estimate.needed_time) {
    const double unit = std::pow(10.0, std::floor(std::log10(*estimate.needed_time)) - 1);
    const double rounded = unit * std::round(*estimate.needed_time / unit);
    remark += fmt::format(" (a time of about {:g})", rounded);
  }
  return estimate.warnings.empty() ? remark : remark + "; " + estimate.warning();
}

std::string estimate_text(const Estimate& estimate) {
  if (estimate.lower_bound) return fmt::format("withheld, over {:.3g}", *estimate.lower_bound);
  if (estimate.last) return fmt::format("withheld, last {:.3g}", *estimate.last);
  if (estimate.withheld()) return "withheld";
  const double size = std::max(std::abs(estimate.mean), estimate.error);
  if (!(estimate.error > 1e-10 * size) || !std::isfinite(size)) {
    return fmt::format("{:.6g}", estimate.mean);
  }
  const auto decade = [](double value) { return static_cast<int>(std::floor(std::log10(value))); };
  const int exponent = size < 1e-3 || size >= 1e6 ? decade(size) : 0;
  const double unit = std::pow(10.0, exponent);
  const int places = std::max(0, 1 - decade(estimate.error / unit));
  const std::string text =
      fmt::format("{:.{}f} ± {:.{}f}", estimate.mean / unit, places, estimate.error / unit, places);
  return exponent == 0 ? text : fmt::format("({})e{}", text, exponent);
}

std::string brief_text(const Summary& summary) { return text_of(summary, /*brief=*/true); }

std::string summary_text(const Summary& summary) { return text_of(summary, /*brief=*/false); }

}  // namespace rotorgas
