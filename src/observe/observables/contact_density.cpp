// The density of the centres of spheres and ends as they touch each wall. By the contact theorem,
// it is the wall's pressure over kT. Like that, it is taken over the wall's whole area.
//
// The density falls steeply away from a wall, so a count in a thin layer would be too low.
// Weighting an end at the fraction u of the layer by 9 - 36u + 30u^2 gives instead the value at u =
// 0 of the parabola that fits the density best.

#include <algorithm>

#include "model/boundary.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/observable.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/wall_names.hpp"

namespace rotorgas {
namespace {

/// The layer is fixed in space, so a wall that vibrates has none.
std::vector<Boundary> standing_walls(const Physics& physics) {
  std::vector<Boundary> walls = boundaries(physics);
  std::erase_if(walls, [](const Wall& wall) { return wall.amplitude != 0; });
  return walls;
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
        const double radius = end_radius(species, body, end);
        for (const Boundary& wall : walls_) {
          const double u = (wall.distance(centre) - radius) / layer_;
          if (u < 1) sums[wall.index].add(9 + u * (30 * u - 36));
        }
      }
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    std::vector<double> densities = tally_.take_sums();
    for (const Boundary& wall : walls_) densities[wall.index] /= wall.area * layer_;
    if (when.is_sample) {
      rows.put("series/contact_density", densities, {1, densities.size()},
               "The density of ends that touch " + wall_columns(physics_));
    }
    densities.push_back(1);
    sums_.add(densities, when.weight.clock);
  }

 private:
  const Physics& physics_;
  std::vector<Boundary> walls_ = standing_walls(physics_);
  BlockSums& sums_;
  double layer_ = physics_.diameter() / 10;
  SharedTally tally_{face_names.size(), 0};
};

std::unique_ptr<Observable> make_contact_density(const RunContext& context) {
  if (boundaries(context.physics).empty() || context.physics.box.resizes()) return nullptr;
  return construct<ContactDensity>(context);
}

void average_contact_density(Averages& averages) {
  const Physics& physics = averages.physics;
  const auto columns = averages.columns(contacts_table, face_names.size() + 1);
  if (!columns) return;
  for (const Boundary& wall : standing_walls(physics)) {
    // An end in the layer counts about three times, at a look that stands for a few flights.
    const double layer = wall.area * physics.diameter() / 10;
    const double between_looks = averages.duration() / std::max(averages.flights() / 6, 28.0);
    averages.put("contact_density/" + wall.name,
                 {.formula = ratio_of((*columns)(wall.index), (*columns)(face_names.size())),
                  .looked_at = true,
                  .event = 3 / layer * between_looks});
  }
}

void predict_contact_density(const Predictions& theory) {
  for (const Boundary& wall : boundaries(theory.physics)) {
    const auto pressure = theory.mean("wall_pressure/" + wall.name);
    if (!pressure || !theory.in_equilibrium()) continue;
    theory.set("contact_density/" + wall.name,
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
  for (const std::string& wall : all_wall_names()) {
    kind.quantities.push_back({.pattern = "contact_density/" + wall, .rank = 60});
  }
  return kind;
}

}  // namespace rotorgas
