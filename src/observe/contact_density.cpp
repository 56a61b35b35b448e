// The density of the centres of spheres and ends as they touch each wall. By the contact theorem,
// it is the wall's pressure over kT.
//
// The density falls steeply away from a wall, so a count in a thin layer would be too low.
// Weighting an end at the fraction u of the layer by 9 - 36u + 30u^2 gives instead the value at u =
// 0 of the parabola that fits the density best.

#include <algorithm>

#include "observe/observable.hpp"
#include "observe/tally.hpp"

namespace rotorgas {
namespace {

class ContactDensity final : public Observable {
 public:
  explicit ContactDensity(const Setting& setting) : physics_(setting.physics) {}

  void look(std::span<const Body> bodies) override {
    auto& sums = tally_.local().sums;
    for (const Body& body : bodies) {
      const Species& species = physics_.species[body.species];
      for (int end = 0; end < species.ends(); ++end) {
        const Vec3 centre = end_position(species, body, end);
        const double radius = species.end_radius[end];
        for (std::size_t face = 0; face < sums.size(); ++face) {
          if (!physics_.has_wall(face)) continue;
          const double place = centre[face / 2];
          const double gap = (face % 2 == 0 ? place : physics_.box.size[face / 2] - place) - radius;
          const double u = gap / layer_;
          if (u < 1) sums[face].add(9 + u * (30 * u - 36));
        }
      }
    }
  }

  void sample(Moment& /*moment*/, NamedArrays& rows) override {
    Tally& tally = tally_.gather();
    std::vector<double> densities;
    for (std::size_t face = 0; face < tally.sums.size(); ++face) {
      const double area = physics_.box.volume() / physics_.box.size[face / 2];
      densities.push_back(tally.sums[face].value() / (area * layer_));
    }
    rows.put("series/contact_density", densities, {1, densities.size()},
             "The density of ends that touch x_low, x_high, y_low, y_high, z_low, z_high");
    tally.clear();
  }

 private:
  const Physics& physics_;
  double layer_ = physics_.diameter() / 10;
  SharedTally tally_{face_names.size(), 0};
};

std::unique_ptr<Observable> make_contact_density(const Setting& setting) {
  if (std::ranges::count(setting.physics.box.periodic, false) == 0) return nullptr;
  return on_request<ContactDensity, &ObserveConfig::profiles>(setting);
}

void estimate_contact_density(const StoredSeries& series, Estimates& estimates) {
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    if (!series.config().observe.profiles || !series.physics().has_wall(face)) continue;
    estimates["contact_density/" + std::string(face_names[face])] =
        series.at_samples(series.column("contact_density", face, face_names.size()));
  }
}

}  // namespace

ObservableKind observe_contact_density() {
  return {make_contact_density, estimate_contact_density};
}

}  // namespace rotorgas
