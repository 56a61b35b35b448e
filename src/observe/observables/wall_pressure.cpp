// The normal momentum that each wall takes up, for each unit of its whole area and of time.

#include <algorithm>
#include <cmath>

#include "observe/observable.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/tally.hpp"

namespace rotorgas {
namespace {

class WallPressure final : public Observable {
 public:
  explicit WallPressure(const RunContext& context) : box_(context.physics.box) {}

  void accept(std::span<const Impact> impacts) override {
    auto& sums = tally_.local().sums;
    for (const Impact& impact : impacts) {
      if (impact.kind != Impact::Kind::wall) continue;
      const double along_axis = impact.impulse[impact.face / 2];
      sums[impact.face].add(impact.face % 2 == 0 ? along_axis : -along_axis);
    }
  }

  void sample(SampleTime& when, NamedArrays& rows) override {
    Tally& tally = tally_.gather();
    std::vector<double> pressures(face_names.size());
    for (std::size_t face = 0; face < pressures.size() && when.interval > 0; ++face) {
      const double area = box_.volume() / box_.size[face / 2];
      pressures[face] = tally.sums[face].value() / when.interval / area;
    }
    rows.put("series/wall_pressure", pressures, {1, face_names.size()},
             "The pressure since the sample before on x_low, x_high, y_low, y_high, z_low, z_high");
    tally.clear();
  }

  void serialize(Archive& archive) override { tally_.serialize(archive, "wall_pressure"); }

 private:
  Box box_;
  SharedTally tally_{face_names.size(), 0};
};

std::unique_ptr<Observable> make_wall_pressure(const RunContext& context) {
  if (std::ranges::count(context.physics.box.periodic, false) == 0) return nullptr;
  return construct<WallPressure>(context);
}

void estimate_wall_pressure(const StoredSeries& series, Estimates& estimates) {
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    if (!series.physics().has_wall(face)) continue;
    estimates["wall_pressure/" + std::string(face_names[face])] =
        series.over_intervals(series.column("wall_pressure", face, face_names.size()));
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
                      .estimators = {estimate_wall_pressure},
                      .theory = predict_wall_pressure};
  for (const std::string_view face : face_names) {
    kind.quantities.push_back({.pattern = "wall_pressure/" + std::string(face), .rank = 50});
  }
  return kind;
}

}  // namespace rotorgas
