// The normal momentum that each wall takes up, for each unit of its whole area and of time.

#include <algorithm>
#include <cmath>

#include "observe/blocks/sample_groups.hpp"
#include "observe/observable.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/tables.hpp"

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
      : box_(context.physics.box),
        sums_(context.blocks.table(wall_loads_table, face_names.size())) {}

  void accept(std::span<const Impact> impacts) override {
    auto& sums = tally_.local().sums;
    for (const Impact& impact : impacts) {
      if (impact.kind != Impact::Kind::wall) continue;
      const double along_axis = impact.impulse[impact.face / 2];
      sums[impact.face].add(impact.face % 2 == 0 ? along_axis : -along_axis);
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    Tally& tally = tally_.gather();
    std::vector<double> loads;
    for (std::size_t face = 0; face < face_names.size(); ++face) {
      loads.push_back(tally.sums[face].value() / (box_.volume() / box_.size[face / 2]));
      since_sample_[face] += loads[face];
    }
    tally.clear();
    sums_.add(loads);
    if (!when.is_sample) return;
    for (double& load : since_sample_) load = when.interval > 0 ? load / when.interval : 0;
    rows.put("series/wall_pressure", since_sample_, {1, face_names.size()},
             "The pressure since the sample before on x_low, x_high, y_low, y_high, z_low, z_high");
    std::ranges::fill(since_sample_, 0);
  }

  void serialize(Archive& archive) override {
    tally_.serialize(archive, "wall_pressure");
    archive.fixed("wall_pressure_of_sample", since_sample_);
  }

 private:
  Box box_;
  BlockSums& sums_;
  SharedTally tally_{face_names.size(), 0};
  std::vector<double> since_sample_ = std::vector<double>(face_names.size());
};

std::unique_ptr<Observable> make_wall_pressure(const RunContext& context) {
  if (std::ranges::count(context.physics.box.periodic, false) == 0) return nullptr;
  return construct<WallPressure>(context);
}

void average_wall_pressure(Averages& averages) {
  const Physics& physics = averages.physics;
  const auto columns = averages.columns(wall_loads_table, face_names.size());
  if (!columns) return;
  const double mass = std::ranges::max(physics.species, {}, &Species::count).mass();
  // The temperature of a gas without a scale says nothing of its late impacts.
  const double impulse =
      is_scale_free(averages.fate) ? 0 : 3 * std::sqrt(mass * mean_temperature(averages));
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    if (!physics.has_wall(face)) continue;
    averages.put("wall_pressure/" + std::string(face_names[face]),
                 {.formula = averages.rate_of((*columns)(face)),
                  .scale = Scale::load,
                  .event = impulse * physics.box.size[face / 2] / physics.box.volume()});
  }
}

/// In a steady state a floor carries the gas's weight and the lid's push, unless something else
/// drags on the gas along that axis.
void predict_load(const Predictions& theory, std::size_t axis) {
  const Physics& physics = theory.physics;
  const Box& box = physics.box;
  if (box.gravity[axis] == 0 || (physics.thermostat && !physics.has_noise())) return;
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    if (face / 2 != axis && physics.has_wall(face) && physics.walls[face].law.grips()) return;
  }
  const std::size_t floor = 2 * axis + (box.gravity[axis] > 0 ? 1 : 0);
  const auto lid = theory.mean("wall_pressure/" + std::string(face_names[floor ^ 1U]));
  const double weight = Freedom(physics).mass * std::abs(box.gravity[axis]);
  theory.set(
      "wall_pressure/" + std::string(face_names[floor]),
      Prediction{weight * box.size[axis] / box.volume() + lid.value_or(0), "weight and lid"});
}

void predict_wall_pressure(const Predictions& theory) {
  for (std::size_t axis = 0; axis < 3; ++axis) predict_load(theory, axis);
  for (std::size_t face = 0; face < face_names.size() && theory.in_equilibrium(); ++face) {
    if (!theory.physics.has_wall(face)) continue;
    theory.set("wall_pressure/" + std::string(face_names[face]),
               theory.fluid.wall_pressure(face, theory.temperature));
  }
}

}  // namespace

ObservableKind observe_wall_pressure() {
  ObservableKind kind{.make = make_wall_pressure,
                      .outputs = {{"series/wall_pressure"}},
                      .tables = {&wall_loads_table},
                      .averages = average_wall_pressure,
                      .theory = predict_wall_pressure};
  for (const std::string_view face : face_names) {
    kind.quantities.push_back({.pattern = "wall_pressure/" + std::string(face), .rank = 50});
  }
  return kind;
}

}  // namespace rotorgas
