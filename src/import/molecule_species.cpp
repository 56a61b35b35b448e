#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "import/match_species.hpp"
#include "import/molecule_geometry.hpp"
#include "import/species_draft.hpp"
#include "input/text.hpp"
#include "model/shapes/cluster.hpp"
#include "model/shapes/inertia.hpp"

namespace rotorgas {
namespace {

/// The axis of the one value that differs from the other two.
std::optional<Vec3> odd_axis(Vec3 values) {
  for (std::size_t k = 0; k < 3; ++k) {
    const double next = values[(k + 1) % 3];
    Vec3 axis;
    axis[k] = 1;
    if (about_equal(next, values[(k + 2) % 3]) && !about_equal(next, values[k])) return axis;
  }
  return std::nullopt;
}

/// The tensor that has these moments about these axes.
InertiaTensor tensor_of(Vec3 moments, const Axes& axes = {}) {
  moments = {as_typed(moments.x), as_typed(moments.y), as_typed(moments.z)};
  InertiaTensor tensor;
  for (std::size_t k = 0; k < 3; ++k) {
    tensor[k] = axes.to_world(each_times(moments, {axes.x[k], axes.y[k], axes.z[k]}));
  }
  return tensor;
}

/// That of spheres whose own moments add up to `own`.
InertiaTensor tensor_of(std::vector<Site> sites, double own) {
  const double mass = total_mass(sites);
  Vec3 centre;
  for (const Site& site : sites) centre += site.position * (site.mass / mass);
  for (Site& site : sites) site.position -= centre;
  return tensor_of_centres(sites, tensor_of({own, own, own}));
}

class GroupReader {
 public:
  GroupReader(const Snapshot& snapshot, SpeciesGroup& group, bool flat, Diagnostics& diagnostics)
      : snapshot_(snapshot),
        group_(group),
        first_(*group.molecules[0]),
        stated_(group.stated != nullptr ? *group.stated : PartSpecies{}),
        flat_(flat),
        diagnostics_(diagnostics) {}

  PartSpecies read() {
    if (first_.central != nullptr && central_is_a_sphere()) add_central_spheres();
    order_ends();
    order_by_places();
    refuse_unlike();
    if (first_.central == nullptr) warn_of_first_mismatch();
    // An export that was edited since has the species that its particles give.
    if (const Species* own = group_.own;
        own != nullptr && own->ends() == std::ssize(first_.ends) &&
        mismatches(first_, own->sites()) == 0 &&
        wanted(own->shape->design.kind) == own->shape->design.kind) {
      return own_species(*own, group_.stated, flat_);
    }
    const auto found = drafted_species(group_.name, first_.is_lone() ? particle() : molecule(),
                                       group_.stated, flat_);
    if (!found) {
      first_.refuse(diagnostics_,
                    fmt::format("has moments of inertia that are not those of its shape; give the "
                                "species {} a shape that has them, or an inertia",
                                excerpt(group_.name)));
    }
    return found.value_or(PartSpecies{});
  }

 private:
  std::string wanted(const std::string& natural) const {
    return stated_.has_shape ? stated_.kind.shape->design.kind : natural;
  }

  void warn_of_config(const Molecule& molecule) const {
    diagnostics_.warn({molecule.ends[0]->line}, molecule.name(),
                      fmt::format("has another radius or mass than the species {}; those of the "
                                  "config hold",
                                  excerpt(group_.name)));
  }

  /// Scaled bodies have been compared with the first, whose rounding is not theirs.
  void warn_of_first_mismatch() const {
    const std::vector<Site> sites = known_sites(stated_);
    for (const Molecule* molecule : group_.molecules) {
      if (mismatches(*molecule, sites) > 0) return warn_of_config(*molecule);
      if (scaled_) return;
    }
  }

  double mass_of_ends() const {
    double mass = 0;
    for (const Atom* atom : first_.ends) mass += atom == first_.central ? 0 : as_typed(atom->mass);
    return mass;
  }

