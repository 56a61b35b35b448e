#pragma once

#include <filesystem>
#include <string>

#include "ensemble/plan.hpp"
#include "rotorgas/ensemble/results.hpp"
#include "storage/hdf5/file_reader.hpp"

namespace rotorgas {

/// The group of ensemble.h5 that holds a point, with a slash at its end.
std::string group_of_point(std::size_t index);
/// In that group, the mark of a point that was taken over from an earlier ensemble.h5.
inline const std::string without_runs_path = "without_runs";
/// Beside it, the target that the point was run for, since the plan may have another by now.
inline const std::string target_names_path = "target_names";
inline const std::string target_errors_path = "target_errors";

/// An ensemble.h5, open for reading.
struct StoredAverages {
  explicit StoredAverages(const std::filesystem::path& name);

  /// Only a point's config, and which of its replicas were averaged.
  PointResults outline(std::size_t index) const;
  PointResults read(std::size_t index, bool with_arrays = true) const;
  bool is_without_runs(std::size_t index) const;

  storage::FileReader file;
  EnsemblePlan plan;
};

}  // namespace rotorgas
