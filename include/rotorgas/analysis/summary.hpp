#pragma once

// The results of a run or an ensemble beside theory: as values, and as text, JSON and CSV.
// docs/analysis.md describes each.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "rotorgas/engine/engine.hpp"
#include "rotorgas/ensemble/results.hpp"
#include "rotorgas/observe/estimate.hpp"
#include "rotorgas/observe/stage_part.hpp"
#include "rotorgas/storage/stored_run.hpp"
#include "rotorgas/theory/energy_law.hpp"

namespace rotorgas {

/// How well one species' energies, pooled over the span, follow their equilibrium law.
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
  Physics physics;           ///< with the size that its box had in the end
  double time = 0;           ///< of the last sample
  double planned_time = 0;   ///< while the run is unfinished, `run.time` or `run.max_time`
  double equilibration = 0;  ///< the time that the averages leave out
  std::size_t samples = 0;   ///< stored within the span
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
  Notes notes;
  std::optional<double> until;        ///< the end of the averages, if one was chosen
  std::vector<TargetResult> targets;  ///< of `run.target`
  /// If there are any, `physics`, `estimates` and `fits` are those of the last. `estimates` also
  /// has those of each, under "stages/K/".
  std::vector<StagePart> stages;
};

/// For a run, finished or not. A `span` takes the place of the config's, and gives an InputError if
/// it holds nothing.
Summary summarize(const StoredRun& run, const TimeSpan& span = {});

/// The whole table.
std::string summary_text(const Summary& summary);
std::string summary_json(const Summary& summary);
/// One row for each quantity: its name, mean, error, theory and warning, and the theory's name.
std::string summary_csv(const Summary& summary);

/// A sentence for each part of the run's target that is not met.
std::vector<std::string> unmet_targets(const Summary& summary);

/// The curves of a run, or of each point of an ensemble, over any span: g(r), S(k), profiles,
/// correlations and those of transport, each by its path in a file.
std::string curves_json(const std::filesystem::path& source, const TimeSpan& span = {});

/// All that `analyze` says of an ensemble: its points, with theory and without their arrays.
using EnsembleSummary = std::vector<PointResults>;

/// For an ensemble's folder, or its ensemble.h5.
EnsembleSummary summarize_ensemble(const std::filesystem::path& ensemble,
                                   const TimeSpan& span = {});
/// Several runs and ensembles as one table. Each row's parameters are its "file", the swept keys,
/// and those in which the runs' configs differ. A run is a point of one replica.
EnsembleSummary summarize_files(const std::vector<std::filesystem::path>& files,
                                const TimeSpan& span = {});

/// The points with a swept `key` as their axis: it comes first, and rises within each combination
/// of the other keys. Throws InputError if it is not swept.
EnsembleSummary sorted_by(EnsembleSummary points, const std::string& key);

/// A table of the main estimates, one row for each point, and then the runs that are absent.
std::string ensemble_text(const EnsembleSummary& points);
std::string ensemble_json(const EnsembleSummary& points);
/// One row for each point, with every estimate.
std::string ensemble_csv(const EnsembleSummary& points);

/// Sets the theory beside each estimate that it covers. `estimates` may be an ensemble's means.
void add_theory(const Config& config, Estimates& estimates);

}  // namespace rotorgas
