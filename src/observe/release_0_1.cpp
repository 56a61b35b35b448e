#include "observe/release_0_1.hpp"

#include <algorithm>
#include <cstdlib>

#include "observe/warnings.hpp"

namespace rotorgas::release_0_1 {

std::span<const std::string_view> outputs() {
  static constexpr auto patterns =
      std::to_array<std::string_view>({"checks/deepest_overlap",
                                       "correlations/lag_time",
                                       "correlations/{species}/diffusion_fit",
                                       "correlations/{species}/displacement_by_axis",
                                       "correlations/{species}/mean_square_displacement",
                                       "correlations/{species}/orientation_p1",
                                       "correlations/{species}/orientation_p2",
                                       "correlations/{species}/spin",
                                       "correlations/{species}/velocity",
                                       "distributions/{species}/*/counts",
                                       "distributions/{species}/*/edges",
                                       "free_flight/{species}/counts",
                                       "free_flight/{species}/edges",
                                       "impact_log/bodies",
                                       "impact_log/energy_change",
                                       "impact_log/face",
                                       "impact_log/impulse",
                                       "impact_log/kind",
                                       "impact_log/time",
                                       "pair_distribution/centres",
                                       "pair_distribution/centres_by_species",
                                       "pair_distribution/edges",
                                       "pair_distribution/ends",
                                       "profiles/*/edges",
                                       "profiles/*/{species}/alignment",
                                       "profiles/*/{species}/density",
                                       "profiles/*/{species}/rotational_temperature",
                                       "profiles/*/{species}/translational_temperature",
                                       "series/compressibility",
                                       "series/contact_density",
                                       "series/created",
                                       "series/deepest_overlap",
                                       "series/dissipated",
                                       "series/energy",
                                       "series/guarded_impacts",
                                       "series/heat",
                                       "series/impacts",
                                       "series/kicks",
                                       "series/pair_impacts",
                                       "series/pressure",
                                       "series/pressure_tensor",
                                       "series/supplied",
                                       "series/temperature",
                                       "series/wall_impacts",
                                       "series/wall_pressure",
                                       "series/{species}/rotational_temperature",
                                       "series/{species}/translational_temperature"});
  return patterns;
}

bool has_state(std::string_view name) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"correlation_frames", "correlation_origins", "energy_books", "impact_counts",
       "kinetic_tensor", "last_events", "overlap", "pending_events", "sample_time",
       "sampled_overlap", "samples", "start", "virial", "wall_pressure"});
  return std::ranges::count(names, name) > 0;
}

std::vector<Warning> warnings_in(const std::string& description, const std::string& path) {
  const std::string opening = "The mean of " + path + ", and its standard error. Warning: ";
  std::vector<Warning> warnings;
  if (!description.starts_with(opening)) return warnings;
  constexpr std::string_view partial = "from only ";
  for (std::size_t start = opening.size(); start < description.size();) {
    std::string text = description.substr(start, description.find("; ", start) - start);
    start += text.size() + 2;
    Warning& warning = warnings.emplace_back(Warning{"other", text});
    if (text.starts_with(partial)) {
      warning.kind = missing_replicas_kind;
      warning.replicas = std::strtoll(&text[partial.size()], nullptr, 10);
    } else if (text == "still drifting after equilibration") {
      warning = {std::string(drift_warning.name), text, true};
    } else if (text == "one replica gives no spread, so this is its own error") {
      warning = one_replica_warning();
      warning.replicas = 1;
    }
  }
  return warnings;
}

}  // namespace rotorgas::release_0_1
