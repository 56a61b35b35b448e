#pragma once

#include <string>
#include <vector>

namespace rotorgas {

class SampleGroups;

inline constexpr const char* block_times_path = "blocks/time";
inline constexpr const char* block_clocks_path = "blocks/clock";
/// Where averages are of the output's samples alone, the time up to which that is so.
inline constexpr const char* sampled_until_path = "blocks/sampled_until";
/// It is there if those samples are raw: they count a frozen spin as heat, and record no flow.
inline constexpr const char* raw_samples_path = "blocks/raw_samples";

/// Sums that an observable keeps by blocks of time. A table has one set of columns, or a set for
/// each of its keys, such as the lags of a correlation.
struct TableKind {
  const char* name = nullptr;
  const char* description = nullptr;
  bool counts = false;    ///< its sums are whole numbers, which take less room
  bool timeless = false;  ///< it has a single row, which belongs to every span
  /// The same table, by rows, from a run's series; empty if the run lacks them.
  std::vector<double> (*from_samples)(const SampleGroups&) = nullptr;

  std::string sums_path() const { return std::string("blocks/sums/") + name; }
  std::string keys_path() const { return std::string("blocks/keys/") + name; }
};

/// The table that belongs to no observable.
extern const TableKind events_table;
/// Its columns. A flight ends for each body that an event involves.
struct EventColumn {
  enum : std::size_t { time, events, flights, count };
};

}  // namespace rotorgas
