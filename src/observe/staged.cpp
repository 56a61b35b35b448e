#include "observe/staged.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "arrays/group_arrays.hpp"
#include "arrays/rows.hpp"
#include "model/plane.hpp"
#include "model/resizing.hpp"
#include "observe/register.hpp"
#include "observe/stored_series.hpp"

namespace rotorgas {
namespace {

struct StageColumn {
  enum : std::size_t { runs, length, packing, start, count = start + StageStart::number_count };
};

constexpr std::array<std::string_view, 4> stage_facts{"start", "time", "equilibration",
                                                      "packing_fraction"};

/// The means of a stage's table over its runs.
std::vector<double> facts_of(const Blocks& blocks) {
  const auto found = blocks.tables.find(stage_table.name);
  if (found == blocks.tables.end() || found->second.sums.size() != StageColumn::count) {
    throw InputError("the stored sums of a stage are damaged");
  }
  std::vector<double> facts = found->second.sums;
  for (double& fact : facts) fact /= found->second.sums[StageColumn::runs];
  return facts;
}

Measurement measure_stage(const Config& own, std::size_t number, const Runs& runs,
                          const TimeSpan& span) {
  std::optional<GroupArrays> stored;
  if (runs.series != nullptr) stored.emplace(*runs.series, stage_group(number));
  const Blocks& blocks = runs.pooled.stages[number];
  Runs stage = stored ? runs_of_one(own, blocks, *stored) : Runs{.pooled = blocks};
  if (runs.count > 1) stage.sampled = {};
  stage.count = runs.count;
  stage.batches = runs.batches;
  stage.wants_curves = runs.wants_curves;
  stage.for_each = [&](const Runs::Visitor& visit) {
    runs.for_each(
        [&](const Blocks& batch, double count) { visit(batch.stages.at(number), count); });
  };
  return measure(own, stage, span);
}

}  // namespace

const TableKind stage_table{
    .name = "stage",
    .description =
        "The count of runs, the stage's length, its last packing fraction, and its beginning",
    .timeless = true};

void put_stage_table(const StageStart& start, double length, double packing, NamedArrays& totals) {
  std::vector row{1.0, length, packing};
  std::ranges::copy(start.numbers(), std::back_inserter(row));
  totals.put(stage_table.sums_path(), std::move(row), {1, 1, StageColumn::count},
             stage_table.description);
}

bool is_stage_fact(std::string_view path) {
  const std::size_t group = stage_group_of(path).size();
  return group > 0 && std::ranges::count(stage_facts, path.substr(group)) > 0;
}

Measurement measure_stages(const Config& config, const Runs& runs, const TimeSpan& span) {
  Measurement all;
  Measurement last;
  const std::size_t count = std::min(runs.pooled.stages.size(), config.stages.size());
  for (std::size_t k = 0; k < count; ++k) {
    const std::vector<double> facts = facts_of(runs.pooled.stages[k]);
    StageStart start = StageStart::from(std::span(facts).subspan(StageColumn::start));
    start.number = k;
    const double end = start.time + facts[StageColumn::length];
    if (k > 0 && span.until && has_reached(start.time, *span.until)) break;
    TimeSpan own;
    if (span.until && !has_reached(*span.until, end)) own.until = *span.until - start.time;
    if (span.from && !has_reached(*span.from, end) && end > start.time)
      own.from = std::max(*span.from - start.time, 0.0);
    last = measure_stage(stage_config(config, start, 1), k, runs, own);
    last.start += start.time;
    last.end = own.until ? start.time + last.end : end;

    const std::string group = stage_group(k);
    for (const auto& [path, estimate] : last.estimates) all.estimates[group + path] = estimate;
    const std::array values{start.time, facts[StageColumn::length], last.start,
                            facts[StageColumn::packing]};
    for (std::size_t f = 0; f < values.size(); ++f)
      all.estimates[group + std::string(stage_facts[f])] = {values[f]};
    put_group(all.curves, group, last.curves);
  }
  if (span.from && has_reached(*span.from, last.end)) {
    throw InputError(fmt::format("the span from {:g} to {:g} holds nothing", *span.from, last.end));
  }
  if (last.curves.arrays.contains(span_path))
    last.curves.arrays[span_path].values = std::vector{last.start, last.end};
  last.estimates.merge(all.estimates);
  last.curves.arrays.merge(all.curves.arrays);
  return last;
}

std::vector<StagePart> stage_parts(const Config& config, const Estimates& estimates) {
  std::vector<StagePart> parts;
  for (const Stage& stage : config.stages) {
    const std::string group = stage_group(parts.size());
    if (!estimates.contains(group + "start")) break;
    const auto fact = [&](const char* name) { return estimates.at(group + name).mean; };
    StageStart start = StageStart::of(stage.physics);
    start.number = parts.size();
    const double ratio = stage.physics.packing_fraction() / fact("packing_fraction");
    if (std::abs(ratio - 1) > 1e-14)
      start.size = scaled_size(stage.physics.box, side_of(stage.physics.box, ratio));
    StagePart& part = parts.emplace_back(StagePart{stage_config(config, start, 1), fact("start"),
                                                   fact("time"), fact("equilibration")});
    part.config.time = part.time;
    for (auto next = estimates.lower_bound(group);
         next != estimates.end() && next->first.starts_with(group); ++next) {
      if (!is_stage_fact(next->first))
        part.estimates[next->first.substr(group.size())] = next->second;
    }
  }
  return parts;
}

}  // namespace rotorgas
