#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/limits.hpp"
#include "rotorgas/ensemble/ensemble.hpp"
#include "rotorgas/ensemble/results.hpp"
#include "storage/ensemble_paths.hpp"

namespace rotorgas {

/// What an ensemble's folder is to hold, as its ensemble.json records. A run's file counts only if
/// its config is the plan's.
struct EnsemblePlan {
  std::size_t replicas = 0;
  std::vector<SweepPoint> points;
  std::vector<SweepPoint> retired;  ///< no longer swept; their runs stay, in case they return
  std::vector<std::string>
      replaced;  ///< the ids of points whose runs go once the new ones are whole
  Target target;
  /// Of each point's replicas, so many are run files, and the rest are packed.
  std::size_t run_files = limits::ensemble_runs;
  /// The user has asked for a replacement, which later commands carry on without being asked.
  bool replaces_runs = false;      ///< those of another config, until all new ones are whole
  bool replaces_averages = false;  ///< until the next merge
};

/// The plan of a new folder.
EnsemblePlan plan_of(const Sweep& sweep);

std::string plan_text(const EnsemblePlan& plan);
/// `origin` names the text in messages.
EnsemblePlan parse_plan(const std::string& text, const std::filesystem::path& origin);
EnsemblePlan read_plan(const std::filesystem::path& folder);
/// Whether a text has the form of a point's id.
bool is_id(const std::string& text);
/// Whether the runs were cleared away, and ensemble.h5 is all that is left of them.
bool has_only_averages(const std::filesystem::path& folder);

/// Records `sweep` as the plan of `folder`, as run_ensemble() describes, and returns that plan.
EnsemblePlan update_plan(const Sweep& sweep, const std::filesystem::path& folder, bool replace);

/// A point as the folder's plan now has it, after raising the length of its runs to `time`.
SweepPoint lengthen_runs(const std::filesystem::path& folder, const std::string& id, double time);

/// "box.packing_fraction = 0.1, seed = 2"; empty without a sweep.
std::string parameters_text(const std::vector<Parameter>& parameters);
/// " at " and that text; empty without a sweep.
inline std::string at_point(const PointResults& point) {
  return point.parameters.empty() ? "" : " at " + parameters_text(point.parameters);
}

}  // namespace rotorgas
