#pragma once

// The steps and the wording that summaries, ensembles, the page and the commands share.

#include <optional>
#include <string>
#include <vector>

#include "observe/estimate.hpp"
#include "rotorgas/analysis/summary.hpp"
#include "rotorgas/config/config.hpp"
#include "theory/energy_law.hpp"

namespace rotorgas {

/// summarize(), for a caller that has parsed the run's `config` already.
Summary summarize(const Config& config, const StoredRun& stored, const TimeSpan& span = {});

/// add_theory(), for a config with stages.
void add_stage_theory(const Config& config, Estimates& estimates);

/// The temperature of the gas's equilibrium, if it has one: the bath's, or that of its energy.
std::optional<double> equilibrium_temperature(const Config& config, const Estimates& estimates);

/// Compares every stored energy distribution that has an equilibrium law with it.
std::vector<DistributionFit> fit_distributions(const Config& config, const ArraySource& stored,
                                               const Estimates& estimates, const TimeSpan& span);

/// What the observables have to say of a run or a point, and which results cannot follow `span`.
Notes notes_for(const Config& config, const Estimates& estimates, const TimeSpan& span);

/// The numbers of the swept keys that tell curves against the key `axis` apart. A key that never
/// has two values at one value of the axis varies with it, and is not among them.
std::vector<std::size_t> free_keys(const EnsembleSummary& points, std::size_t axis);

/// One unbroken stretch of one theory along a swept key, between the points of an ensemble.
struct TheoryLine {
  std::size_t point = 0;  ///< any point of the curve that it belongs to
  std::string path;       ///< of the estimate
  std::string source;
  std::vector<double> x;
  std::vector<double> y;
};

/// The lines against the swept key of number `axis`, for `points` that have their theory. There are
/// none if that key's values are not numbers, or if there are many hundreds of points.
std::vector<TheoryLine> theory_lines(const EnsembleSummary& points, std::size_t axis);

/// The few lines that end a run.
std::string brief_text(const Summary& summary);
/// summary_json(), with the speed of one call of run(). Its impacts include those on walls.
std::string run_json(const Summary& summary, double wall_seconds, double impacts_per_second);
/// Names the runs that are missing or failed, and the targets not met; empty if there are none.
std::string absent_runs_text(const EnsembleSummary& points);

/// The points that an ensemble has stored, as summarize_ensemble() gives them.
EnsembleSummary with_theory(EnsembleSummary points);

/// A sentence for each reason for which estimates of the table are withheld or warned of.
std::vector<std::string> doubtful_results(const EnsembleSummary& points);

/// The parts of an estimate's path, with the species under their own names.
std::vector<std::string> path_parts(const std::string& path);
/// An estimate's path in words, such as "rotor: impact rate".
std::string estimate_label(const std::string& path);
/// The paths of `estimates` in the order of the table: the whole gas, its walls, each species.
std::vector<std::string> table_order(const Estimates& estimates);
/// "3.269 ± 0.012": the mean to the digits that its error supports; or "withheld".
std::string estimate_text(const Estimate& estimate);
/// Why it is withheld, with its figures; or its warnings; or nothing.
std::string estimate_remark(const Estimate& estimate);
/// Whether an estimate means nothing for its species, as the temperature of a spin that no law can
/// change.
bool is_idle(const Physics& physics, const std::string& path);
/// The heading of an estimate's column in an ensemble's table; empty if it has none.
std::string estimate_heading(const std::string& path);
/// A line for each note, after an empty one; nothing if there are none.
std::string notes_text(const std::vector<std::string>& notes);
/// Every digit of a number, or nothing for NaN.
std::string csv_number(double number);
/// `text` as one cell of a CSV file, which no spreadsheet will take for a formula.
std::string csv_cell(const std::string& text);

}  // namespace rotorgas
