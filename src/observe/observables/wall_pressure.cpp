// The normal momentum that each wall takes up, for each unit of its whole area and of time.
// The walls of a box that is compressed have the areas that go with its mean volume between stops.

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/boundary.hpp"
#include "model/plane.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/observable.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/tables.hpp"
#include "observe/wall_names.hpp"

namespace rotorgas {
namespace {

std::vector<double> wall_loads_from_samples(const SampleGroups& groups) {
  if (!groups.series.contains("series/wall_pressure")) return {};
  std::vector<std::vector<double>> columns;
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    columns.push_back(
        groups.integrals(groups.series.column("wall_pressure", face, face_names.size())));
  }
  return groups.table(columns);
}

const TableKind wall_loads_table{.name = "wall_pressure",
                                 .description = "The integral of the pressure on each face",
                                 .from_samples = wall_loads_from_samples};

class WallPressure final : public EventObservable {
 public:
  explicit WallPressure(const RunContext& context)
      : context_(context), sums_(context.blocks.table(wall_loads_table, face_names.size())) {
    for (const Boundary& wall : boundaries(context.physics)) walls_[wall.index] = wall;
  }

  void accept(std::span<const Impact> impacts) override {
    auto& sums = tally_.local().sums;
    for (const Impact& impact : impacts) {
      if (impact.kind != Impact::Kind::wall) continue;
      const Boundary& wall = walls_[impact.face];
      const Vec3 normal =
          wall.curved ? -normalized(each_times(impact.lever, wall.across)) : wall.normal;
      sums[impact.face].add(dot(impact.impulse, normal));
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    const std::vector<double> impulses = tally_.take_sums();
    const double growth = area_growth(when.time);
    std::vector<double> loads;
    for (std::size_t face = 0; face < face_names.size(); ++face) {
      loads.push_back(walls_[face].area > 0 ? impulses[face] / (walls_[face].area * growth) : 0);
      since_sample_[face] += loads[face];
    }
    sums_.add(loads);
    if (!when.is_sample) return;
    for (double& load : since_sample_) load = when.interval > 0 ? load / when.interval : 0;
    rows.put("series/wall_pressure", since_sample_, {1, face_names.size()},
             "The pressure since the sample before on " + wall_columns(context_.physics));
    std::ranges::fill(since_sample_, 0);
  }

  void serialize(Archive& archive) override {
    tally_.serialize(archive, "wall_pressure");
    archive.fixed("wall_pressure_of_sample", since_sample_);
    if (context_.physics.box.resizes()) archive.values("wall_pressure_volume", stopped_, volumes_);
  }

 private:
  /// The areas since the last stop, over the first ones.
  double area_growth(double now) {
    if (!context_.box_state || now == stopped_) return 1;
    const double integral = context_.box_state->volume_integral;
    const double volume =
        (integral - std::exchange(volumes_, integral)) / (now - std::exchange(stopped_, now));
    const double growth = volume / context_.first_box.volume();
    return growth / side_of(context_.first_box, growth);
  }

  const RunContext& context_;
  std::array<Boundary, face_names.size()> walls_;  ///< by index
  BlockSums& sums_;
  SharedTally tally_{face_names.size(), 0};
  std::vector<double> since_sample_ = std::vector<double>(face_names.size());
  double stopped_ = 0;  ///< the time of the last stop, if the box resizes
  double volumes_ = 0;  ///< and the integral of the volume up to it
};

std::unique_ptr<Observable> make_wall_pressure(const RunContext& context) {
  if (boundaries(context.physics).empty()) return nullptr;
  return construct<WallPressure>(context);
}

void average_wall_pressure(Averages& averages) {
  const Physics& physics = averages.physics;
  const auto columns = averages.columns(wall_loads_table, face_names.size());
  if (!columns) return;
  const double impulse = typical_impulse(averages);
  for (const Boundary& wall : boundaries(physics)) {
    averages.put(
        "wall_pressure/" + wall.name,
        {.formula = averages.rate_of((*columns)(wall.index)),
         .scale = Scale::load,
         .event = wall.curved ? impulse / wall.area : impulse * wall.depth / physics.box.volume()});
  }
}

/// In a steady state a floor carries the gas's weight and the lid's push, unless something else
/// drags on the gas along its normal.
void predict_load(const Predictions& theory, const Boundary& floor) {
  const Physics& physics = theory.physics;
  const double weight = -Freedom(physics).mass * dot(physics.box.gravity, floor.normal);
  if (!(weight > 0) || physics.box.resizes() || (physics.thermostat && !physics.has_noise()))
    return;
  if (physics.has_held_bodies()) return;
  double lid = 0;
  for (const Boundary& wall : boundaries(physics)) {
    const double facing = dot(wall.normal, floor.normal);
    if (facing == 0 && wall.law.grips()) return;
    if (facing < 0) lid = theory.mean("wall_pressure/" + wall.name).value_or(0);
  }
  theory.set("wall_pressure/" + floor.name,
             Prediction{weight * floor.depth / physics.box.volume() + lid, "weight and lid"});
}

void predict_wall_pressure(const Predictions& theory) {
  for (const Boundary& wall : boundaries(theory.physics)) {
    predict_load(theory, wall);
    if (!theory.in_equilibrium() || may_swirl(theory.config)) continue;
    theory.set("wall_pressure/" + wall.name, theory.fluid.wall_pressure(wall, theory.temperature));
  }
}

}  // namespace

ObservableKind observe_wall_pressure() {
  ObservableKind kind{.make = make_wall_pressure,
                      .outputs = {{"series/wall_pressure"}},
                      .tables = {&wall_loads_table},
                      .averages = average_wall_pressure,
                      .theory = predict_wall_pressure};
  for (const std::string& wall : all_wall_names()) {
    kind.quantities.push_back({.pattern = "wall_pressure/" + wall, .rank = 50});
  }
  return kind;
}

}  // namespace rotorgas
