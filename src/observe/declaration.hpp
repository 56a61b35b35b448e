#pragma once

// What an observable says of itself. docs/contributing/observables.md shows how to write one.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "observe/blocks/table_kind.hpp"
#include "rotorgas/model/config.hpp"
#include "rotorgas/observe/estimate.hpp"

namespace rotorgas {

class Averages;
class NamedArrays;
class Observable;
class PlotMaker;
class Predictions;
struct RunContext;

/// A key of [observe]: a flag, held as 0 or 1, or an integer.
struct ObserveKey {
  std::string_view name;
  bool is_flag = true;
  std::int64_t fallback = 0;  ///< the default
  std::int64_t least = 0;
  std::int64_t most = 1;
  std::string_view turns_on;  ///< a flag that a config need not give beside this key
  /// In a gas of more species, a config that leaves the key out has it off.
  std::size_t most_species = SIZE_MAX;

  std::int64_t value(const ObserveConfig& observe) const {
    const auto found = observe.find(std::string(name));
    return found == observe.end() ? fallback : found->second;
  }
};

constexpr ObserveKey flag_key(std::string_view name, bool fallback = false) {
  return {.name = name, .fallback = fallback ? 1 : 0};
}

constexpr ObserveKey integer_key(std::string_view name, std::int64_t fallback, std::int64_t least,
                                 std::int64_t most) {
  return {.name = name, .is_flag = false, .fallback = fallback, .least = least, .most = most};
}

/// How the replicas of an ensemble make one array.
enum class Combine : std::uint8_t {
  mean,           ///< with the standard error from their spread, at PATH_error
  sum,            ///< of integers
  copy,           ///< all must agree
  none,           ///< it stays in each replica's file, or is a curve that Averages gives
  mean_if_small,  ///< `mean` up to most_combined_counts numbers, and `none` beyond
};

inline constexpr std::size_t most_combined_counts = std::size_t{1} << 20U;

/// How the rows that each stage gives are joined into one array for the whole run.
enum class Join : std::uint8_t {
  usual,  ///< `level` under "series/", and else not at all
  level,  ///< a value at each sample, which is NaN in a stage that lacks it
  zero,   ///< the same, but 0 there
  total,  ///< a running total, which goes on from where the stage before ended
  peak,   ///< a running maximum, likewise
  log,    ///< rows at times of their own, which no stage keeps for itself
};

/// Arrays that an observable stores.
struct Output {
  /// A path, in which a part may be "{species}", or "*" for any other name. Files record it, so it
  /// never changes once released.
  std::string pattern;
  Combine combine = Combine::mean;
  std::string bins;  ///< an array in the same group, on which replicas must agree to be combined
  Join join = Join::usual;
};

inline Output running_total(std::string pattern, Combine combine = Combine::mean) {
  return {.pattern = std::move(pattern), .combine = combine, .join = Join::total};
}

/// The rank of rows and plots that ask for no place. Lower ranks come first.
inline constexpr int last_rank = 1000;

/// How estimates are shown.
struct Quantity {
  std::string pattern;  ///< as in Output; those of one species begin "species/{species}/"
  int rank = last_rank;
  bool headline = false;      ///< it is among the few lines that end a run
  std::string heading;        ///< of its column in an ensemble's table; empty for no column
  bool theory_column = true;  ///< that column has theory beside it, where there is any
  std::string label;          ///< in place of the words of the path
  /// Whether it means nothing for this species, so that tables for people leave it out.
  bool (*is_idle)(const Physics&, std::size_t species) = nullptr;
  /// What it needs that this gas lacks; empty if nothing.
  std::string (*obstacle)(const Physics&) = nullptr;
  bool from_start = false;  ///< it is fitted from time 0, whatever the equilibration
  /// About its relative error after one mean free time, if more bodies do not lower that. If they
  /// do, this is 0, and the error is taken as one over the root of the impacts.
  double noise = 0;
};

/// What measuring adds to a run's cost on a typical core.
struct ObserveCost {
  double seconds_per_sample = 0;
  double memory_per_body = 0;  ///< bytes, as are the next three
  double disk_per_body = 0;
  double disk_per_sample = 0;
  double disk_per_event = 0;
  double seconds_per_event = 0;
  double bytes_of_sums = 0;  ///< by blocks, if they are more than a few numbers each
  double seconds_at_end = 0;
};

/// How many blocks the span must leave out at least, and why.
struct Wait {
  std::size_t blocks = 0;
  std::string cause;
};

/// What each observable's file provides. Any part may be left out.
struct ObservableKind {
  /// Turns it off at false or 0, and then no function below is called.
  std::optional<ObserveKey> key;
  std::vector<ObserveKey> options;  ///< further keys, which it reads itself
  /// The warning for a config that turns `key` on in this gas; empty if there is none.
  std::string (*caution)(const Physics&) = nullptr;
  /// Gives null if there is nothing to measure in this gas.
  std::unique_ptr<Observable> (*make)(const RunContext&) = nullptr;
  std::vector<Output> outputs;
  std::vector<const TableKind*> tables;
  // The steps from the sums to the results, in their order. A run may lack any table.
  /// States the results whose formulas hold for any span.
  void (*averages)(Averages&) = nullptr;
  /// It sees the later part of the run as the span.
  Wait (*wait)(const Averages&) = nullptr;
  /// States those whose formulas depend on the data in the span.
  void (*fits)(Averages&) = nullptr;
  /// Withholds any result, of any observable, that it knows to be wrong in the span.
  void (*object)(Averages&) = nullptr;
  void (*curves)(Averages&) = nullptr;
  /// Adds arrays that repeat finished estimates.
  void (*records)(const Averages&, const Estimates&, NamedArrays&) = nullptr;
  std::vector<Quantity> quantities;
  void (*theory)(const Predictions&) = nullptr;
  /// Why it gives no number for this gas; empty if there is nothing to say.
  std::string (*note)(const Config&, const Estimates&) = nullptr;
  void (*plot)(PlotMaker&) = nullptr;
  ObserveCost (*cost)(const Config&) = nullptr;
  std::string_view name;  ///< filled in by the register

  bool is_on(const ObserveConfig& observe) const { return !key || key->value(observe) != 0; }
};

}  // namespace rotorgas
