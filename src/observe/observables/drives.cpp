// The power of shear and of an endless slope, and the viscosity that shear measures.
// energy_books.cpp has the power of walls, and stores the work of all drives.

#include <utility>

#include "model/drives/drive.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/drive_work.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/tables.hpp"
#include "observe/wall_names.hpp"

namespace rotorgas {
namespace {

std::vector<double> fall_from_samples(const SampleGroups& groups) {
  if (!falls_without_end(groups.series.physics().box)) return {};
  return groups.growth_table("series/potential_energy", 1);
}

const TableKind fall_table{.name = "fall",
                           .description = "The change of the potential energy",
                           .from_samples = fall_from_samples};

/// The potential energy of a gas that falls without end.
class Fall final : public Observable {
 public:
  explicit Fall(const RunContext& context)
      : context_(context), sums_(context.blocks.table(fall_table, 1)) {}

  bool attends(const Stop& when) const override { return when.is_first || when.ends_block; }

  void look(std::span<const Body> bodies) override {
    const Box& box = context_.physics.box;
    ExactSum& sum = tally_.local().sums[0];
    for (const Body& body : bodies) {
      sum.add(context_.mass(body) *
              box.potential(box.unwrapped(body.position, body.image, context_.time)));
    }
  }

  void stop(Stop& when, NamedArrays& /*rows*/) override {
    const double before = std::exchange(potential_, tally_.take_sums()[0]);
    if (!when.is_first) sums_.add(std::array{potential_ - before});
  }

  void serialize(Archive& archive) override { archive.value("fall_potential", potential_); }

 private:
  const RunContext& context_;
  BlockSums& sums_;
  SharedTally tally_{1, 0};
  double potential_ = 0;
};

std::unique_ptr<Observable> make_fall(const RunContext& context) {
  return falls_without_end(context.physics.box) ? construct<Fall>(context) : nullptr;
}

// Shear also does work on any drift of the whole gas, which is no part of its power.
void average_drives(Averages& averages) {
  const Box& box = averages.physics.box;
  if (const auto fall = averages.columns(fall_table, 1)) {
    averages.put("power/gravity",
                 {.formula = averages.rate_of((*fall)(0), -1), .scale = Scale::heat});
  }
  const auto pressure = averages.columns(pressure_table);
  if (box.shear_rate == 0 || !pressure) return;
  const std::size_t xy = (*pressure)(3);
  averages.put("power/shear", {.formula = averages.rate_of(xy, -box.shear_rate * box.volume()),
                               .scale = Scale::heat});
  averages.put("shear_viscosity", {.formula = averages.rate_of(xy, -1 / box.shear_rate),
                                   .scale = Scale::heat,
                                   .heat = Heat::translation});
}

void plot_work(PlotMaker& plots) {
  const Plot& plot = plots.begin("Work of the drives", "time", "work so far", 50);
  const std::vector<double> work = plots.read(work_path);
  for (const Drive& drive : drives_of(plots.physics)) {
    if (!drive.column || work.size() != work_columns * plots.times().size()) continue;
    PlotCurve curve{.label = drive.name, .x = plots.times(), .colour = plot.curves.size()};
    for (auto k = *drive.column; k < work.size(); k += work_columns) curve.y.push_back(work[k]);
    plots.add(curve);
  }
}

std::string shear_obstacle(const Physics& physics) {
  return physics.box.shear_rate == 0 ? "box.shear_rate or observe.transport" : "";
}

}  // namespace

ObservableKind observe_drives() {
  ObservableKind kind{.make = make_fall,
                      .tables = {&fall_table},
                      .averages = average_drives,
                      .quantities = {{.pattern = "power/gravity", .rank = 75, .headline = true},
                                     {.pattern = "shear_viscosity",
                                      .headline = true,
                                      .heading = "viscosity",
                                      .obstacle = shear_obstacle,
                                      .noise = 3}},
                      .plot = plot_work};
  std::vector<std::string> names = all_wall_names();
  names.emplace_back("shear");
  for (const std::string& name : names)
    kind.quantities.push_back({.pattern = "power/" + name, .rank = 75, .headline = true});
  return kind;
}

}  // namespace rotorgas
