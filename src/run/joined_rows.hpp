#pragma once

#include <cstdint>

#include "model/stages.hpp"
#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

/// Puts the rows of a stage into its group, and makes those of the whole run from them, as each
/// Output's `join` says. Between two stages the whole run has the last sample of the earlier one.
class JoinedRows {
 public:
  /// For a run whose box has this `packing` at first.
  explicit JoinedRows(double packing) : first_packing_(packing) {}

  /// The rows to store for those of the stage that began at `start`. If they are a sample, it has
  /// the time `label` on the one clock.
  NamedArrays join(NamedArrays rows, const StageStart& start, double label);
  /// Takes note of the `totals` with which a stage ended.
  void end_stage(const NamedArrays& totals);
  /// The time of the last sample, on the stage's own clock.
  double last_sample() const { return last_sample_; }

  void save(NamedArrays& saved) const;
  /// Takes its arrays out of `saved`.
  void restore(NamedArrays& saved);

 private:
  /// Sets what the running totals start from, given the `first` sample of a stage.
  void choose_bases(const NamedArrays& first);
  void add_sample(NamedArrays own, double label, NamedArrays& joined);
  /// What stands in an array of the whole run while its stage has no such one.
  Array filler(const std::string& path, Array like) const;

  double first_packing_;
  NamedArrays last_;   ///< the last row of each array of the whole run
  NamedArrays bases_;  ///< what the running totals were as the stage began
  std::int64_t count_ = 0;
  double last_sample_ = -1;
};

}  // namespace rotorgas
