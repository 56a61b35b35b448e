#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "run/ensemble_results.hpp"

namespace rotorgas {

/// All that `analyze` says of an ensemble: its points, with theory and without their arrays.
using EnsembleSummary = std::vector<PointResults>;

/// For an ensemble's folder, or its ensemble.h5.
EnsembleSummary summarize_ensemble(const std::filesystem::path& ensemble);

/// A table of the main estimates, one row for each point, and then absent_runs_text().
std::string ensemble_text(const EnsembleSummary& points);
std::string ensemble_json(const EnsembleSummary& points);
/// One row for each point, with every estimate.
std::string ensemble_csv(const EnsembleSummary& points);
/// Names the runs that are missing or failed; empty if there are none.
std::string absent_runs_text(const EnsembleSummary& points);

}  // namespace rotorgas
