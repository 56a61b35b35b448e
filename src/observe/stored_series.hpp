#pragma once

#include <string>
#include <vector>

#include "observe/estimate.hpp"

namespace rotorgas {

/// The series of a run: what it stored at each sample.
class StoredSeries {
 public:
  using Values = std::vector<double>;

  /// Leaves out the samples after the span, and all but the last if it begins after them.
  StoredSeries(const Config& config, const ArraySource& stored, const TimeSpan& span = {});

  const Config& config() const { return config_; }
  const Physics& physics() const { return config_.physics; }
  const ArraySource& stored() const { return stored_; }
  bool contains(const std::string& path) const { return stored_.contains(path); }
  const Values& times() const { return times_; }
  /// The first sample of the span.
  std::size_t first() const { return first_; }

  /// One value for each sample of "series/NAME", whose rows are `width` numbers long.
  Values column(const std::string& name, std::size_t index = 0, std::size_t width = 1) const;
  /// The same for a series at any path.
  Values column_at(const std::string& path, std::size_t index = 0, std::size_t width = 1) const;
  /// The same for one of a species' series.
  Values column(const Species& species, const std::string& name) const;
  Values row(const std::string& path, std::size_t sample, std::size_t width) const {
    return rows_of(path, sample, 1, width);
  }

 private:
  /// Some rows of a series.
  struct Piece {
    std::string path;
    std::size_t first = 0;
    Values values;
  };

  Values rows_of(const std::string& path, std::size_t first, std::size_t count,
                 std::size_t width) const;

  const Config& config_;
  const ArraySource& stored_;
  mutable Piece piece_;
  Values times_;
  std::size_t stored_samples_ = 0;
  std::size_t first_ = 0;
};

/// Whether `time` is past `start`, or short of it by round-off only.
inline bool has_reached(double time, double start) { return time >= start * (1 - 1e-12); }

/// All the numbers of a stored array, integers too.
std::vector<double> numbers_of(const Array& array);
std::vector<double> numbers_of(Array&& array);

}  // namespace rotorgas
