// The share of a species that is in the region in which it started. It falls as the gas expands or
// mixes, which neither the temperatures nor the pressure need show, and so it holds back the span.

#include <algorithm>
#include "observe/free_bodies.hpp"

#include "arrays/stored_name.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/statistics/tally.hpp"

namespace rotorgas {
namespace {

std::vector<double> region_shares_from_samples(const SampleGroups& groups) {
  std::vector<std::vector<double>> columns{groups.looks()};
  bool any = false;
  for (const Species& species : groups.series.physics().species) {
    const std::string path = "series/" + stored_name(species.name) + "/region_share";
    columns.emplace_back();
    if (!groups.series.contains(path)) continue;
    columns.back() = groups.looks(groups.series.column_at(path));
    any = true;
  }
  return any ? groups.table(columns) : std::vector<double>{};
}

const TableKind region_table{
    .name = "region_share",
    .description = "The weight of the looks, and that times each species' share in its region",
    .from_samples = region_shares_from_samples};

class RegionShare final : public Observable {
 public:
  explicit RegionShare(const RunContext& context)
      : context_(context),
        tally_(0, context.kinds.size()),
        sums_(context.blocks.table(region_table, 1 + context.kinds.size())) {}

  void look(std::span<const Body> bodies) override {
    auto& counts = tally_.local().counts;
    for (const Body& body : bodies) {
      const auto found = context_.regions.find(body.species);
      if (found != context_.regions.end() && holds(found->second, body.position)) {
        ++counts[body.species];
      }
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    Tally& tally = tally_.gather();
    std::vector<double> row(1 + context_.kinds.size());
    row[0] = 1;
    for (const auto& [s, region] : context_.regions) {
      const auto count = static_cast<double>(context_.physics.species[s].count);
      if (count == 0 || context_.kinds[s].held()) continue;
      row[1 + s] = static_cast<double>(tally.counts[s]) / count;
      if (!when.is_sample) continue;
      rows.put("series/" + context_.kinds[s].name + "/region_share", std::vector{row[1 + s]}, {},
               "The share of the species' centres that are in the region in which it started");
    }
    tally.clear();
    sums_.add(row, when.weight.clock);
  }

 private:
  /// A region grows and shrinks with its box. One that reaches a wall follows that as it moves.
  bool holds(const Region& region, Vec3 position) const {
    const Box& first = context_.first_box;
    for (std::size_t k = 0; k < first.dimensions; ++k) {
      const double place = position[k] * (first.size[k] / context_.physics.box.size[k]);
      if (region.low[k] > 0 && place < region.low[k]) return false;
      if (region.high[k] < first.size[k] && place > region.high[k]) return false;
    }
    return true;
  }

  const RunContext& context_;
  SharedTally tally_;
  BlockSums& sums_;
};

std::unique_ptr<Observable> make_region_share(const RunContext& context) {
  const auto flies = [&](const auto& entry) { return !context.kinds[entry.first].held(); };
  return std::ranges::any_of(context.regions, flies) ? construct<RegionShare>(context) : nullptr;
}

void average_region_shares(Averages& averages) {
  const std::vector<Species>& all = averages.physics.species;
  const auto columns = averages.columns(region_table, 1 + all.size());
  if (!columns) return;
  for (const auto& [s, region] : averages.config.initial.regions) {
    if (all[s].count == 0 || all[s].held()) continue;
    // Where a few tracers are says little of the gas.
    const bool many = 20 * all[s].count >= free_count(averages.physics) && all[s].count > 12;
    averages.put(species_path(all[s], "region_share"),
                 {.formula = ratio_of((*columns)(1 + s), (*columns)(0)),
                  .course = many ? Course::decisive : Course::watched,
                  .looked_at = true});
  }
}

void plot_region_shares(PlotMaker& plots) {
  plots.begin("Bodies in the region of their start", "time", "share of the species", 12);
  for (const std::size_t s : plots.species()) {
    const std::string path = plots.folder("series", s) + "region_share";
    plots.add(plots.curve(plots.label(s), plots.times(), path, s));
  }
}

}  // namespace

ObservableKind observe_region_share() {
  return {.make = make_region_share,
          .outputs = {{"series/{species}/region_share"}},
          .tables = {&region_table},
          .averages = average_region_shares,
          .quantities = {{.pattern = "species/{species}/region_share", .rank = 135}},
          .plot = plot_region_shares};
}

}  // namespace rotorgas
