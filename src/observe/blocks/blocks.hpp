#pragma once

// The stored sums of a run, or of replicas together.

#include <map>
#include <string>
#include <vector>

#include "observe/blocks/table_kind.hpp"
#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

struct Table {
  const TableKind* kind = nullptr;
  std::size_t width = 0;
  std::vector<double> keys;
  std::vector<double> sums;  ///< by blocks, then keys, then columns

  std::size_t row_size() const { return width * std::max<std::size_t>(1, keys.size()); }
};

/// The first part of a run, if its blocks were summed from the output's samples.
struct SampledPart {
  double until = 0;
  bool is_raw = false;  ///< see raw_samples_path
};

struct Blocks {
  /// Reads every declared table that is stored. Throws InputError if one has the wrong shape.
  static Blocks read(const ArraySource& stored);

  /// Adds the arrays from which read() gives these blocks again.
  void put(NamedArrays& arrays) &&;

  std::size_t size() const { return times.size() - 1; }
  /// The time at which the gas's own clock shows `clock`. Past the end it keeps its last pace.
  double time_at(double clock) const;
  /// The same sums between other `edges`. A block that one of them cuts is shared out by time.
  Blocks between(const std::vector<double>& edges) const;
  /// The blocks from `from` to `until`, with a part of those at the ends.
  Blocks cut(double from, double until) const;
  /// The same sums with the edges, tables and keys of `other`, which has all of these keys.
  Blocks arranged_like(const Blocks& other) const;
  /// Adds those of another run of the same gas.
  void add(const Blocks& other);
  /// How many numbers all the tables hold.
  std::size_t sum_count() const;
  /// Makes them those of one run, if they are of so many equal ones.
  void divide(double copies);
  /// Whether the two have the same edges, tables and keys.
  bool is_arranged_like(const Blocks& other) const;

  std::vector<double> times{0};
  std::vector<double> clocks{0};
  SampledPart sampled;
  std::map<std::string, Table, std::less<>> tables;
  /// Those of each stage, if the run has any. It then has none of its own.
  std::vector<Blocks> stages;
};

}  // namespace rotorgas
