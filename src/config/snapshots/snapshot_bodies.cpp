// Rigid bodies from the places and velocities of their spheres.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/given_bodies.hpp"
#include "config/snapshots/molecules.hpp"
#include "input/text.hpp"

namespace rotorgas {
namespace {

/// A species' spheres, and the three of them that settle a body's orientation.
struct SiteFrame {
  explicit SiteFrame(const Species& kind) : sites(kind.sites()) {
    for (std::size_t e = 0; e < sites.size(); ++e) {
      if (norm(arm(e)) > norm(arm(far))) far = e;
      mass += sites[e].mass;
    }
    for (std::size_t e = 0; e < sites.size(); ++e) {
      if (area(e) > area(aside)) aside = e;
    }
    if (area(aside) < 1e-6 * dot(arm(far), arm(far))) aside = 0;
  }

  Vec3 arm(std::size_t e) const { return sites[e].position - sites[0].position; }
  double area(std::size_t e) const { return norm(cross(arm(far), arm(e))); }

  std::vector<Site> sites;
  double mass = 0;
  std::size_t far = 0;    ///< the furthest from the first; 0 if there is no other
  std::size_t aside = 0;  ///< the furthest from the line through those two; 0 if all lie on it
};

/// From a molecule's first particle to another, which should be `expected` away. The file may hold
/// them in two images of its box, and a long bond need not lead to the nearest.
Vec3 arm_between(const Snapshot& snapshot, const Atom& first, const Atom& other, double expected) {
  const Vec3 plain = other.position - first.position;
  if (!snapshot.box_size) return plain;
  Vec3 by_images = plain;
  Vec3 nearest = plain;
  for (std::size_t k = 0; k < snapshot.dimensions; ++k) {
    const double size = (*snapshot.box_size)[k];
    by_images[k] += static_cast<double>(other.image[k] - first.image[k]) * size;
    if (snapshot.periodic[k]) nearest[k] -= size * std::round(plain[k] / size);
  }
  const auto misfit = [&](Vec3 arm) { return std::abs(norm(arm) - expected); };
  return misfit(by_images) <= std::max(misfit(nearest), 1e-3 * expected) ? by_images : nearest;
}

/// Three unit vectors at right angles: along `along`, and then towards `aside`.
std::array<Vec3, 3> triad(Vec3 along, Vec3 aside) {
  const Vec3 first = normalized(along);
  const Vec3 across = cross(first, aside);
  const Vec3 third = norm(across) > 0 ? normalized(across) : perpendicular(first);
  return {first, cross(third, first), third};
}

void orient(const Species& kind, const SiteFrame& frame, const std::vector<Vec3>& arms,
            Body& body) {
  const auto own = triad(frame.arm(frame.far), frame.arm(frame.aside));
  const auto world = triad(arms[frame.far], arms[frame.aside]);
  const auto turned = [&](std::size_t k) {
    return world[0] * own[0][k] + world[1] * own[1][k] + world[2] * own[2][k];
  };
  set_axes(kind, body, turned(2), turned(0));
}

/// The spheres' own spin gives whatever their velocities leave open.
Vec3 spin_of(const Molecule& molecule, const SiteFrame& frame, const std::vector<Vec3>& arms,
             Vec3 own_spin) {
  const auto relative = [&](std::size_t e) {
    return molecule.ends[e]->velocity - molecule.ends[0]->velocity;
  };
  const Vec3 along = normalized(arms[frame.far]);
  const Vec3 across = cross(along, relative(frame.far)) / norm(frame.arm(frame.far));
  if (frame.aside == 0) return across + along * dot(own_spin, along);
  const Vec3 lever = cross(along, arms[frame.aside]);
  const Vec3 left = relative(frame.aside) - cross(across, arms[frame.aside]);
  return across + along * (dot(left, lever) / dot(lever, lever));
}

/// Also gives how far the worst of its spheres is from where the species has it.
std::pair<Body, double> rigid_body(const Snapshot& snapshot, const Molecule& molecule,
                                   const Species& kind, const SiteFrame& frame) {
  const Atom& first = *molecule.ends[0];
  Body body{.position = first.position,
            .image = first.image,
            .velocity = first.velocity,
            .species = static_cast<std::uint32_t>(molecule.species)};
  if (frame.far == 0) {
    if (kind.flat && kind.has_axis()) set_axes(kind, body, {1, 0, 0}, {0, 0, 1});
    body.angular_velocity = first.angular_velocity + first.angular_momentum / kind.inertia();
    return {body, 0};
  }
  std::vector<Vec3> arms;
  arms.reserve(frame.sites.size());
  Vec3 own_spin;
  for (std::size_t e = 0; e < frame.sites.size(); ++e) {
    const Atom& atom = *molecule.ends[e];
    const Site& site = frame.sites[e];
    const double share = site.mass / frame.mass;
    arms.push_back(arm_between(snapshot, first, atom, norm(frame.arm(e))));
    body.position += arms[e] * share;
    body.velocity += (atom.velocity - first.velocity) * share;
    own_spin += atom.angular_velocity * share +
                atom.angular_momentum / (0.4 * frame.mass * site.radius * site.radius);
  }
  if (!(norm(arms[frame.far]) > 0) ||
      (frame.aside != 0 && !(norm(cross(arms[frame.far], arms[frame.aside])) > 0))) {
    return {body, HUGE_VAL};
  }
  orient(kind, frame, arms, body);
  body.angular_velocity = spin_of(molecule, frame, arms, own_spin);
  double misfit = 0;
  for (int end = 0; end < kind.ends(); ++end) {
    misfit = std::max(misfit, norm(end_position(kind, body, end) - (first.position + arms[end])));
  }
  return {body, misfit};
}

}  // namespace

GivenBodies snapshot_bodies(const Snapshot& snapshot, const std::string& origin,
                            const std::vector<Species>& species, bool fit) {
  Diagnostics diagnostics(origin);
  if (snapshot.atoms.empty()) diagnostics.refuse({}, "", "its last frame has no particles");
  for (const std::string& warning : snapshot.warnings) diagnostics.warn({}, "", warning);
  const std::vector<SiteFrame> frames(species.begin(), species.end());
  GivenBodies given{.origin = origin,
                    .has_velocities = snapshot.has_velocities,
                    .box_size = snapshot.box_size,
                    .box_precision = 1e-7,  // GSD has single precision
                    .dimensions = snapshot.dimensions,
                    .from_simulation = true};
  double largest_misfit = 0;
  for (const Molecule& molecule : find_molecules(snapshot, species, diagnostics)) {
    const Species& kind = species[molecule.species];
    const auto [body, misfit] = rigid_body(snapshot, molecule, kind, frames[molecule.species]);
    if (misfit > 1e-3 * kind.reach()) {
      largest_misfit = std::max(largest_misfit, misfit);
      if (!fit || misfit > kind.reach()) {
        diagnostics.refuse(
            {molecule.ends[0]->line}, molecule.name(),
            fmt::format(
                "has another bond length or shape than the species {}, with a sphere {:.3g} "
                "from its place{}",
                excerpt(kind.name), misfit,
                fit ? "" : "; initial.fit = true gives it the species' own"));
      }
    }
    given.bodies.push_back(body);
    given.lines.push_back(molecule.ends[0]->line);
  }
  if (largest_misfit > 0) {
    diagnostics.warn({}, "initial.fit",
                     fmt::format("giving molecules the shapes of their species moved spheres by up "
                                 "to {:.3g}",
                                 largest_misfit));
  }
  given.warnings = diagnostics.warnings();
  return given;
}

}  // namespace rotorgas
