#include "observe/blocks/sample_groups.hpp"

#include <algorithm>

#include "observe/register.hpp"

namespace rotorgas {
namespace {

std::vector<double> events_from_samples(const SampleGroups& groups) {
  const StoredSeries& series = groups.series;
  std::vector<double> events(series.times().size());
  std::vector<double> flights(events.size());
  for (const auto& [name, bodies] : {std::pair{"impacts", 2}, {"wall_impacts", 1}, {"kicks", 1}}) {
    if (!series.contains(std::string("series/") + name)) continue;
    const std::vector<double> counts = series.column(name);
    for (std::size_t k = 0; k < counts.size(); ++k) {
      events[k] += counts[k];
      flights[k] += bodies * counts[k];
    }
  }
  return groups.table(
      {groups.growth(series.times()), groups.growth(events), groups.growth(flights)});
}

std::vector<std::size_t> edges_of_span(const StoredSeries& series) {
  return SampleGroups::even_edges(series.first(), series.times().size() - 1, 56);
}

}  // namespace

const TableKind events_table{.name = "events",
                             .description = "The time, the events, and the flights that they ended",
                             .from_samples = events_from_samples};

SampleGroups::SampleGroups(const StoredSeries& stored, std::vector<std::size_t> edges,
                           std::size_t opening)
    : series(stored), edges_(std::move(edges)), opening_(opening) {}

SampleGroups SampleGroups::singly(const StoredSeries& stored) {
  std::vector<std::size_t> edges(2 * stored.times().size());
  for (std::size_t k = 0; k < edges.size(); ++k) edges[k] = k / 2;
  SampleGroups groups(stored, std::move(edges), 0);
  groups.is_single_ = true;
  return groups;
}

std::vector<std::size_t> SampleGroups::even_edges(std::size_t first, std::size_t last,
                                                  std::size_t most) {
  const std::size_t length = std::max<std::size_t>(1, (last - first + most - 1) / most);
  std::vector<std::size_t> edges;
  for (std::size_t edge = first; edge < last; edge += length) edges.push_back(edge);
  edges.push_back(last);
  return edges;
}

SampleGroups::Values SampleGroups::looks(const Values& values) const {
  const Values& times = series.times();
  const double weight = times.size() > 1 ? times[1] - times[0] : 1;
  Values sums(edges_.size() - 1);
  if (is_single_) {
    for (std::size_t k = 0; k < times.size(); ++k) sums[2 * k] = weight * values[k];
    return sums;
  }
  for (std::size_t g = 0; g < sums.size(); ++g) {
    const std::size_t first = edges_[g] + (g == 0 || edges_[g] == opening_ ? 0 : 1);
    const std::size_t end = edges_[g + 1] + (edges_[g + 1] == opening_ ? 0 : 1);
    for (std::size_t k = first; k < end; ++k) sums[g] += weight * values[k];
  }
  return sums;
}

SampleGroups::Values SampleGroups::integrals(const Values& values) const {
  const Values& times = series.times();
  Values sums(edges_.size() - 1);
  for (std::size_t g = 0; g < sums.size(); ++g) {
    for (std::size_t k = edges_[g] + 1; k <= edges_[g + 1]; ++k) {
      sums[g] += values[k] * (times[k] - times[k - 1]);
    }
  }
  return sums;
}

SampleGroups::Values SampleGroups::growth(const Values& totals) const {
  Values steps(edges_.size() - 1);
  for (std::size_t g = 0; g < steps.size(); ++g) {
    steps[g] = totals[edges_[g + 1]] - totals[edges_[g]];
  }
  return steps;
}

SampleGroups::Values SampleGroups::table(const std::vector<Values>& columns) const {
  Values sums;
  sums.reserve(edges_.size() * columns.size());
  for (std::size_t g = 0; g + 1 < edges_.size(); ++g) {
    for (const Values& column : columns) sums.push_back(column.empty() ? 0 : column[g]);
  }
  return sums;
}

SampleGroups::Values SampleGroups::growth_table(const std::string& path, std::size_t width) const {
  if (!series.contains(path)) return {};
  Values sums;
  Values before = series.row(path, edges_[0], width);
  for (std::size_t g = 1; g < edges_.size(); ++g) {
    Values after = series.row(path, edges_[g], width);
    std::ranges::transform(after, before, std::back_inserter(sums), std::minus{});
    before = std::move(after);
  }
  return sums;
}

Blocks SampleGroups::blocks() const {
  Blocks made;
  made.times.clear();
  for (const std::size_t edge : edges_) made.times.push_back(series.times()[edge]);
  made.clocks = made.times;
  for (const TableKind* kind : declared_tables()) {
    if (kind->from_samples == nullptr || made.size() == 0) continue;
    Values sums = kind->from_samples(*this);
    const std::size_t width = sums.size() / made.size();
    if (width > 0) made.tables[kind->name] = {kind, width, {}, std::move(sums)};
  }
  return made;
}

Blocks blocks_of_span(const StoredSeries& series) {
  return SampleGroups(series, edges_of_span(series), series.first()).blocks();
}

Blocks blocks_of_span(const StoredSeries& series, const Blocks& singly) {
  const std::vector<std::size_t> edges = edges_of_span(series);
  if (2 * edges.back() >= singly.size()) throw InputError("the stored sums lack some samples");
  Blocks made;
  made.times.clear();
  for (const std::size_t edge : edges) made.times.push_back(series.times()[edge]);
  made.clocks = made.times;
  if (made.size() == 0) return made;
  for (const auto& [name, table] : singly.tables) {
    const std::size_t width = table.width;
    std::vector<double> sums(made.size() * width);
    for (std::size_t g = 0; g < made.size(); ++g) {
      for (std::size_t row = 2 * edges[g] + (g == 0 ? 0 : 1); row <= 2 * edges[g + 1]; ++row) {
        for (std::size_t k = 0; k < width; ++k) sums[g * width + k] += table.sums[row * width + k];
      }
    }
    made.tables[name] = {table.kind, width, {}, std::move(sums)};
  }
  return made;
}

}  // namespace rotorgas