  /// HOOMD leaves that to the forces, which no file holds. Sizes and masses mostly tell.
  bool central_is_a_sphere() const {
    const Atom& central = *first_.central;
    const Atom& end = *first_.ends[0];
    if (stated_.is_whole()) return stated_.kind.ends() > std::ssize(first_.ends);
    if (first_.ends.size() == 1) return true;
    const bool own_size = central.radius > 0 && central.radius != 0.5;
    const bool no_mass = about_equal(central.mass, mass_of_ends());
    if (central.radius == 0 && end.radius > 0) return false;
    if (own_size != no_mass) return own_size;
    const bool sphere = about_equal(central.mass, mass_of_ends() + end.mass);
    diagnostics_.warn({}, first_.name(),
                      fmt::format("its central particle is taken {}; if that is wrong, give the "
                                  "species {} its shape",
                                  sphere ? "as a sphere, since it has a sphere's share of the mass"
                                         : "as no sphere",
                                  excerpt(group_.name)));
    return sphere;
  }

  /// It goes where the config has its sphere at the centre of mass, or else first.
  void add_central_spheres() {
    const std::vector<Site> sites = known_sites(stated_);
    const auto at =
        std::ranges::min_element(sites, {}, [](const Site& site) { return norm(site.position); }) -
        sites.begin();
    for (Molecule* molecule : group_.molecules) {
      molecule->ends.insert(molecule->ends.begin() + std::min(at, std::ssize(molecule->ends)),
                            molecule->central);
    }
  }

  std::vector<Site> first_sites() const {
    std::vector<Site> sites;
    for (const Atom* atom : first_.ends)
      sites.push_back({{}, as_typed(atom->radius), as_typed(atom->mass)});
    return sites;
  }

  /// Radii and masses tell a rotor's ends apart: the config's, or else the first molecule's.
  void order_ends() {
    const auto turn_to = [](Molecule& molecule, const std::vector<Site>& sites) {
      if (molecule.ends.size() != 2) return;
      if (mismatches(molecule, sites, true) < mismatches(molecule, sites)) {
        std::swap(molecule.ends[0], molecule.ends[1]);
      }
    };
    if (group_.own == nullptr) turn_to(first_, known_sites(stated_));
    const std::vector<Site> sites = first_sites();
    for (Molecule* molecule : group_.molecules) turn_to(*molecule, sites);
  }

  /// The config may list a cluster's spheres in any order. The place of a central particle tells
  /// which end is the heavier, as the masses of HOOMD's other particles do not.
  void order_by_places() {
    const std::vector<Site> sites = known_sites(stated_);
    const bool balanced = first_.central != nullptr && stated_.has_masses;
    if (group_.own != nullptr || sites.size() != first_.ends.size() || sites.size() < 2 ||
        (!stated_.kind.has_frame() && !balanced)) {
      return;
    }
    std::vector<Vec3> places = mean_places(snapshot_, {&first_}, flat_);
    if (!stated_.kind.has_frame()) {
      const double scale = stated_.kind.shape->hull.length / norm(places[0] - places[1]);
      for (Vec3& place : places) place = place * scale;
    }
    const auto has_size = [&](std::size_t found, std::size_t own) {
      const Site size{{}, sites[own].radius, first_.central != nullptr ? 0 : sites[own].mass};
      return mismatches({{first_.ends[found]}}, {size}) == 0;
    };
    const auto has_arm = [&](std::size_t found, std::size_t own) {
      return !balanced || std::abs(norm(places[found]) - norm(sites[own].position)) <
                              1e-3 * stated_.kind.reach();
    };
    for (const auto by : {std::array{true, true}, {true, false}, {false, true}, {false, false}}) {
      const auto order = matching_order(places, sites, [&](std::size_t found, std::size_t own) {
        return (!by[0] || has_arm(found, own)) && (!by[1] || has_size(found, own));
      });
      if (order.empty()) continue;
      for (Molecule* molecule : group_.molecules) {
        const std::vector<const Atom*> ends = molecule->ends;
        for (std::size_t e = 0; e < ends.size() && ends.size() == order.size(); ++e)
          molecule->ends[e] = ends[order[e]];
      }
      return;
    }
  }

