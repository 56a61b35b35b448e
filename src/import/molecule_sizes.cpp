#include <fmt/core.h>

#include <algorithm>

#include "import/body_sizes.hpp"
#include "import/limits.hpp"
#include "import/match_species.hpp"

namespace rotorgas {
namespace {

/// The radius of its largest sphere, whichever end that is.
double radius_of(const Molecule& molecule) {
  double radius = 0;
  for (const Atom* atom : molecule.ends) {
    radius = std::max(radius, atom->semi_axes != Vec3{} ? atom->semi_axes.x : atom->radius);
  }
  return radius;
}

double mass_of(const Molecule& molecule) {
  double mass = 0;
  for (const Atom* atom : molecule.ends) mass += atom->mass;
  return mass;
}

/// In HOOMD the type alone settles the size of a rigid body, and of a particle with a shape.
bool is_sized_by_type(const Snapshot& snapshot, const Molecule& molecule) {
  return molecule.central != nullptr ||
         (!snapshot.shapes.empty() && !snapshot.shapes[molecule.ends[0]->type].is_round());
}

}  // namespace

std::optional<MassRule> divide_out_sizes(Snapshot& snapshot, SpeciesGroup& group, bool flat,
                                         const Diagnostics& diagnostics) {
  const PartSpecies stated = group.stated != nullptr ? *group.stated : PartSpecies{};
  if (is_sized_by_type(snapshot, *group.molecules[0])) return std::nullopt;
  std::vector<double> scales;
  std::vector<double> masses;
  for (const Molecule* molecule : group.molecules) {
    scales.push_back(radius_of(*molecule));
    masses.push_back(mass_of(*molecule));
  }
  const auto unit = unit_radius(scales, stated, group.own);
  if (!unit) return std::nullopt;
  for (std::size_t i = 0; i < scales.size(); ++i) {
    scales[i] /= *unit;
    if (scales[i] >= 1 / limits::scale && scales[i] <= limits::scale) continue;
    group.molecules[i]->refuse(
        diagnostics,
        fmt::format("has {:.3g} times the size of its species, and the limits are {:g} and {:g}; "
                    "give the smallest or the largest a type of their own",
                    scales[i], 1 / limits::scale, limits::scale));
  }
  const MassRule rule(scales, masses, flat);
  if (rule.misfit && !stated.has_masses) {
    group.molecules[*rule.misfit]->refuse(
        diagnostics, mass_refusal(group.molecules[0]->name(), group.name, flat));
  }
  // An angular momentum becomes a spin by the inertia that the body will have.
  const Sizes in_force({}, stated.equal_mass.value_or(rule.sizes.spread.equal_mass), flat ? 2 : 3);
  for (std::size_t i = 0; i < scales.size(); ++i) {
    const double scale = group.molecules[i]->scale = scales[i];
    for (const Atom* end : group.molecules[i]->ends) {
      Atom& atom = snapshot.atoms[end - snapshot.atoms.data()];
      atom.radius /= scale;
      atom.semi_axes = atom.semi_axes / scale;
      atom.mass /= rule.sizes.mass_factor(scale);
      atom.moments = atom.moments / (rule.sizes.mass_factor(scale) * scale * scale);
      atom.angular_momentum = atom.angular_momentum / (in_force.mass_factor(scale) * scale * scale);
    }
  }
  return rule;
}

}  // namespace rotorgas
