#include "setup/given_bodies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "setup/end_hash.hpp"
#include "setup/limits.hpp"
#include "setup/text.hpp"

namespace rotorgas {
namespace {

/// `v` at length 1, or nothing if it is zero. A unit vector keeps its bits, so that a resolved
/// config reads back exactly.
std::optional<Vec3> unit_vector(Vec3 v) {
  const double largest = std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)});
  if (largest == 0) return std::nullopt;
  return std::abs(dot(v, v) - 1) < 0x1p-48 ? v : normalized(v / largest);
}

/// Checks given bodies one by one, and names them as the user knows them.
class BodyChecker {
 public:
  BodyChecker(GivenBodies& given, const Physics& physics, Faults& faults)
      : given_(given), physics_(physics), faults_(faults) {
    // Far from the origin, the rounding of a coordinate is itself more than the usual allowance.
    const Vec3 size = physics.box.size;
    slack_ = limits::overlap * physics.diameter() + 0x1p-51 * std::max({size.x, size.y, size.z});
  }

  void tidy(std::size_t i) {
    Body& body = given_.bodies[i];
    const Species& kind = physics_.species[body.species];
    if (kind.shape == Shape::sphere) {
      body.axis = Body{}.axis;
      body.roll_axis = {};
    } else if (const auto axis = unit_vector(body.axis)) {
      body.axis = *axis;
    } else {
      return error(i, "is a rotor, so its axis cannot be zero");
    }
    const double along = dot(body.angular_velocity, body.axis);
    if (!kind.solid && !warned_ && std::abs(along) > 1e-3 * norm(body.angular_velocity)) {
      faults_.warn(place(i), name(i),
                   "point ends cannot spin about the axis; that part is dropped");
      warned_ = true;
    }
    const double energy = translational_energy(kind, body) + rotational_energy(kind, body);
    if (!(energy < 1e10 * limits::magnitude)) error(i, "moves too fast to simulate");
    for (std::size_t k = 0; k < 3; ++k) {
      if (physics_.box.periodic[k]) {
        wrap(i, k);
      } else {
        check_walls(i, k);
      }
    }
  }

  void check_overlaps() {
    Ends ends;
    for (std::uint32_t i = 0; i < given_.bodies.size(); ++i) {
      ends.add(physics_.species[given_.bodies[i].species], given_.bodies[i], i);
    }
    const EndHash hash(physics_.box, ends, 0);
    for (std::size_t e = 0; e < ends.size() && !faults_.full(); ++e) {
      const std::uint32_t i = ends.owners[e];
      std::optional<std::uint32_t> other;
      double depth = slack_;
      hash.for_each_near(ends.centres[e], ends.radii[e], [&](std::uint32_t near, Vec3 apart) {
        const double overlap = ends.radii[e] + ends.radii[near] - norm(apart);
        if (ends.owners[near] >= i || overlap <= depth) return;
        other = ends.owners[near];
        depth = overlap;
      });
      if (!other) continue;
      const int line = place(*other).line;
      error(i, fmt::format("overlaps {}{} by {:.3g}", name(*other),
                           line > 0 ? fmt::format(" of line {}", line) : "", depth));
    }
  }

 private:
  Place place(std::size_t i) const { return {given_.lines.empty() ? 0 : given_.lines[i]}; }
  std::string name(std::size_t i) const {
    const std::string& species = physics_.species[given_.bodies[i].species].name;
    return fmt::format("body {} ({})", i + 1, species);
  }
  void error(std::size_t i, const std::string& message) {
    faults_.error(place(i), name(i), message);
  }

  void wrap(std::size_t i, std::size_t k) {
    Body& body = given_.bodies[i];
    const double size = physics_.box.size[k];
    double& x = body.position[k];
    if (std::abs(x) > limits::box_diameters * physics_.diameter()) {
      return error(i, "is so far outside the box that its place in it is lost to round-off");
    }
    if (x >= 0 && x < size) return;
    const double turns = std::floor(x / size);
    x = std::clamp(x - turns * size, 0.0, size * (1 - std::numeric_limits<double>::epsilon()));
    body.image[k] += static_cast<std::int64_t>(turns);
  }

  void check_walls(std::size_t i, std::size_t k) {
    Body& body = given_.bodies[i];
    const Species& kind = physics_.species[body.species];
    body.image[k] = 0;
    for (int end = 0; end < kind.ends(); ++end) {
      const double x = end_position(kind, body, end)[k];
      const double low = kind.end_radius[end] - x;
      const double high = x + kind.end_radius[end] - physics_.box.size[k];
      if (std::max(low, high) <= slack_) continue;
      return error(i,
                   fmt::format("reaches {:.3g} into the wall {}; the box spans 0 to {:g} along {}",
                               std::max(low, high), face_names[2 * k + (high > low ? 1 : 0)],
                               physics_.box.size[k], "xyz"[k]));
    }
  }

  GivenBodies& given_;
  const Physics& physics_;
  Faults& faults_;
  double slack_;
  bool warned_ = false;
};

}  // namespace

std::optional<std::size_t> find_species(std::string_view name,
                                        const std::vector<Species>& species) {
  const auto exact = std::ranges::find(species, name, &Species::name);
  if (exact != species.end()) return exact - species.begin();
  const std::string lower = lower_case(trimmed(name));
  const auto alike = [&](const Species& kind) { return lower_case(kind.name) == lower; };
  if (std::ranges::count_if(species, alike) != 1) return std::nullopt;
  return std::ranges::find_if(species, alike) - species.begin();
}

std::string unknown_species(std::string_view name, const std::vector<Species>& species) {
  std::vector<std::string> names;
  names.reserve(species.size());
  for (const Species& kind : species) names.push_back(kind.name);
  return fmt::format("the config has no species {}; {}", excerpt(name), suggestion(name, names));
}

std::vector<Body> settle_bodies(GivenBodies given, const Physics& physics, Faults& faults) {
  BodyChecker checker(given, physics, faults);
  for (std::size_t i = 0; i < given.bodies.size() && !faults.full(); ++i) checker.tidy(i);
  if (!faults.full()) checker.check_overlaps();
  std::vector<Body>& bodies = given.bodies;
  if (!std::ranges::is_sorted(bodies, {}, &Body::species)) {
    std::ranges::stable_sort(bodies, {}, &Body::species);
  }
  for (std::uint32_t i = 0; i < bodies.size(); ++i) bodies[i].id = i;
  return std::move(bodies);
}

}  // namespace rotorgas
