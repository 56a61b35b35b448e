#include "observe/stored_series.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/stored_name.hpp"
#include "observe/run_context.hpp"
#include "observe/statistics/blocking.hpp"

namespace rotorgas {
namespace {

/// Each value less the one before; 0 for the first.
std::vector<double> steps_of(const std::vector<double>& totals) {
  std::vector<double> steps(totals.size());
  for (std::size_t k = 1; k < steps.size(); ++k) steps[k] = totals[k] - totals[k - 1];
  return steps;
}

}  // namespace

std::vector<double> numbers_of(const Array& array) {
  if (const auto* whole = std::get_if<std::vector<std::int64_t>>(&array.values)) {
    return {whole->begin(), whole->end()};
  }
  return array.as<double>();
}

Estimate scaled(Estimate estimate, double factor) {
  estimate.mean *= factor;
  estimate.error *= std::abs(factor);
  for (double& shift : estimate.shifts) shift *= factor;
  return estimate;
}

StoredSeries::StoredSeries(const Config& config, const ArraySource& stored, const TimeSpan& span)
    : config_(config), stored_(stored), times_(numbers_of(stored.read("series/time"))) {
  if (times_.empty()) throw InputError("the run has stored no sample");
  stored_samples_ = times_.size();
  const double end = times_.back();
  const double from = span.from.value_or(config.equilibration);
  while (span.until && !times_.empty() && !is_averaged(*span.until, times_.back())) {
    times_.pop_back();
  }
  while (first_ < times_.size() && !is_averaged(times_[first_], from)) ++first_;
  if (span.given() && first_ + 2 > times_.size()) {
    throw InputError(
        fmt::format("the span from {:g}{} to {:g} holds under two samples: the run has one every "
                    "{:g} up to time {:g}",
                    from, span.from ? "" : " (run.equilibration)", span.until.value_or(end),
                    config.sample_interval, end));
  }
  equilibrated_ = first_ < times_.size();
  // With no interval after equilibration, the last one is the best there is.
  if (first_ + 1 >= times_.size()) first_ = times_.size() - 1;
  for (const auto& [path, bodies] :
       {std::pair{"series/impacts", 2}, {"series/wall_impacts", 1}, {"series/kicks", 1}}) {
    if (!stored.contains(path)) continue;
    const Values events = column_at(path);
    flights_ += bodies * (events.back() - events[first_]) /
                static_cast<double>(std::max<std::size_t>(1, config.physics.body_count()));
  }
}

StoredSeries::Values StoredSeries::column(const std::string& name, std::size_t index,
                                          std::size_t width) const {
  return column_at("series/" + name, index, width);
}

StoredSeries::Values StoredSeries::rows_of(const std::string& path, std::size_t first,
                                           std::size_t count, std::size_t width) const {
  Values values = numbers_of(count == stored_samples_ ? stored_.read(path)
                                                      : stored_.read_rows(path, first, count));
  if (values.size() != count * width) {
    throw InputError("the stored array " + path + " has the wrong size");
  }
  return values;
}

StoredSeries::Totals StoredSeries::totals_at(const std::string& path, std::size_t width) const {
  const std::size_t first =
      std::min(first_, times_.size() - std::min<std::size_t>(2, times_.size()));
  const std::size_t intervals = times_.size() - 1 - first;
  const std::size_t kept =
      std::min(intervals, std::max<std::size_t>(64, (std::size_t{1} << 21U) / width));
  const std::size_t rows_at_once = std::max<std::size_t>(1, (std::size_t{1} << 16U) / width);
  Totals totals;
  totals.rows.reserve((kept + 1) * width);
  Piece piece;
  for (std::size_t k = 0; k <= kept; ++k) {
    const std::size_t row = first + (k == 0 ? 0 : intervals * k / kept);
    if (row >= piece.first + piece.values.size() / width) {
      piece = {{}, row, rows_of(path, row, std::min(rows_at_once, times_.size() - row), width)};
    }
    const double* values = &piece.values[(row - piece.first) * width];
    totals.rows.insert(totals.rows.end(), values, values + width);
    totals.times.push_back(times_[row]);
  }
  return totals;
}

StoredSeries::Values StoredSeries::Totals::column(std::size_t index) const {
  const std::size_t width = rows.size() / times.size();
  Values values(times.size());
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = rows[k * width + index];
  return values;
}

StoredSeries::Values StoredSeries::column_at(const std::string& path, std::size_t index,
                                             std::size_t width) const {
  // A wide series is read in pieces, and a piece is kept for the next column.
  const std::size_t rows_at_once = std::max<std::size_t>(1, (std::size_t{1} << 20U) / width);
  Values values(times_.size());
  for (std::size_t first = 0; first < values.size(); first += rows_at_once) {
    const std::size_t rows = std::min(rows_at_once, values.size() - first);
    if (piece_.path != path || piece_.first != first) {
      piece_ = {path, first, rows_of(path, first, rows, width)};
    }
    if (piece_.values.size() != rows * width) {
      throw InputError("the stored array " + path + " has the wrong size");
    }
    for (std::size_t k = 0; k < rows; ++k) values[first + k] = piece_.values[k * width + index];
  }
  return values;
}

StoredSeries::Values StoredSeries::column(const Species& species, const std::string& name) const {
  return column(stored_name(species.name) + "/" + name);
}

Estimate StoredSeries::checked(Estimate estimate) const {
  if (!equilibrated_) estimate.warnings = {unequilibrated_warning()};
  return estimate;
}

Estimate StoredSeries::at_samples(const Values& values) const {
  return checked(blocked_mean(std::span(values).subspan(first_), flights_));
}

Estimate StoredSeries::interval_ratio(const Values& amounts, const Values& weights) const {
  const std::size_t first = std::min(first_ + 1, times_.size() - 1);
  return checked(blocked_ratio(std::span(amounts).subspan(first), std::span(weights).subspan(first),
                               flights_));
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

Estimate StoredSeries::rate(const Values& totals) const { return ratio_of_growth(totals, times_); }

Estimate StoredSeries::rate(const Values& totals, const Values& times) const {
  const Values amounts = steps_of(totals);
  const Values weights = steps_of(times);
  return checked(
      blocked_ratio(std::span(amounts).subspan(1), std::span(weights).subspan(1), flights_));
}

Estimate StoredSeries::ratio_of_growth(const Values& totals, const Values& others) const {
  return interval_ratio(steps_of(totals), steps_of(others));
}

}  // namespace rotorgas
