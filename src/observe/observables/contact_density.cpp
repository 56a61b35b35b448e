// The density of the centres of spheres and ends as they touch each wall. By the contact theorem,
// it is the wall's pressure over kT.
//
// The density falls steeply away from a wall, so a count in a thin layer would be too low.
// Weighting an end at the fraction u of the layer by 9 - 36u + 30u^2 gives instead the value at u =
// 0 of the parabola that fits the density best.

#include <algorithm>

#include "observe/blocks/sample_groups.hpp"
#include "observe/observable.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/tally.hpp"

namespace rotorgas {
namespace {

/// The layer is fixed in space, so a wall that vibrates has none.
bool stands(const Physics& physics, std::size_t face) {
  return physics.has_wall(face) && physics.walls[face].amplitude == 0;
}

std::vector<double> contacts_from_samples(const SampleGroups& groups) {
  if (!groups.series.contains("series/contact_density")) return {};
  std::vector<std::vector<double>> columns;
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    columns.push_back(
        groups.looks(groups.series.column("contact_density", face, face_names.size())));
  }
  columns.push_back(groups.looks());
  return groups.table(columns);
}

const TableKind contacts_table{
    .name = "contact_density",
    .description = "The density at each face times the weight of the looks, and that weight",
    .from_samples = contacts_from_samples};

class ContactDensity final : public Observable {
 public:
  explicit ContactDensity(const RunContext& context)
      : physics_(context.physics),
        sums_(context.blocks.table(contacts_table, face_names.size() + 1)) {}

  void look(std::span<const Body> bodies) override {
    auto& sums = tally_.local().sums;
    for (const Body& body : bodies) {
      const Species& species = physics_.species[body.species];
      for (int end = 0; end < species.ends(); ++end) {
        const Vec3 centre = end_position(species, body, end);
        const double radius = species.site(end).radius;
        for (std::size_t face = 0; face < sums.size(); ++face) {
          if (!stands(physics_, face)) continue;
          const double place = centre[face / 2];
          const double gap = (face % 2 == 0 ? place : physics_.box.size[face / 2] - place) - radius;
          const double u = gap / layer_;
          if (u < 1) sums[face].add(9 + u * (30 * u - 36));
        }
      }
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    Tally& tally = tally_.gather();
    std::vector<double> densities;
    for (std::size_t face = 0; face < tally.sums.size(); ++face) {
      const double area = physics_.box.volume() / physics_.box.size[face / 2];
      densities.push_back(tally.sums[face].value() / (area * layer_));
    }
    tally.clear();
    if (when.is_sample) {
      rows.put("series/contact_density", densities, {1, densities.size()},
               "The density of ends that touch x_low, x_high, y_low, y_high, z_low, z_high");
    }
    densities.push_back(1);
    sums_.add(densities, when.weight.clock);
  }

 private:
  const Physics& physics_;
  BlockSums& sums_;
  double layer_ = physics_.diameter() / 10;
  SharedTally tally_{face_names.size(), 0};
};

std::unique_ptr<Observable> make_contact_density(const RunContext& context) {
  if (std::ranges::count(context.physics.box.periodic, false) == 0) return nullptr;
  return construct<ContactDensity>(context);
}

void average_contact_density(Averages& averages) {
  const Physics& physics = averages.physics;
  const auto columns = averages.columns(contacts_table, face_names.size() + 1);
  for (std::size_t face = 0; face < face_names.size() && columns; ++face) {
    if (!stands(physics, face)) continue;
    // An end in the layer counts about three times, at a look that stands for a few flights.
    const double layer =
        physics.box.volume() / physics.box.size[face / 2] * physics.diameter() / 10;
    const double between_looks =
        (averages.end() - averages.start()) / std::max(averages.flights() / 6, 28.0);
    averages.put("contact_density/" + std::string(face_names[face]),
                 {.formula = ratio_of((*columns)(face), (*columns)(face_names.size())),
                  .looked_at = true,
                  .event = 3 / layer * between_looks});
  }
}

void predict_contact_density(const Predictions& theory) {
  for (const std::string_view face : face_names) {
    const auto pressure = theory.mean("wall_pressure/" + std::string(face));
    if (!pressure || !theory.in_equilibrium()) continue;
    theory.set("contact_density/" + std::string(face),
               Prediction{*pressure / theory.temperature, "contact theorem"});
  }
}

}  // namespace

ObservableKind observe_contact_density() {
  ObservableKind kind{.key = flag_key("profiles"),
                      .make = make_contact_density,
                      .outputs = {{"series/contact_density"}},
                      .tables = {&contacts_table},
                      .averages = average_contact_density,
                      .theory = predict_contact_density};
  for (const std::string_view face : face_names) {
    kind.quantities.push_back({.pattern = "contact_density/" + std::string(face), .rank = 60});
  }
  return kind;
}

}  // namespace rotorgas
