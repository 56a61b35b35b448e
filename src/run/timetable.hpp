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

  /// The next multiple, which may lie beyond the end.
  double next() const {
    return interval > 0 ? static_cast<double>(taken) * interval
                        : std::numeric_limits<double>::infinity();
  }
  bool has_regular() const { return next() < end * (1 - end_tolerance); }
  /// Whether the last entry was at the end, which a target has only now put there.
  bool has_ended() const {
    return taken > 0 && static_cast<double>(taken - 1) * interval >= end * (1 - end_tolerance);
  }
  bool is_due(double time) const { return has_regular() && next() <= time; }
};

}  // namespace rotorgas
