// Density, temperatures and alignment of each species in slabs across each walled axis. A body
// belongs to the slab that holds its centre of mass.

#include <algorithm>

#include "observe/block_sums.hpp"
#include "observe/observable.hpp"

namespace rotorgas {
namespace {

class Profiles final : public Observable {
 public:
  explicit Profiles(const Setting& setting) : setting_(setting), box_(setting.physics.box) {
    for (std::size_t k = 0; k < 3; ++k) {
      if (box_.periodic[k]) continue;
      const double tenths = 10 * box_.size[k] / setting.physics.diameter();
      const auto slabs = static_cast<std::size_t>(std::clamp(tenths + 0.5, 16.0, 500.0));
      axes_.push_back({k, slabs, columns_});
      columns_ += slabs * setting.kinds.size() * quantities;
    }
  }

  void sample(Moment& moment, NamedArrays& /*rows*/) override {
    if (!moment.averaged || axes_.empty()) return;
    std::vector<double> sums(columns_);
    sums[0] = 1;
    for (const Body& body : moment.bodies()) {
      const double moving = setting_.twice_thermal_energy(body);
      const double spinning = setting_.thermal_part(body, setting_.twice_spin_energy(body));
      for (const Axis& axis : axes_) {
        const auto slabs = static_cast<double>(axis.slabs);
        const double place = body.position[axis.index] / box_.size[axis.index] * slabs;
        const auto slab = static_cast<std::size_t>(std::clamp(place, 0.0, slabs - 1));
        const double cosine = body.axis[axis.index];
        double* slot = &sums[column(axis, body.species, slab)];
        slot[0] += 1;
        slot[translation] += moving;
        slot[rotation] += spinning;
        slot[alignment] += 1.5 * cosine * cosine - 0.5;
      }
    }
    sums_.add(sums);
  }

  void totals(NamedArrays& arrays) const override {
    if (sums_.samples() == 0) return;
    for (const Axis& axis : axes_) {
      const std::string folder = std::string("profiles/") + "xyz"[axis.index];
      std::vector<double> edges;
      for (std::size_t slab = 0; slab <= axis.slabs; ++slab) {
        edges.push_back(box_.size[axis.index] * static_cast<double>(slab) /
                        static_cast<double>(axis.slabs));
      }
      arrays.put(folder + "/edges", edges, {}, "The edges of the slabs");
      for (std::size_t s = 0; s < setting_.kinds.size(); ++s) {
        if (setting_.physics.species[s].count == 0) continue;
        put_species(arrays, folder + "/" + setting_.kinds[s].name, axis, s);
      }
    }
  }

  void keep(Archive& archive) override { sums_.keep(archive, "profiles"); }

 private:
  struct Axis {
    std::size_t index;
    std::size_t slabs;
    std::size_t first_column;
  };

  // A slab's columns are the count of its bodies, then these.
  static constexpr std::size_t translation = 1;
  static constexpr std::size_t rotation = 2;
  static constexpr std::size_t alignment = 3;
  static constexpr std::size_t quantities = 4;

  static std::size_t column(const Axis& axis, std::size_t species, std::size_t slab) {
    return axis.first_column + (species * axis.slabs + slab) * quantities;
  }

  void put_species(NamedArrays& arrays, const std::string& folder, const Axis& axis,
                   std::size_t s) const {
    const auto curve = [&](std::size_t quantity, double factor) {
      std::vector<Estimate> points;
      for (std::size_t slab = 0; slab < axis.slabs; ++slab) {
        const std::size_t count = column(axis, s, slab);
        points.push_back(scaled(sums_.ratio(count + quantity, quantity == 0 ? 0 : count), factor));
      }
      return points;
    };
    const Species& species = setting_.physics.species[s];
    const auto bodies = static_cast<double>(species.count);
    put_curve(arrays, folder + "/density",
              curve(0, static_cast<double>(axis.slabs) / box_.volume()),
              "Centres of mass in a unit of volume");
    put_curve(arrays, folder + "/translational_temperature",
              curve(translation, bodies / setting_.freedom.translational[s]),
              "The temperature of translation; 0 in a slab that was always empty");
    if (setting_.kinds[s].spin_freedom > 0) {
      put_curve(arrays, folder + "/rotational_temperature",
                curve(rotation, bodies / setting_.freedom.rotational[s]),
                "The temperature of rotation; 0 in a slab that was always empty");
    }
    if (species.shape == Shape::rotor) {
      put_curve(arrays, folder + "/alignment", curve(alignment, 1),
                "P2 of the angle between rod and axis: 1 along the axis, -1/2 flat on the wall");
    }
  }

  const Setting& setting_;
  Box box_;
  std::vector<Axis> axes_;
  std::size_t columns_ = 1;  ///< column 0 counts the samples
  BlockSums sums_;
};

}  // namespace

ObservableKind observe_profiles() { return {on_request<Profiles, &ObserveConfig::profiles>}; }

}  // namespace rotorgas
