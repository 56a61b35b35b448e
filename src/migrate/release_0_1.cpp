#include <algorithm>
#include <array>
#include <cstdlib>

#include "migrate/format_1.hpp"
#include "observe/warnings.hpp"

namespace rotorgas::migrate {

std::vector<std::string> release_0_1_outputs() {
  std::vector<std::string> patterns;
  const auto add = [&](const std::string& group, std::initializer_list<const char*> names) {
    for (const char* name : names) patterns.push_back(group + '/' + name);
  };
  add("checks", {"deepest_overlap"});
  add("correlations", {"lag_time"});
  add("correlations/{species}",
      {"diffusion_fit", "displacement_by_axis", "mean_square_displacement", "orientation_p1",
       "orientation_p2", "spin", "velocity"});
  add("distributions/{species}/*", {"counts", "edges"});
  add("free_flight/{species}", {"counts", "edges"});
  add("impact_log", {"bodies", "energy_change", "face", "impulse", "kind", "time"});
  add("pair_distribution", {"centres", "centres_by_species", "edges", "ends"});
  add("profiles/*", {"edges"});
  add("profiles/*/{species}",
      {"alignment", "density", "rotational_temperature", "translational_temperature"});
  add("series",
      {"compressibility", "contact_density", "created", "deepest_overlap", "dissipated", "energy",
       "guarded_impacts", "heat", "impacts", "kicks", "pair_impacts", "pressure", "pressure_tensor",
       "supplied", "temperature", "wall_impacts", "wall_pressure"});
  add("series/{species}", {"rotational_temperature", "translational_temperature"});
  return patterns;
}

bool release_0_1_lacks(const std::string& name) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"correlation_frames", "correlation_origins", "energy_books", "impact_counts",
       "kinetic_tensor", "last_events", "overlap", "pending_events", "sample_time",
       "sampled_overlap", "samples", "start", "virial", "wall_pressure"});
  return std::ranges::count(names, name) == 0;
}

std::vector<Warning> release_0_1_warnings(const std::string& description, const std::string& path) {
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

}  // namespace rotorgas::migrate
