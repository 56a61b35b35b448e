#pragma once

// Format 1, of releases 0.1 and 0.2, has no sums by blocks of time. It averaged its samples, and
// kept the sums of its curves in the checkpoint. Both are made into blocks as the file is opened.

#include <optional>

#include "arrays/forwarded_arrays.hpp"
#include "rotorgas/model/config.hpp"
#include "storage/held_arrays.hpp"

namespace rotorgas::migrate {

/// A run's arrays as the present format has them. `stored` must outlive this.
class CurrentRun final : public ForwardedArrays {
 public:
  CurrentRun(const Config& config, const ArraySource& stored);

 private:
  const ArraySource& holding(const std::string& path) const override {
    return held_.contains(path) ? held_ : stored_;
  }

  const ArraySource& stored_;
  NamedArrays added_;
  HeldArrays held_{added_};
};

/// Whether a run or a checkpoint has the present format.
bool is_current(const ArraySource& stored);

/// Brings the `state` of a checkpoint of format 1 up to date. `run` has that run's arrays.
void upgrade_checkpoint(const Config& config, const ArraySource& run, NamedArrays& state);

}  // namespace rotorgas::migrate