  /// What differs between two particles that should be alike, unless the config settles it.
  const char* difference(const Atom& a, const Atom& b) const {
    const auto same = scaled_ ? alike_but_for_scale : about_equal;
    const auto differ = [&](Vec3 u, Vec3 v) {
      return norm(u - v) > (scaled_ ? 1e-3 : 1e-5) * norm(u + v);
    };
    if (!stated_.has_radii && (!same(a.radius, b.radius) || differ(a.semi_axes, b.semi_axes))) {
      return "shape";
    }
    if (!stated_.has_masses && !same(a.mass, b.mass)) return "mass";
    const bool alike = same(a.radius, b.radius) && same(a.mass, b.mass);
    return alike && !stated_.has_inertia && differ(a.moments, b.moments) ? "inertia" : nullptr;
  }

  void refuse_unlike() const {
    for (const Molecule* molecule : group_.molecules) {
      if (molecule->ends.size() != first_.ends.size()) {
        molecule->refuse(diagnostics_, "has another number of particles than " + first_.name());
      }
      for (std::size_t e = 0; e <= first_.ends.size(); ++e) {
        const bool central = e == first_.ends.size();
        const Atom* a = central ? molecule->central : molecule->ends[e];
        const Atom* b = central ? first_.central : first_.ends[e];
        const char* what = a == nullptr || b == nullptr ? nullptr : difference(*a, *b);
        if (what == nullptr) continue;
        molecule->refuse(
            diagnostics_,
            fmt::format("has another {} than {}, and the bodies of the species {} can differ only "
                        "by a scale; give each kind a type of its own, or state it in the config",
                        what, first_.name(), excerpt(group_.name)));
      }
    }
  }

  ParticleShape shape_of(const Atom& atom) const {
    if (const auto [radius, zero, length] = atom.semi_axes; radius > 0 && zero == 0) {
      const Vec3 half{0, 0, as_typed(length) / 2};
      return {{{half, as_typed(radius)}, {-half, as_typed(radius)}}, true};
    }
    if (atom.semi_axes != Vec3{}) {
      return {.foreign = fmt::format("the shape of an ellipsoid, of semi-axes {:g}, {:g} and {:g}",
                                     atom.semi_axes.x, atom.semi_axes.y, atom.semi_axes.z)};
    }
    return snapshot_.shapes.empty() ? ParticleShape{} : snapshot_.shapes[atom.type];
  }

  [[noreturn]] void refuse_shape(const std::string& what) const {
    first_.refuse(diagnostics_,
                  fmt::format("has {}, which no body here has; to put another in its place, give "
                              "the species {} a shape and its sizes",
                              what, excerpt(group_.name)));
  }

  Vec3 axis_of(const Atom& atom, const ParticleShape& shape) const {
    if (shape.spheres.size() == 2 && shape.spheres[0].position != shape.spheres[1].position) {
      return normalized(shape.spheres[0].position - shape.spheres[1].position);
    }
    if (flat_) return atom.semi_axes.y > atom.semi_axes.x ? Vec3{0, 1, 0} : Vec3{1, 0, 0};
    return odd_axis(atom.semi_axes).value_or(odd_axis(atom.moments).value_or(Vec3{0, 0, 1}));
  }

  /// A body that is one particle of the file.
  SpeciesDraft particle() {
    const Atom& atom = *first_.ends[0];
    const ParticleShape shape = shape_of(atom);
    const bool replaced =
        stated_.has_shape && stated_.has_radii && (stated_.has_places || !stated_.kind.has_axis());
    if (!shape.foreign.empty() && !replaced) refuse_shape(shape.foreign);
    if (shape.spheres.size() > most_cluster_spheres) refuse_shape("a union of very many spheres");
    group_.axis = axis_of(atom, shape);
    const std::string chosen = wanted(shape.swept ? "capsule" : "cluster");
    SpeciesDraft draft = lone_draft(shape.is_round() ? as_typed(atom.radius) : 0,
                                    as_typed(atom.mass), group_.stated, group_.axis);
    if (chosen == "cluster" ? !shape.spheres.empty()
                            : chosen != "sphere" && shape.spheres.size() == 2) {
      draft = {chosen, shape.spheres};
      for (Site& site : draft.sites) site.mass = site.radius * site.radius * site.radius;
      share_mass(draft.sites, as_typed(atom.mass));
    }
    if (atom.moments != Vec3{}) draft.inertia = tensor_of(atom.moments);
    return draft;
  }

