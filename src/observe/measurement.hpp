#pragma once

// From the sums of a run, or of its replicas, to estimates and curves.

#include <functional>

#include "observe/blocks/blocks.hpp"
#include "observe/estimate.hpp"

namespace rotorgas {

/// The stored times at which the averages begin and end.
inline constexpr const char* span_path = "blocks/span";

struct Measurement {
  Estimates estimates;
  NamedArrays curves;  ///< with their errors, and the span
  double start = 0;    ///< of the span
  double end = 0;
};

/// The runs that a measurement is of.
struct Runs {
  /// Is shown the blocks of so many runs together.
  using Visitor = std::function<void(const Blocks&, double count)>;

  Blocks pooled;
  double count = 1;
  /// Those that `for_each` shows are worth as much as this many of one size.
  double batches = 1;
  /// Shows each batch of runs, in order. It is called only if there are several.
  std::function<void(const Visitor&)> for_each;
  /// The series of the run, or the means of the replicas', if they are at hand.
  const ArraySource* series = nullptr;
  /// The same runs, with the blocks that their samples give for a span. It may be empty.
  std::function<Runs(const TimeSpan&)> sampled;
  bool wants_curves = true;
};

/// One run, from its `blocks` and its other arrays. The config and those must outlive the result.
Runs runs_of_one(const Config& config, Blocks blocks, const ArraySource& stored);

/// Over the config's span, or over one that the user has chosen. Throws InputError if that holds
/// nothing.
Measurement measure(const Config& config, const Runs& runs, const TimeSpan& span = {});

/// The same for one run, finished or not, from its `blocks` and its other arrays.
Measurement measure(const Config& config, Blocks blocks, const ArraySource& stored,
                    const TimeSpan& span = {});

/// All that a finished run or a point stores of a measurement.
NamedArrays measured_arrays(const Measurement& measurement);

}  // namespace rotorgas
