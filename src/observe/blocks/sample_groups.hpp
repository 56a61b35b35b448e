#pragma once

// Blocks of time that are summed from the output's samples. They serve a span that is too short for
// the stored blocks, and a run that stored none.

#include <vector>

#include "observe/blocks/blocks.hpp"
#include "observe/stored_series.hpp"

namespace rotorgas {

class SampleGroups {
 public:
  using Values = std::vector<double>;

  /// Each group runs from one of these samples to the next. The sample at an edge counts in the
  /// group before it, but for the one at `opening`, with which a span begins.
  SampleGroups(const StoredSeries& stored, std::vector<std::size_t> edges, std::size_t opening);

  /// A group of no length for each sample, and between them one for each interval.
  static SampleGroups singly(const StoredSeries& stored);

  /// Samples that cut the intervals from `first` to `last` into at most `most` equal groups.
  static std::vector<std::size_t> even_edges(std::size_t first, std::size_t last, std::size_t most);

  /// The sum over each group of values that are taken at the samples, times their weight.
  Values looks(const Values& values) const;
  /// The sum of that weight.
  Values looks() const { return looks(Values(series.times().size(), 1.0)); }
  /// The integral of values that each cover the interval before their sample.
  Values integrals(const Values& values) const;
  /// The growth of a running total.
  Values growth(const Values& totals) const;
  /// A table from its columns.
  Values table(const std::vector<Values>& columns) const;
  /// The growth of each column of a series of running totals, as a table.
  Values growth_table(const std::string& path, std::size_t width) const;

  /// Every table that can be had from the samples.
  Blocks blocks() const;

  const StoredSeries& series;

 private:
  std::vector<std::size_t> edges_;
  std::size_t opening_;
  bool is_single_ = false;
};

/// The blocks that the samples give for the span of `series`.
Blocks blocks_of_span(const StoredSeries& series);

/// The same from the blocks of SampleGroups::singly(). Unlike series, those can be added up over
/// replicas before the span is known. Of `series`, only the times are read.
Blocks blocks_of_span(const StoredSeries& series, const Blocks& singly);

}  // namespace rotorgas
