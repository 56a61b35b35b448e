#pragma once

// The sums of a point's replicas. They are read twice: to be added up, and for their spread about
// what that gives.

#include <filesystem>
#include <functional>
#include <vector>

#include "observe/measurement.hpp"
#include "rotorgas/ensemble/sweep.hpp"
#include "storage/file_store.hpp"

namespace rotorgas {

/// Calls `read` for each number below `count`, in parallel, and what it returns in order of number.
void read_in_order(std::size_t count,
                   const std::function<std::function<void()>(std::size_t)>& read);

class ReplicaBlocks {
 public:
  using Maker = std::function<Blocks(const ArraySource&)>;

  /// The first three must outlive this. `make` gives a replica other blocks than it stored.
  ReplicaBlocks(const std::filesystem::path& folder, const SweepPoint& point,
                const storage::FileStore& files, Maker make = {});

  /// Takes the blocks of the next finished replica.
  void add(std::size_t number, Blocks blocks);
  /// All that were added, or else the first alone. This must outlive the result.
  Runs runs(bool only_first) const;

 private:
  Blocks read(std::size_t number) const;

  const std::filesystem::path& folder_;
  const SweepPoint& point_;
  const storage::FileStore& files_;
  Maker make_;
  std::vector<std::size_t> numbers_;
  Blocks pooled_;
  std::vector<Blocks> kept_;  ///< the first few, as many as fit in a bounded memory
  std::size_t kept_sums_ = 0;
};

}  // namespace rotorgas