  /// Moves the spheres to where the config has them, and gives the old frame's axes in the new.
  Axes take_stated_frame(std::vector<Site>& sites) const {
    if (!stated_.has_places || !stated_.kind.has_frame() ||
        stated_.kind.ends() != std::ssize(sites)) {
      return {};
    }
    const SiteFrame stated(stated_.kind.shape->given);
    const Vec3 along = sites[stated.far].position - sites[0].position;
    const Axes own = triad(along, sites[stated.aside].position - sites[0].position);
    for (std::size_t e = 0; e < sites.size(); ++e) sites[e].position = stated.sites[e].position;
    if (flat_ || stated.far == 0 || !(norm(along) > 0)) return {};
    const auto turned = [&](Vec3 v) { return stated.axes().to_world(own.to_body(v)); };
    return {turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})};
  }

  /// HOOMD has no use for the masses of a rigid body's spheres, so they are at best a hint.
  void share_central_mass(std::vector<Site>& sites) const {
    const double total = as_typed(first_.central->mass);
    const double rest = total - mass_of_ends();
    for (std::size_t e = 0; e < sites.size(); ++e) {
      if (first_.ends[e] == first_.central) sites[e].mass = rest > 1e-5 * total ? rest : 0;
    }
    if (std::ranges::count(sites, 0, &Site::mass) > 0) {
      for (Site& site : sites) site.mass = 1;
    }
    // The config's masses are a better one.
    const std::vector<Site> stated = known_sites(stated_);
    const bool given = stated_.has_masses && stated.size() == sites.size();
    for (std::size_t e = 0; e < sites.size() && given; ++e) sites[e].mass = stated[e].mass;
    share_mass(sites, total);
    if (given && !std::ranges::equal(sites, stated, about_equal, &Site::mass, &Site::mass))
      warn_of_config(first_);
    if (sites[0].mass > 0 || stated_.has_masses) return;
    first_.refuse(diagnostics_,
                  fmt::format("has its central particle where no masses of its spheres have their "
                              "centre; give the species {} its masses",
                              excerpt(group_.name)));
  }

  SpeciesDraft molecule() const {
    SpeciesDraft draft{wanted(first_.ends.size() == 2 ? "rotor" : "cluster"), first_sites()};
    const std::vector<Vec3> places = mean_places(snapshot_, group_.molecules, flat_);
    double own_moments = 0;
    for (std::size_t e = 0; e < places.size(); ++e) {
      const Atom& atom = *first_.ends[e];
      if (!stated_.has_radii && &atom != first_.central && !shape_of(atom).is_round()) {
        refuse_shape("a part that is no sphere");
      }
      draft.sites[e].position = places[e];
      own_moments += atom.moments.z;
    }
    if (first_.central != nullptr) share_central_mass(draft.sites);
    const Axes axes = take_stated_frame(draft.sites);
    if (first_.central != nullptr) {
      if (first_.central->moments != Vec3{})
        draft.inertia = tensor_of(first_.central->moments, axes);
    } else if (own_moments > 0 && draft.shape != "capsule") {
      draft.inertia = tensor_of(draft.sites, own_moments);
    } else {
      draft.point_masses = snapshot_.point_masses;
    }
    return draft;
  }

  const Snapshot& snapshot_;
  SpeciesGroup& group_;
  Molecule& first_;
  PartSpecies stated_;
  bool flat_;
  bool scaled_ =
      std::ranges::count(group_.molecules, 1, &Molecule::scale) < std::ssize(group_.molecules);
  Diagnostics& diagnostics_;
};

}  // namespace

PartSpecies molecule_species(const Snapshot& snapshot, SpeciesGroup& group, bool flat,
                             Diagnostics& diagnostics) {
  return GroupReader(snapshot, group, flat, diagnostics).read();
}

}  // namespace rotorgas
