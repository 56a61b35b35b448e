#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "ensemble/batches.hpp"
#include "ensemble/flat_arrays.hpp"
#include "ensemble/replica_sums.hpp"
#include "run/run_policy.hpp"
#include "storage/array_file.hpp"

namespace rotorgas {

/// The replicas of one batch, as far as they have come.
struct Batch {
  /// Takes in the next finished replica, from its file.
  void add_file(const SweepPoint& point, std::size_t number, const storage::ArrayFile& run);
  /// Runs the next replica, whose `config` has its bodies, and takes it in with its `rows`. It goes
  /// to the `spare` file only if it has to make a checkpoint. If it `resumes`, it starts from
  /// there. Returns false if it is stopped.
  bool run_next(const SweepPoint& point, Config config, const std::filesystem::path& spare,
                bool resumes, const RunOptions& options, const RunPolicy& policy);

  ReplicaRange tried;
  std::vector<std::int64_t> numbers;  ///< of those that are finished
  std::vector<std::int64_t> hashes;
  std::map<std::size_t, std::string> failed;  ///< with the reason
  ReplicaSums sums;
  /// A row for each finished one, under the paths of a pack. Results may lack their last rows.
  NamedArrays rows;
};

/// A batch with its sums as a pack has them, in which form they take far less memory.
struct FlatBatch {
  static FlatBatch of(Batch batch);
  Batch unflattened() &&;
  /// About the memory that it takes.
  std::size_t bytes() const;

  Batch batch;  ///< without its sums
  FlatArrays sums;
};

/// A frame of the bodies that a config starts from, under the paths of a pack.
NamedArrays start_frame(const Config& config);
/// Where that has the box, if the replica has one of its own.
std::string own_box_path();

}  // namespace rotorgas
