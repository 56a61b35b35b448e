#pragma once

#include <string>
#include <vector>

#include "observe/estimate.hpp"

namespace rotorgas {

/// The series of a run, and their averages over the part after equilibration.
class StoredSeries {
 public:
  using Values = std::vector<double>;

  StoredSeries(const Config& config, const ArraySource& stored);

  const Config& config() const { return config_; }
  const Physics& physics() const { return config_.physics; }
  const ArraySource& stored() const { return stored_; }
  const Values& times() const { return times_; }
  /// The first sample that averages use.
  std::size_t first_averaged() const { return first_; }

  /// One value for each sample of "series/NAME", whose rows are `width` numbers long.
  Values column(const std::string& name, std::size_t index = 0, std::size_t width = 1) const;
  /// The same for one of a species' series.
  Values column(const Species& species, const std::string& name) const;

  /// The average of values taken at the samples.
  Estimate at_samples(const Values& values) const;
  /// The average of values that each cover the interval before their sample, over the average of
  /// `divisors`, if there are any.
  Estimate over_intervals(const Values& values, const Values& divisors = {}) const;
  /// The rate at which a running total grows.
  Estimate rate(const Values& totals) const;

 private:
  /// Some rows of a series.
  struct Piece {
    std::string name;
    std::size_t first = 0;
    Values values;
  };

  Estimate checked(Estimate estimate) const;
  Estimate interval_ratio(const Values& amounts, const Values& weights) const;

  const Config& config_;
  const ArraySource& stored_;
  mutable Piece piece_;
  Values times_;
  std::size_t first_ = 0;
  bool equilibrated_ = true;
};

/// All the numbers of a stored array, integers too.
std::vector<double> numbers_of(const Array& array);

/// `estimate` in other units.
Estimate scaled(Estimate estimate, double factor);

}  // namespace rotorgas
