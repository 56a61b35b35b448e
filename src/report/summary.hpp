#pragma once

#include <optional>
#include <string>
#include <vector>

#include "observe/estimate.hpp"
#include "rotorgas/engine/engine.hpp"
#include "theory/energy_law.hpp"

namespace rotorgas {

/// How well one species' energies, pooled after equilibration, follow their equilibrium law.
struct DistributionFit {
  std::size_t species = 0;
  EnergyMode mode = EnergyMode::translational;
  EnergyLaw law;                   ///< at the temperature of the whole gas
  double distance = 0;             ///< Kolmogorov-Smirnov: the widest gap between the two CDFs
  double independent_samples = 0;  ///< what the pooled, correlated energies are worth
  double p_value = 1;
  Estimate temperature;  ///< at which the law fits best
};

/// All that `analyze` says of one run.
struct Summary {
  Physics physics;
  double time = 0;          ///< of the last sample
  double planned_time = 0;  ///< more than `time` while the run is unfinished
  double equilibration = 0;
  std::size_t samples = 0;  ///< that the averages use
  EventCounts counts;
  std::string state_hash;
  double energy_drift = 0;
  double deepest_overlap = 0;
  double dissipated = 0;
  double supplied = 0;
  double created = 0;        ///< the part of `supplied` that the sticky law made
  double guarded_share = 0;  ///< of all impacts, walls included
  Estimates estimates;       ///< with theory
  std::vector<DistributionFit> fits;
};

/// The temperature of the gas's equilibrium, if it has one: the bath's, or that of its energy.
std::optional<double> equilibrium_temperature(const Physics& physics, const Estimates& estimates);

/// Sets the theory beside each estimate that it covers. `estimates` may be an ensemble's means.
void add_theory(const Config& config, Estimates& estimates);

/// Compares every stored energy distribution that has an equilibrium law with it.
std::vector<DistributionFit> fit_distributions(const Config& config, const ArraySource& stored,
                                               const Estimates& estimates);

Summary summarize(const Config& config, const ArraySource& stored, std::string state_hash);

/// The few lines that end a run.
std::string brief_text(const Summary& summary);
/// The whole table.
std::string summary_text(const Summary& summary);
std::string summary_json(const Summary& summary);
/// One row for each quantity: its name, mean, error, theory and warning.
std::string summary_csv(const Summary& summary);

/// The parts of an estimate's path, with the species under their own names.
std::vector<std::string> path_parts(const Physics& physics, const std::string& path);
/// An estimate's path in words, such as "rotor: impact rate".
std::string estimate_label(const Physics& physics, const std::string& path);
/// The paths of `estimates` in the order of the table: the whole gas, its walls, each species.
std::vector<std::string> table_order(const Estimates& estimates);
/// Whether this is the rotational temperature of a species whose spin no law can change.
bool is_idle_spin(const Physics& physics, const std::string& path);
/// "3.269 ± 0.012": the mean to the digits that its error supports.
std::string estimate_text(const Estimate& estimate);
/// `text` as one cell of a CSV file, which no spreadsheet will take for a formula.
std::string csv_cell(const std::string& text);

}  // namespace rotorgas
