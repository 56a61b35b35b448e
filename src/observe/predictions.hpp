#pragma once

#include <optional>
#include <string>

#include "observe/estimate.hpp"
#include "theory/fluid.hpp"

namespace rotorgas {

/// What an observable needs to set theory beside its estimates.
class Predictions {
 public:
  Predictions(const Config& run, Estimates& estimates, double equilibrium)
      : config(run),
        physics(run.physics),
        fluid(physics),
        temperature(equilibrium),
        estimates_(estimates) {}

  /// Does nothing unless there are both an estimate and a prediction.
  void set(const std::string& path, const Fluid::Result& prediction) const {
    const auto found = estimates_.find(path);
    if (found == estimates_.end() || !prediction) return;
    found->second.theory = prediction->value;
    found->second.theory_source = prediction->source;
  }

  void set(std::size_t species, const std::string& name, const Fluid::Result& prediction) const {
    set(species_path(physics.species[species], name), prediction);
  }

  std::optional<double> mean(const std::string& path) const {
    const auto found = estimates_.find(path);
    if (found == estimates_.end() || found->second.withheld()) return std::nullopt;
    return found->second.mean;
  }

  bool in_equilibrium() const { return temperature > 0; }

  const Config& config;
  const Physics& physics;
  Fluid fluid;
  double temperature;  ///< of the gas's equilibrium; 0 if it has none

 private:
  Estimates& estimates_;
};

}  // namespace rotorgas
