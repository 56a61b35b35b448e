#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "import/columns.hpp"
#include "import/match_species.hpp"
#include "import/molecule_geometry.hpp"
#include "import/names.hpp"
#include "input/text.hpp"
#include "model/axes.hpp"

namespace rotorgas {
namespace {

/// A body, and how badly its particles suit it.
struct JoinedBody {
  GivenBody body;
  double misfit = 0;       ///< how far the worst of its spheres is from its place
  double lost_energy = 0;  ///< of the particles' motion that is not the body's
  bool at_home = false;    ///< under shear, its velocity is already that of its image in the box
};

/// Makes the bodies of one species.
class BodyJoiner {
 public:
  BodyJoiner(const Snapshot& snapshot, const Species& kind, Vec3 axis, bool flat, double shear_rate)
      : snapshot_(snapshot),
        kind_(kind),
        frame_(kind.sites()),
        axis_(axis),
        flat_(flat),
        height_(snapshot.box.size.value_or(Vec3{}).y),
        jump_(shear_rate * height_) {}

  JoinedBody join(const Molecule& molecule) const {
    const Atom& first = *molecule.ends[0];
    JoinedBody joined{
        {{.position = first.position, .image = first.image, .scale = molecule.scale}}};
    if (molecule.is_lone() || frame_.far == 0) {
      const Atom& whole = molecule.central != nullptr ? *molecule.central : first;
      orient_like(whole, joined.body);
      move_like(whole, joined.body);
      return joined;
    }
    std::vector<Vec3> arms;
    arms.reserve(frame_.sites.size());
    for (std::size_t e = 0; e < frame_.sites.size(); ++e) {
      arms.push_back(
          arm_between(snapshot_, first, *molecule.ends[e], norm(frame_.arm(e)) * molecule.scale));
      joined.body.position += arms[e] * (frame_.sites[e].mass / kind_.mass());
    }
    if (!(norm(arms[frame_.far]) > 0) ||
        (frame_.aside != 0 && !(norm(cross(arms[frame_.far], arms[frame_.aside])) > 0))) {
      return {joined.body, HUGE_VAL};
    }
    orient_by_arms(first, arms, joined.body);
    for (int end = 0; end < kind_.ends(); ++end) {
      const Vec3 place = end_position(kind_, joined.body, end);
      joined.misfit = std::max(joined.misfit, norm(place - (first.position + arms[end])));
    }
    if (molecule.central != nullptr) {
      follow_central(*molecule.central, first, joined.body);
      return joined;
    }
    JoinedBody sliding = moved_by_ends(molecule, arms, joined, jump_);
    if (jump_ == 0) return sliding;
    // LAMMPS's rigid bodies give their particles one velocity on both sides of a sheared face.
    joined = moved_by_ends(molecule, arms, joined, 0);
    joined.at_home = true;
    return joined.lost_energy < sliding.lost_energy / 1e4 - 1e-12 * kind_.mass() * jump_ * jump_
               ? joined
               : sliding;
  }

  /// The engine would do this under the config's shear, which need not be the file's.
  void wrap_across_shear(JoinedBody& joined) const {
    Body& body = joined.body;
    const double boxes = std::floor(body.position.y / height_);
    if (!(std::abs(boxes) < 0x1p52) || boxes == 0) return;
    body.position -= Vec3{snapshot_.box.shear_offset.value_or(0), height_, 0} * boxes;
    body.image[1] += static_cast<std::int64_t>(boxes);
    if (!joined.at_home) body.velocity.x -= boxes * jump_;
  }

 private:
  /// A particle's velocity if its image is at the height `y`.
  Vec3 velocity_at(const Atom& atom, double y, double jump) const {
    if (jump == 0) return atom.velocity;
    double boxes = std::round((y - atom.position.y) / height_);
    if (snapshot_.velocities_in_box) boxes += std::floor(atom.position.y / height_);
    return atom.velocity + Vec3{boxes * jump, 0, 0};
  }

  void orient_like(const Atom& atom, GivenBody& body) const {
    if (!kind_.has_axis()) return;
    if (flat_ && !snapshot_.has_orientations) {
      body.turn(kind_, {1, 0, 0}, {0, 0, 1});
    } else if (kind_.has_frame()) {
      body.turn(kind_, snapshot_.has_orientations ? atom.orientation : body.orientation);
    } else if (snapshot_.has_orientations) {
      body.axis = Axes::of(atom.orientation).to_world(axis_);
    }
  }

