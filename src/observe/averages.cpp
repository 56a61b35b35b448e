#include "observe/averages.hpp"

#include <algorithm>
#include <cmath>

#include "observe/statistics/transient.hpp"

namespace rotorgas {

Formula ratio_of(std::size_t numerator, std::size_t denominator, double factor) {
  return [=](const Sums& sums) {
    return sums(denominator) != 0 ? factor * (sums(numerator) / sums(denominator)) : NAN;
  };
}

Formula ratio_or_zero(std::size_t numerator, std::size_t denominator, double factor) {
  return [=](const Sums& sums) {
    return sums(denominator) != 0 ? factor * (sums(numerator) / sums(denominator)) : 0;
  };
}

Estimate withheld(std::string reason, std::optional<double> needed_time) {
  return {.mean = NAN, .error = NAN, .reason = std::move(reason), .needed_time = needed_time};
}

Averages::Averages(const Config& run, const Blocks& pooled, double replicas)
    : config(run), physics(run.physics), blocks(pooled), copies(replicas), fate(fate_of(physics)) {
  std::size_t width = 0;
  for (const auto& [name, table] : blocks.tables) {
    firsts_[name] = width;
    width += table.row_size();
  }
  const auto events = columns(events_table, EventColumn::count);
  events_ = events ? events->first : width;
  totals_.resize(width + EventColumn::count);
  rows_ = rows_of(blocks);
  begin_at(0);
}

std::optional<TableColumns> Averages::columns(const TableKind& kind, std::size_t width) const {
  const auto found = blocks.tables.find(kind.name);
  if (found == blocks.tables.end()) return std::nullopt;
  if (width != 0 && found->second.width != width) {
    throw InputError("the stored array " + kind.sums_path() + " has the wrong size");
  }
  return TableColumns{firsts_.at(kind.name), found->second.width, found->second.keys};
}

std::vector<double> Averages::rows_of(const Blocks& other) const {
  std::vector<double> rows((blocks.size() + 1) * width());
  for (const auto& [name, table] : other.tables) {
    const std::size_t size = table.row_size();
    double* row = &rows[firsts_.at(name) + (table.kind->timeless ? blocks.size() * width() : 0)];
    for (std::size_t k = 0; k < table.sums.size(); k += size, row += width()) {
      std::copy_n(&table.sums[k], size, row);
    }
  }
  return rows;
}

void Averages::begin_at(std::size_t block) {
  first_ = block;
  std::ranges::fill(totals_, 0);
  for (std::size_t row = block; row <= blocks.size(); ++row) {
    for (std::size_t k = 0; k < width(); ++k) totals_[k] += rows_[row * width() + k];
  }
  groups_ = block < blocks.size() ? even_groups(blocks.clocks, block) : std::vector{block};
}

double Averages::flights() const {
  return sum(events_ + EventColumn::flights) / copies /
         static_cast<double>(std::max<std::size_t>(1, physics.moving_count()));
}

double Averages::meetings() const {
  const double all = sum(events_ + EventColumn::flights);
  return all > 0 ? 2 * flights() * (1 - sum(events_ + EventColumn::events) / all) : 0;
}

std::vector<std::int64_t> Averages::counts(std::size_t first, std::size_t size) const {
  std::vector<std::int64_t> whole(size);
  for (std::size_t k = 0; k < size; ++k) whole[k] = std::llround(sum(first + k));
  return whole;
}

double Averages::value_in(std::size_t block, const Formula& formula) const {
  return formula(Sums(&rows_[block * width()]));
}

std::vector<double> Averages::effects(const Formula& formula, const double* part,
                                      std::size_t parts) const {
  constexpr double step = 0x1p-8;
  const double whole = value(formula);
  std::vector<double> all(parts);
  for (std::size_t k = 0; k < parts; ++k) {
    // The part is added, which can empty no denominator.
    all[k] = (formula(Sums(totals_.data(), part + k * width(), -step)) - whole) / step;
  }
  return all;
}

Pacing Averages::pacing(double known_memory) const {
  const auto count = static_cast<double>(std::max<std::size_t>(groups_.size(), 2) - 1);
  const double span = blocks.clocks.back() - blocks.clocks[first_];
  return {flights() / count, known_memory > 0 ? known_memory * count / span : 0};
}

SumError Averages::error(const Formula& formula, double known_memory) const {
  const std::vector<double> sums = group_sums(effects(formula), groups_);
  if (sums.size() < 2) return {std::abs(value(formula))};
  return sum_error(sums, pacing(known_memory));
}

}  // namespace rotorgas
