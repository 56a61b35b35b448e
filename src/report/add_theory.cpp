#include "model/stored_name.hpp"
#include "report/summary.hpp"
#include "theory/fluid.hpp"

namespace rotorgas {
namespace {

/// Sets predictions beside those estimates that exist.
class Annotator {
 public:
  explicit Annotator(Estimates& estimates) : estimates_(estimates) {}

  void operator()(const std::string& path, const Fluid::Result& prediction) const {
    const auto found = estimates_.find(path);
    if (found == estimates_.end() || !prediction) return;
    found->second.theory = prediction->value;
    found->second.theory_source = prediction->source;
  }

  std::optional<double> mean(const std::string& path) const {
    const auto found = estimates_.find(path);
    return found == estimates_.end() ? std::nullopt : std::optional(found->second.mean);
  }

 private:
  Estimates& estimates_;
};

void annotate_pressures(const Physics& physics, const Fluid& fluid, double temperature,
                        const Annotator& set) {
  if (const auto z = fluid.compressibility()) {
    const double ideal =
        static_cast<double>(physics.body_count()) * temperature / physics.box.volume();
    set("compressibility", z);
    for (const char* path :
         {"pressure", "pressure_tensor/xx", "pressure_tensor/yy", "pressure_tensor/zz"}) {
      set(path, Prediction{z->value * ideal, z->source});
    }
  }
  for (const char* path : {"pressure_tensor/xy", "pressure_tensor/xz", "pressure_tensor/yz"}) {
    if (physics.packing_fraction() < 0.49) set(path, Prediction{0, "no shear at rest"});
  }
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    const std::string name(face_names[face]);
    const auto pressure = set.mean("wall_pressure/" + name);
    if (!pressure) continue;
    set("wall_pressure/" + name, fluid.wall_pressure(face, temperature));
    set("contact_density/" + name, Prediction{*pressure / temperature, "contact theorem"});
    set("heat_flow/" + name, Prediction{0, "equilibrium"});
  }
  set("heat_flow/thermostat", Prediction{0, "equilibrium"});
}

void annotate_species(const Physics& physics, const Fluid& fluid, std::size_t s, double temperature,
                      const Annotator& set) {
  const auto path = [&](const std::string& name) { return species_path(physics.species[s], name); };
  const Prediction shared{temperature, physics.hottest_bath() ? "heat bath" : "equipartition"};
  set(path("translational_temperature"), shared);
  if (physics.spin_freedom(s) > 0) set(path("rotational_temperature"), shared);

  Fluid::Result all;
  for (std::size_t other = 0; other < physics.species.size(); ++other) {
    if (physics.species[other].count == 0) continue;
    const auto rate = fluid.impact_rate(s, other, temperature);
    set(path("impact_rate_with/" + stored_name(physics.species[other].name)), rate);
    if (rate) all = Prediction{rate->value + (all ? all->value : 0), rate->source};
  }
  set(path("impact_rate"), all);
  set(path("wall_impact_rate"), fluid.wall_impact_rate(s, temperature));
  set(path("diffusion"), fluid.diffusion(temperature));
  set(path("rotational_relaxation_time"), fluid.relaxation_time(temperature));
}

}  // namespace

void add_theory(const Config& config, Estimates& estimates) {
  const Physics& physics = config.physics;
  const Fluid fluid(physics);
  const Annotator set(estimates);
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (physics.species[s].count == 0) continue;
    set(species_path(physics.species[s], "temperature_ratio"), fluid.cooling_ratio());
    if (config.initial.thermal() && config.initial.temperature.at(s) > 0) {
      set("cooling_time", fluid.cooling_time(config.initial.temperature[s]));
    }
  }

  const double temperature = equilibrium_temperature(physics, estimates).value_or(0);
  if (!(temperature > 0)) return;
  if (physics.hottest_bath()) set("temperature", Prediction{temperature, "heat bath"});
  annotate_pressures(physics, fluid, temperature, set);
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (physics.species[s].count > 0) annotate_species(physics, fluid, s, temperature, set);
  }
}

std::optional<double> equilibrium_temperature(const Physics& physics, const Estimates& estimates) {
  const auto measured = estimates.find("temperature");
  if (!has_equilibrium(physics) || measured == estimates.end()) return std::nullopt;
  return physics.hottest_bath().value_or(measured->second.mean);
}

}  // namespace rotorgas
