#include "observe/stored_series.hpp"

#include <algorithm>

#include "model/stored_name.hpp"
#include "observe/blocking.hpp"
#include "observe/setting.hpp"

namespace rotorgas {

std::vector<double> numbers_of(const Array& array) {
  if (const auto* whole = std::get_if<std::vector<std::int64_t>>(&array.values)) {
    return {whole->begin(), whole->end()};
  }
  return array.as<double>();
}

Estimate scaled(Estimate estimate, double factor) {
  estimate.mean *= factor;
  estimate.error *= factor;
  return estimate;
}

StoredSeries::StoredSeries(const Config& config, const ArraySource& stored)
    : config_(config), stored_(stored), times_(numbers_of(stored.read("series/time"))) {
  if (times_.empty()) throw InputError("the run has stored no sample");
  while (first_ < times_.size() && !is_averaged(times_[first_], config.equilibration)) ++first_;
  equilibrated_ = first_ < times_.size();
  // With no interval after equilibration, the last one is the best there is.
  if (first_ + 1 >= times_.size()) first_ = times_.size() - 1;
}

StoredSeries::Values StoredSeries::column(const std::string& name, std::size_t index,
                                          std::size_t width) const {
  // A wide series is read in pieces, and a piece is kept for the next column.
  const std::size_t rows_at_once = std::max<std::size_t>(1, (std::size_t{1} << 20U) / width);
  Values values(times_.size());
  for (std::size_t first = 0; first < values.size(); first += rows_at_once) {
    const std::size_t rows = std::min(rows_at_once, values.size() - first);
    if (piece_.name != name || piece_.first != first) {
      const std::string path = "series/" + name;
      const bool whole = rows == values.size();
      piece_ = {name, first,
                numbers_of(whole ? stored_.read(path) : stored_.read_rows(path, first, rows))};
    }
    if (piece_.values.size() != rows * width) {
      throw InputError("the stored series " + name + " has the wrong size");
    }
    for (std::size_t k = 0; k < rows; ++k) values[first + k] = piece_.values[k * width + index];
  }
  return values;
}

StoredSeries::Values StoredSeries::column(const Species& species, const std::string& name) const {
  return column(stored_name(species.name) + "/" + name);
}

Estimate StoredSeries::checked(Estimate estimate) const {
  if (!equilibrated_) estimate.warning = "the run has not reached the end of equilibration";
  return estimate;
}

Estimate StoredSeries::at_samples(const Values& values) const {
  return checked(blocked_mean(std::span(values).subspan(first_)));
}

Estimate StoredSeries::interval_ratio(const Values& amounts, const Values& weights) const {
  const std::size_t first = std::min(first_ + 1, times_.size() - 1);
  return checked(
      blocked_ratio(std::span(amounts).subspan(first), std::span(weights).subspan(first)));
}

Estimate StoredSeries::over_intervals(const Values& values, const Values& divisors) const {
  Values amounts(times_.size());
  Values weights(times_.size());
  for (std::size_t k = 0; k < times_.size(); ++k) {
    const double interval = k == 0 ? 1 : times_[k] - times_[k - 1];
    amounts[k] = values[k] * interval;
    weights[k] = (divisors.empty() ? 1 : divisors[k]) * interval;
  }
  return interval_ratio(amounts, weights);
}

Estimate StoredSeries::rate(const Values& totals) const {
  Values amounts(times_.size());
  Values weights(times_.size());
  for (std::size_t k = 1; k < times_.size(); ++k) {
    amounts[k] = totals[k] - totals[k - 1];
    weights[k] = times_[k] - times_[k - 1];
  }
  return interval_ratio(amounts, weights);
}

}  // namespace rotorgas
