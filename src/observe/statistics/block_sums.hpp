#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "observe/archive.hpp"
#include "observe/estimate.hpp"

namespace rotorgas {

/// Sums of columns over the samples of a run, kept apart in 16 to 32 blocks of time so that
/// whatever is computed from them has an error. Neighbouring blocks merge as the run goes on, so
/// its length need not be known.
class BlockSums {
 public:
  /// The sum of a column.
  using Sums = std::function<double(std::size_t)>;

  /// Adds one sample. It may have more or fewer columns than those before.
  void add(std::span<const double> sample);
  std::int64_t samples() const { return samples_; }
  double total(std::size_t column) const;
  /// A function of the sums, with its error from leaving out each block in turn (the jackknife).
  Estimate evaluate(const std::function<double(const Sums&)>& function) const;
  /// One column's sum over another's; 0 where that is 0.
  Estimate ratio(std::size_t numerator, std::size_t denominator) const;
  void serialize(Archive& archive, const std::string& name);

 private:
  static constexpr std::size_t most_blocks = 32;

  std::int64_t block_length() const;

  std::vector<double> sums_;  ///< most_blocks for each column
  std::int64_t samples_ = 0;
};

/// Stores the means of `curve` at `path`, and their errors beside it at PATH_error.
void put_curve(NamedArrays& arrays, const std::string& path, const std::vector<Estimate>& curve,
               const std::string& description, const std::vector<std::size_t>& shape = {});

}  // namespace rotorgas