  void move_like(const Atom& atom, Body& body) const {
    body.velocity = velocity_at(atom, atom.position.y, jump_);
    if (!kind_.has_axis() || flat_ || atom.angular_momentum == Vec3{}) {
      body.angular_velocity = atom.angular_velocity + atom.angular_momentum / kind_.inertia();
      return;
    }
    const Axes axes = axes_of(body);
    Vec3 spin = axes.to_body(atom.angular_momentum);
    const Vec3 moments = kind_.moments();
    for (std::size_t k = 0; k < 3; ++k) spin[k] = moments[k] > 0 ? spin[k] / moments[k] : 0;
    body.angular_velocity = axes.to_world(spin);
  }

  void orient_by_arms(const Atom& first, const std::vector<Vec3>& arms, GivenBody& body) const {
    // Spheres on a line do not tell how a cluster is turned about it. Our exports do.
    if (kind_.has_frame() && frame_.aside == 0 && snapshot_.has_orientations &&
        !snapshot_.gas.empty()) {
      body.turn(kind_, first.orientation);
      const Vec3 line = axes_of(body).to_world(frame_.arm(frame_.far) * body.scale);
      if (norm(line - arms[frame_.far]) < 1e-3 * norm(line)) return;
    }
    const Axes own = frame_.axes();
    const Axes world = triad(arms[frame_.far], arms[frame_.aside]);
    const auto turned = [&](std::size_t k) {
      return world.to_world({own.x[k], own.y[k], own.z[k]});
    };
    const bool upright = flat_ && frame_.aside == 0 && turned(2).z == 0;
    body.turn(kind_, turned(2), upright ? Vec3{0, 0, 1} : turned(0));
  }

  /// Only the central particle's motion is sure to be in the file.
  void follow_central(const Atom& central, const Atom& first, Body& body) const {
    const Vec3 offset = arm_between(snapshot_, central, first, norm(frame_.sites[0].position)) +
                        (body.position - first.position);
    move_like(central, body);
    body.position = central.position + offset;
    body.image = central.image;
    body.velocity += cross(body.angular_velocity, offset);
  }

  /// The spheres' own spin gives whatever their velocities leave open.
  JoinedBody moved_by_ends(const Molecule& molecule, const std::vector<Vec3>& arms,
                           JoinedBody joined, double jump) const {
    Body& body = joined.body;
    const Vec3 start = molecule.ends[0]->position;
    std::vector<Vec3> velocities;
    Vec3 own_spin;
    for (std::size_t e = 0; e < arms.size(); ++e) {
      const Atom& atom = *molecule.ends[e];
      const Site& site = frame_.sites[e];
      const double share = site.mass / kind_.mass();
      velocities.push_back(velocity_at(atom, start.y + arms[e].y, jump));
      if (e == 0) body.velocity = velocities[0];
      body.velocity += (velocities[e] - velocities[0]) * share;
      own_spin += atom.angular_velocity * share +
                  atom.angular_momentum / (0.4 * kind_.mass() * site.radius * site.radius);
    }
    const auto relative = [&](std::size_t e) { return velocities[e] - velocities[0]; };
    const Vec3 along = normalized(arms[frame_.far]);
    const Vec3 across =
        cross(along, relative(frame_.far)) / (norm(frame_.arm(frame_.far)) * body.scale);
    if (frame_.aside == 0) {
      body.angular_velocity = across + along * dot(own_spin, along);
    } else {
      const Vec3 lever = cross(along, arms[frame_.aside]);
      const Vec3 left = relative(frame_.aside) - cross(across, arms[frame_.aside]);
      body.angular_velocity = across + along * (dot(left, lever) / dot(lever, lever));
    }
    for (std::size_t e = 0; e < arms.size(); ++e) {
      const Atom& atom = *molecule.ends[e];
      const Vec3 slip = velocities[e] - body.velocity -
                        cross(body.angular_velocity, start + arms[e] - body.position);
      const Vec3 twist = atom.angular_velocity - body.angular_velocity;
      joined.lost_energy += frame_.sites[e].mass * dot(slip, slip) / 2;
      if (atom.angular_velocity != Vec3{})
        joined.lost_energy += atom.moments.z * dot(twist, twist) / 2;
    }
    return joined;
  }

