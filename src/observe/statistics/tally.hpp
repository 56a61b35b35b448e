#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "numerics/exact_sum.hpp"
#include "observe/archive.hpp"

namespace rotorgas {

/// Totals that the order of their terms cannot change.
struct Tally {
  std::vector<ExactSum> sums;
  std::vector<std::int64_t> counts;
  double peak = 0;  ///< the greatest of some values

  void clear();
};

/// A tally that many threads add to, each in a copy of its own.
class SharedTally {
 public:
  SharedTally(std::size_t sums, std::size_t counts);
  ~SharedTally();

  /// The calling thread's copy.
  Tally& local();
  /// Empties every copy into one, and gives that. No thread may be adding.
  Tally& gather();
  /// The values of the gathered sums, after which the tally is empty.
  std::vector<double> take_sums();
  void serialize(Archive& archive, const std::string& name);

 private:
  struct Copies;
  std::unique_ptr<Copies> copies_;
};

}  // namespace rotorgas
