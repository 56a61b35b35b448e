#pragma once

#include <string>
#include <vector>

#include "observe/estimate.hpp"

namespace rotorgas {

/// The series of a run, and their averages over the part after equilibration.
class StoredSeries {
 public:
  using Values = std::vector<double>;

  /// Some rows of a table of running totals, from the first sample that averages use to the last.
  struct Totals {
    Values times;
    Values rows;

    Values column(std::size_t index) const;
  };

  /// Throws InputError if a given `span` holds under two samples. Those after it are left out.
  StoredSeries(const Config& config, const ArraySource& stored, const TimeSpan& span = {});

  const Config& config() const { return config_; }
  const Physics& physics() const { return config_.physics; }
  /// For arrays that are no series. An estimator that asks for it cannot follow a TimeSpan.
  const ArraySource& stored() const {
    ++uses_of_stored_;
    return stored_;
  }
  std::size_t uses_of_stored() const { return uses_of_stored_; }
  bool contains(const std::string& path) const { return stored_.contains(path); }
  const Values& times() const { return times_; }
  /// The first sample that averages use.
  std::size_t first_averaged() const { return first_; }
  /// The events of each body in the averaged span.
  double flights() const { return flights_; }

  /// One value for each sample of "series/NAME", whose rows are `width` numbers long.
  Values column(const std::string& name, std::size_t index = 0, std::size_t width = 1) const;
  /// The same for a series at any path.
  Values column_at(const std::string& path, std::size_t index = 0, std::size_t width = 1) const;
  /// The same for one of a species' series.
  Values column(const Species& species, const std::string& name) const;
  /// Reads a table once for all its columns. Of a large one it keeps evenly spaced rows, which
  /// changes no rate.
  Totals totals_at(const std::string& path, std::size_t width) const;

  /// The average of values taken at the samples.
  Estimate at_samples(const Values& values) const;
  /// The average of values that each cover the interval before their sample, over the average of
  /// `divisors`, if there are any.
  Estimate over_intervals(const Values& values, const Values& divisors = {}) const;
  /// The rate at which a running total grows.
  Estimate rate(const Values& totals) const;
  /// The same for a column of Totals.
  Estimate rate(const Values& totals, const Values& times) const;
  /// The growth of one running total over that of another.
  Estimate ratio_of_growth(const Values& totals, const Values& others) const;

 private:
  /// Some rows of a series.
  struct Piece {
    std::string path;
    std::size_t first = 0;
    Values values;
  };

  Values rows_of(const std::string& path, std::size_t first, std::size_t count,
                 std::size_t width) const;
  Estimate checked(Estimate estimate) const;
  Estimate interval_ratio(const Values& amounts, const Values& weights) const;

  const Config& config_;
  const ArraySource& stored_;
  mutable Piece piece_;
  mutable std::size_t uses_of_stored_ = 0;
  Values times_;
  std::size_t stored_samples_ = 0;
  std::size_t first_ = 0;
  double flights_ = 0;
  bool equilibrated_ = true;
};

/// All the numbers of a stored array, integers too.
std::vector<double> numbers_of(const Array& array);

/// `estimate` in other units.
Estimate scaled(Estimate estimate, double factor);

}  // namespace rotorgas
