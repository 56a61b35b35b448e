#include "observe/stored_series.hpp"

#include <algorithm>

#include "arrays/stored_name.hpp"

namespace rotorgas {

std::vector<double> numbers_of(const Array& array) {
  if (const auto* whole = std::get_if<std::vector<std::int64_t>>(&array.values)) {
    return {whole->begin(), whole->end()};
  }
  return array.as<double>();
}

std::vector<double> numbers_of(Array&& array) {
  auto* const reals = std::get_if<std::vector<double>>(&array.values);
  return reals != nullptr ? std::move(*reals) : numbers_of(array);
}

StoredSeries::StoredSeries(const Config& config, const ArraySource& stored, const TimeSpan& span)
    : config_(config), stored_(stored), times_(numbers_of(stored.read("series/time"))) {
  if (times_.empty()) throw InputError("the run has stored no sample");
  stored_samples_ = times_.size();
  while (span.until && times_.size() > 1 && !has_reached(*span.until, times_.back())) {
    times_.pop_back();
  }
  while (first_ + 1 < times_.size() && !has_reached(times_[first_], span.from.value_or(0)))
    ++first_;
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

}  // namespace rotorgas
