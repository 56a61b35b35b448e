#pragma once

// The steps and the wording that summaries, ensembles and the page share.

#include <optional>
#include <string>
#include <vector>

#include "observe/estimate.hpp"
#include "rotorgas/analysis/summary.hpp"
#include "rotorgas/config/config.hpp"
#include "theory/energy_law.hpp"

namespace rotorgas {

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

/// Whether an estimate means nothing for its species, as the temperature of a spin that no law can
/// change.
bool is_idle(const Physics& physics, const std::string& path);
/// The heading of an estimate's column in an ensemble's table; empty if it has none.
std::string estimate_heading(const Physics& physics, const std::string& path);
/// A line for each note, after an empty one; nothing if there are none.
std::string notes_text(const std::vector<std::string>& notes);
/// Every digit of a number, or nothing for NaN.
std::string csv_number(double number);
/// `text` as one cell of a CSV file, which no spreadsheet will take for a formula.
std::string csv_cell(const std::string& text);

}  // namespace rotorgas
