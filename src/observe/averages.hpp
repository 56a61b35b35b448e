#pragma once

// What an observable states its results with. A result is a formula of sums over the span, so that
// one description gives its value, its error, its drift and its spread between replicas.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/fate.hpp"
#include "observe/blocks/blocks.hpp"
#include "observe/estimate.hpp"
#include "observe/statistics/sum_error.hpp"

namespace rotorgas {

/// The sum of each column of all tables, less a multiple of another set of them.
class Sums {
 public:
  explicit Sums(const double* totals, const double* part = nullptr, double multiple = 0)
      : totals_(totals), part_(part == nullptr ? totals : part), multiple_(multiple) {}

  double operator()(std::size_t column) const {
    return totals_[column] - multiple_ * part_[column];
  }

 private:
  const double* totals_;
  const double* part_;
  double multiple_;
};

/// It must be smooth, and give the same for twice the sums. NaN stands for no value.
using Formula = std::function<double(const Sums&)>;

/// `factor` times one column over another.
Formula ratio_of(std::size_t numerator, std::size_t denominator, double factor = 1);
/// The same, but 0 where the denominator is.
Formula ratio_or_zero(std::size_t numerator, std::size_t denominator, double factor = 1);

/// Where a table's columns are among the Sums.
struct TableColumns {
  std::size_t first = 0;
  std::size_t width = 0;
  std::vector<double> keys;

  std::size_t operator()(std::size_t column, std::size_t key = 0) const {
    return first + key * width + column;
  }
};

/// What a result follows when the whole gas cools or heats.
enum class Scale : std::uint8_t {
  none,  ///< nothing: it is a ratio, or a matter of structure
  load,  ///< the temperature, unless the gas lies in a pile
  heat,  ///< the temperature
};

/// How a result's own course bears on the span. The last three have no say in it.
enum class Course : std::uint8_t {
  plain,       ///< the span begins after any clear transient of it
  watched,     ///< and after any likely one
  decisive,    ///< and while it changes, no other result can be trusted
  fitted,      ///< its fit has been judged already
  free,        ///< it describes the span, whatever that is like
  from_start,  ///< it is fitted to the opening, whatever the span
};

/// The part of the motion that a result takes for heat.
enum class Heat : std::uint8_t { none, translation, rotation, both };

struct Average {
  Formula formula;
  Scale scale = Scale::none;
  Course course = Course::plain;
  Heat heat = Heat::none;
  bool looked_at = false;  ///< it comes from looks, and not from every event
  bool conserved = false;  ///< nothing can change it, so no run is too short
  /// It is the rate of change of something that stays near one level, and errs only by the swings
  /// of that at the two ends.
  bool swings = false;
  double event = 0;                 ///< of a rate: what one event adds to its integral
  std::optional<double> own_error;  ///< of a result that has no blocks to give one
  double least_error = 0;
  double memory = 0;  ///< of the slowest mode that it may follow, by the gas's own clock
  double doubt = 0;   ///< of what the formula leaves out; it adds to the error
  /// Its warnings, and the reason if it is withheld.
  Estimate verdict;
};

struct CurveFormulas {
  std::vector<Formula> points;
  std::string description;
  std::vector<std::size_t> shape;
};

/// A withheld estimate. `reason` says what would give it.
Estimate withheld(std::string reason, std::optional<double> needed_time = {});

/// The blocks of a run, or of so many replicas together, and the results that are stated of them.
class Averages {
 public:
  Averages(const Config& run, const Blocks& pooled, double replicas);

  /// Nothing if the run lacks the table. Throws InputError unless it is `width` wide, if given.
  std::optional<TableColumns> columns(const TableKind& kind, std::size_t width = 0) const;
  /// The column of the time.
  std::size_t time() const { return events_ + EventColumn::time; }
  /// `factor` times the rate at which a column grows.
  Formula rate_of(std::size_t column, double factor = 1) const {
    return ratio_of(column, time(), factor);
  }

  Average& put(const std::string& path, Average average) {
    return results[path] = std::move(average);
  }
  /// The standard errors go beside it, to PATH_error.
  void put_curve(const std::string& path, std::vector<Formula> points, std::string description,
                 std::vector<std::size_t> shape = {}) {
    curves[path] = {std::move(points), std::move(description), std::move(shape)};
  }

  /// Makes the span begin with this block. All that follows concerns the span.
  void begin_at(std::size_t block);
  std::size_t first_block() const { return first_; }
  double start() const { return blocks.times[first_]; }
  double end() const { return blocks.times.back(); }
  double duration() const { return end() - start(); }
  /// The flights of each body, in one run.
  double flights() const;
  /// Those that end on another moving body.
  double meetings() const;
  double sum(std::size_t column) const { return totals_[column]; }
  /// The sums of some columns, as whole numbers.
  std::vector<std::int64_t> counts(std::size_t first, std::size_t size) const;
  double value(const Formula& formula) const { return formula(Sums(totals_.data())); }
  /// The same over one block.
  double value_in(std::size_t block, const Formula& formula) const;
  /// `known_memory` is as in Average.
  SumError error(const Formula& formula, double known_memory = 0) const;
  /// What is known beforehand of the noise of each group.
  Pacing pacing(double known_memory) const;

  /// The first block of each of the groups that errors come from, and then the count of blocks.
  const std::vector<std::size_t>& groups() const { return groups_; }
  /// All columns of each block of `other`, which is arranged like `blocks`; and last, those that
  /// belong to no block.
  std::vector<double> rows_of(const Blocks& other) const;
  std::size_t width() const { return totals_.size(); }
  /// What the sums at `part` add to the formula's value, to first order, for each of `parts` rows.
  std::vector<double> effects(const Formula& formula, const double* part, std::size_t parts) const;
  /// Those of each block, in the span or not.
  std::vector<double> effects(const Formula& formula) const {
    return effects(formula, rows_.data(), blocks.size());
  }

  const Config& config;
  const Physics& physics;
  const Blocks& blocks;
  const double copies;
  const Fate fate;
  bool is_named = false;    ///< whether the user chose the span
  double memory = 0;        ///< of the slowest mode of the whole gas
  double until = HUGE_VAL;  ///< that the user has chosen
  std::map<std::string, Average> results;
  std::map<std::string, CurveFormulas> curves;
  std::map<std::string, double> fit_lags;  ///< at which results were read off their curves
  NamedArrays arrays;                      ///< that go with the curves, and have no errors

 private:
  std::map<std::string, std::size_t, std::less<>> firsts_;
  std::size_t events_ = 0;
  std::vector<double> rows_;
  std::vector<double> totals_;
  std::size_t first_ = 0;
  std::vector<std::size_t> groups_;
};

}  // namespace rotorgas
