// The normal momentum that each wall takes up, for each unit of its whole area and of time.

#include <algorithm>

#include "observe/observable.hpp"
#include "observe/tally.hpp"

namespace rotorgas {
namespace {

class WallPressure final : public Observable {
 public:
  explicit WallPressure(const Setting& setting) : box_(setting.physics.box) {}

  void accept(std::span<const Impact> impacts) override {
    auto& sums = tally_.local().sums;
    for (const Impact& impact : impacts) {
      if (impact.kind != Impact::Kind::wall) continue;
      const double along_axis = impact.impulse[impact.face / 2];
      sums[impact.face].add(impact.face % 2 == 0 ? along_axis : -along_axis);
    }
  }

  void sample(Moment& moment, NamedArrays& rows) override {
    Tally& tally = tally_.gather();
    std::vector<double> pressures(face_names.size());
    for (std::size_t face = 0; face < pressures.size() && moment.interval > 0; ++face) {
      const double area = box_.volume() / box_.size[face / 2];
      pressures[face] = tally.sums[face].value() / moment.interval / area;
    }
    rows.put("series/wall_pressure", pressures, {1, face_names.size()},
             "The pressure since the sample before on x_low, x_high, y_low, y_high, z_low, z_high");
    tally.clear();
  }

  void keep(Archive& archive) override { tally_.keep(archive, "wall_pressure"); }

 private:
  Box box_;
  SharedTally tally_{face_names.size(), 0};
};

std::unique_ptr<Observable> make_wall_pressure(const Setting& setting) {
  if (std::ranges::count(setting.physics.box.periodic, false) == 0) return nullptr;
  return always<WallPressure>(setting);
}

void estimate_wall_pressure(const StoredSeries& series, Estimates& estimates) {
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    if (!series.physics().has_wall(face)) continue;
    estimates["wall_pressure/" + std::string(face_names[face])] =
        series.over_intervals(series.column("wall_pressure", face, face_names.size()));
  }
}

}  // namespace

ObservableKind observe_wall_pressure() { return {make_wall_pressure, estimate_wall_pressure}; }

}  // namespace rotorgas
