#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/stored_name.hpp"
#include "report/summary.hpp"
#include "report/text_table.hpp"

namespace rotorgas {
namespace {

std::string facts_of(const Summary& summary) {
  std::string time = fmt::format("{:g}", summary.time);
  if (summary.time < summary.planned_time * (1 - 1e-9)) {
    time += fmt::format(" of {:g}: the run is unfinished", summary.planned_time);
  }
  std::vector<TextRow> rows{
      {"time", time},
      {"bodies", fmt::format("{} at packing fraction {:.4g}", summary.physics.body_count(),
                             summary.physics.packing_fraction())},
      {"impacts", fmt::format("{} between bodies, {} on walls", summary.counts.impacts,
                              summary.counts.wall_impacts)}};
  if (summary.physics.thermostat) rows.push_back({"kicks", fmt::to_string(summary.counts.kicks)});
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

std::string averages_of(const Summary& summary, bool brief, Footnotes& footnotes) {
  std::vector<TextRow> rows{
      {fmt::format("average of {} sample{}", summary.samples, summary.samples == 1 ? "" : "s"),
       "measured"}};
  for (const std::string& path : table_order(summary.estimates)) {
    const bool headline = path == "compressibility" || path.ends_with("al_temperature") ||
                          path.ends_with("_time") || path.ends_with("/diffusion");
    if ((brief && !headline) || is_idle_spin(summary.physics, path)) continue;
    const Estimate& estimate = summary.estimates.at(path);
    rows.push_back({estimate_label(summary.physics, path),
                    estimate_text(estimate) + footnotes.mark(estimate.warning)});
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
    rows.push_back({fmt::format("{}: {}", summary.physics.species[fit.species].name,
                                energy_mode_names[static_cast<std::size_t>(fit.mode)]),
                    law.all_terms == 0 ? fmt::format("Gamma({:g})", law.terms / 2)
                                       : fmt::format("Beta({:g}, {:g})", law.terms / 2,
                                                     (law.all_terms - law.terms) / 2),
                    fmt::format("{:.2g}", fit.distance), fmt::format("{:.2g}", fit.p_value),
                    estimate_text(fit.temperature) + footnotes.mark(fit.temperature.warning)});
  }
  return summary.fits.empty() ? "" : fmt::format("\n{}", aligned(rows));
}

}  // namespace

bool is_idle_spin(const Physics& physics, const std::string& path) {
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (path == species_path(physics.species[s], "rotational_temperature")) {
      return physics.spin_freedom(s) == 0;
    }
  }
  return false;
}

std::vector<std::string> table_order(const Estimates& estimates) {
  static constexpr auto order = std::to_array<std::string_view>(
      {"temperature", "compressibility", "pressure", "pressure_tensor", "wall_pressure",
       "contact_density", "heat_flow", "translational_temperature", "rotational_temperature",
       "impact_rate", "impact_rate_with", "wall_impact_rate"});
  const auto key = [](std::string_view path) {
    const std::size_t start = path.starts_with("species/") ? path.find('/', 8) + 1 : 0;
    const std::string_view quantity = path.substr(start, path.find('/', start) - start);
    const std::string_view last = path.substr(path.rfind('/') + 1);
    const bool shear = quantity == "pressure_tensor" && last.front() != last.back();
    return std::tuple(path.substr(0, start), std::ranges::find(order, quantity), quantity,
                      std::ranges::find(face_names, last), shear, path);
  };
  std::vector<std::string> paths;
  for (const auto& entry : estimates) paths.push_back(entry.first);
  std::ranges::sort(paths, [&](const auto& a, const auto& b) { return key(a) < key(b); });
  return paths;
}

std::string estimate_label(const Physics& physics, const std::string& path) {
  const std::vector<std::string> parts = path_parts(physics, path);
  const bool of_species = parts.size() > 2 && parts[0] == "species";
  const std::size_t first = of_species ? 2 : 0;
  std::string label = parts[first];
  std::ranges::replace(label, '_', ' ');
  if (label == "compressibility") label += " Z";
  if (parts.size() > first + 1) label += ' ' + parts[first + 1];
  return of_species ? parts[1] + ": " + label : label;
}

std::vector<std::string> path_parts(const Physics& physics, const std::string& path) {
  std::vector<std::string> parts(1);
  for (const char letter : path) {
    if (letter == '/') {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  for (std::size_t k = 1; k < parts.size() && parts[0] == "species"; k += 2) {
    const auto found = std::ranges::find_if(physics.species, [&](const Species& species) {
      return stored_name(species.name) == parts[k];
    });
    if (found != physics.species.end()) parts[k] = found->name;
  }
  return parts;
}

std::string estimate_text(const Estimate& estimate) {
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

std::string brief_text(const Summary& summary) {
  Footnotes footnotes;
  const std::string averages = averages_of(summary, true, footnotes);
  return facts_of(summary) + "\n" + averages + footnotes.text();
}

std::string summary_text(const Summary& summary) {
  Footnotes footnotes;
  const std::string averages = averages_of(summary, false, footnotes);
  const std::string fits = fits_of(summary, footnotes);
  return facts_of(summary) + "\n" + averages + fits + footnotes.text();
}

}  // namespace rotorgas