  const Snapshot& snapshot_;
  const Species& kind_;
  SiteFrame frame_;
  Vec3 axis_;
  bool flat_;
  double height_;
  double jump_;  ///< how much faster the image one box up moves along x
};

/// An orientation that was rounded tips a plane's axes and spins a little.
void level(Body& body) {
  Vec3& spin = body.angular_velocity;
  if (std::abs(spin.x) + std::abs(spin.y) < 1e-5 * std::abs(spin.z)) spin = {0, 0, spin.z};
  if (std::abs(body.axis.z) < 1e-5) body.axis.z = 0;
}

void refuse_other_count(const Snapshot& snapshot, const Molecule& molecule, const Species& kind,
                        const Diagnostics& diagnostics) {
  if (kind.ends() == std::ssize(molecule.ends) ||
      (molecule.is_lone() && snapshot.has_orientations)) {
    return;
  }
  molecule.refuse(diagnostics,
                  molecule.is_lone()
                      ? fmt::format("is a {} of the species {}, and this frame has no orientations",
                                    kind.shape->design.kind, excerpt(kind.name))
                      : fmt::format("has {} particles, and the species {} has {} spheres",
                                    molecule.ends.size(), excerpt(kind.name), kind.ends()));
}

}  // namespace

GivenBodies snapshot_bodies(const Snapshot& snapshot, const std::vector<SpeciesGroup>& groups,
                            const Physics& physics, double shear_rate, bool fit,
                            Diagnostics& diagnostics) {
  GivenBodies given{.origin = diagnostics.origin(),
                    .no_motion = snapshot.no_motion,
                    .box_size = snapshot.box.size,
                    .box_precision = snapshot.box.precision,
                    .place_precision = snapshot.place_precision,
                    .dimensions = snapshot.dimensions,
                    .from_simulation = true};
  for (const SpeciesGroup& group : groups)
    given.lines.resize(given.lines.size() + group.molecules.size());
  given.bodies.resize(given.lines.size());
  const bool sheared = shear_rate != 0 || physics.box.shear_rate != 0 ||
                       (snapshot.box.shear_offset.value_or(0) != 0 &&
                        (!snapshot.box.periodic || (*snapshot.box.periodic)[1]));
  double largest_misfit = 0;
  double energy = 0;
  double lost_energy = 0;
  for (const SpeciesGroup& group : groups) {
    const auto named = find_species(group.name, physics.species);
    if (!named) diagnostics.refuse({}, "", unknown_species(group.name, physics.species));
    const std::size_t s = named.value_or(0);
    const Species& kind = physics.species.at(s);
    const BodyJoiner joiner(snapshot, kind, group.axis, physics.box.flat(), shear_rate);
    for (const Molecule* molecule : group.molecules) {
      refuse_other_count(snapshot, *molecule, kind, diagnostics);
      if (!kind.fixed && std::ranges::any_of(molecule->ends, &Atom::fixed))
        diagnostics.refuse({molecule->ends[0]->line}, "", column_refusal("move_mask"));
      JoinedBody joined = joiner.join(*molecule);
      if (joined.misfit > 1e-3 * kind.reach() * molecule->scale) {
        largest_misfit = std::max(largest_misfit, joined.misfit);
        if (!fit || joined.misfit > kind.reach() * molecule->scale) {
          molecule->refuse(
              diagnostics,
              fmt::format("has another bond length or shape than the species {}, with a sphere "
                          "{:.3g} from its place{}",
                          excerpt(kind.name), joined.misfit,
                          fit ? "" : "; initial.fit = true gives it the species' own"));
        }
      }
      if (physics.box.flat()) level(joined.body);
      if (sheared) joiner.wrap_across_shear(joined);
      joined.body.species = static_cast<std::uint32_t>(s);
      energy += translational_energy(kind, joined.body) + rotational_energy(kind, joined.body);
      lost_energy += joined.lost_energy;
      given.bodies[molecule->index] = joined.body;
      given.lines[molecule->index] = molecule->ends[0]->line;
    }
  }
  if (largest_misfit > 0) {
    diagnostics.warn({}, "initial.fit",
                     fmt::format("giving molecules the shapes of their species moved spheres by up "
                                 "to {:.3g}",
                                 largest_misfit));
  }
  if (lost_energy > 1e-5 * energy) {
    diagnostics.warn(
        {}, "",
        fmt::format(
            "its molecules do not move as rigid bodies{}, and {:.2g}% of the kinetic energy "
            "is lost in making them so",
            sheared && shear_rate == 0 ? ", perhaps as box.shear_rate is not given" : "",
            100 * lost_energy / (energy + lost_energy)));
  }
  given.warnings = diagnostics.warnings();
  return given;
}

}  // namespace rotorgas
