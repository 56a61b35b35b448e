#pragma once

#include <cstdint>
#include <limits>

namespace rotorgas {

/// Times this close to the end of a run, as a share of it, are the end.
inline constexpr double end_tolerance = 1e-9;

/// The times of frames, or of samples: 0, every multiple of an interval, and the end. The entry at
/// the end is kept apart from the regular ones, since it has no place on an extension's grid.
struct Timetable {
  double interval = 0;  ///< 0 leaves the end alone
  double end = 0;
  std::int64_t taken = 0;
  double origin = 0;  ///< of the stage's clock. `end` and next() count from there.

  /// The next multiple, which may lie beyond the end, on the run's own clock.
  double label() const {
    return interval > 0 ? static_cast<double>(taken) * interval
                        : std::numeric_limits<double>::infinity();
  }
  double next() const { return label() - origin; }
  bool has_regular() const { return label() < (origin + end) * (1 - end_tolerance); }
  /// Whether the last entry was at the end, which a target has only now put there.
  bool has_ended() const {
    return taken > 0 &&
           static_cast<double>(taken - 1) * interval >= (origin + end) * (1 - end_tolerance);
  }
  bool is_due(double time) const { return has_regular() && next() <= time; }
  /// The entry at the end of the stage before stands for a multiple there.
  void skip_origin() {
    while (label() <= origin * (1 + end_tolerance)) ++taken;
  }
};

}  // namespace rotorgas
