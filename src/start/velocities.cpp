#include <algorithm>
#include <cmath>
#include <span>

#include "model/axes.hpp"
#include "model/drives/drive.hpp"
#include "model/freedom.hpp"
#include "numerics/random.hpp"
#include "spatial/shares.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

template <class Step>
void for_each_body(std::span<Body> bodies, Step&& step) {
  for_each_share(bodies.size(), share_count(bodies.size()), [&](auto begin, auto end) {
    for (std::size_t i = begin; i < end; ++i) step(bodies[i]);
  });
}

/// The sum of `term(body)`, by fixed blocks so that threads cannot change it.
template <class Value, class Term>
Value sum_over(std::span<const Body> bodies, Term&& term) {
  constexpr std::size_t block = 1024;
  std::vector<Value> sums((bodies.size() + block - 1) / block);
  for_each_share(sums.size(), share_count(bodies.size()), [&](auto begin, auto end) {
    for (std::size_t i = begin * block; i < std::min(end * block, bodies.size()); ++i) {
      sums[i / block] += term(bodies[i]);
    }
  });
  Value total{};
  for (const Value& sum : sums) total += sum;
  return total;
}

/// Unit velocities that add up to zero: opposite pairs, and for an odd count one triangle.
void draw_equal_speeds(const Physics& physics, std::span<Body> bodies) {
  const std::uint32_t first = bodies[0].id;
  for_each_body(bodies, [&](Body& body) {
    const std::uint32_t odd = (body.id - first) % 2;
    const Vec3 direction =
        Random(physics, Purpose::initial_velocity, body.id - odd).direction(physics.box.flat());
    body.velocity = odd == 0 ? direction : -direction;
  });
  if (bodies.size() % 2 == 0 || bodies.size() == 1) return;
  const std::span<Body> triangle = bodies.last(3);
  const Vec3 along = triangle[2].velocity;
  const Vec3 aside = physics.box.flat() ? Vec3{0, 0, 1} : triangle[0].velocity;
  const Vec3 across = normalized(cross(along, aside)) * std::sqrt(0.75);
  triangle[0].velocity = along * -0.5 + across;
  triangle[1].velocity = along * -0.5 - across;
}

/// The mass of a species, in that of a body of scale 1.
double total_weight(const Species& kind) {
  return static_cast<double>(kind.count) * (kind.sizes ? kind.sizes->mean_mass_factor() : 1);
}

Vec3 drift_of(const Species& kind, std::span<const Body> bodies) {
  const auto weighted = [&](const Body& body) {
    return body.velocity * kind.mass_factor(body.scale);
  };
  return sum_over<Vec3>(bodies, weighted) / total_weight(kind);
}

/// Bodies of many masses get equal energies, as species do. Opposite pairs then have momentum,
/// so taking out the drift and restoring the energies take turns.
void draw_equal_energies(const Physics& physics, const Species& kind, std::span<Body> bodies) {
  for_each_body(bodies, [&](Body& body) {
    body.velocity =
        Random(physics, Purpose::initial_velocity, body.id).direction(physics.box.flat());
  });
  Vec3 drift;
  for (int turn = 0; turn < 1000; ++turn) {
    for_each_body(bodies, [&](Body& body) {
      const Vec3 own = body.velocity - drift;
      if (own != Vec3{}) body.velocity = normalized(own) / std::sqrt(kind.mass_factor(body.scale));
    });
    drift = drift_of(kind, bodies);
    if (dot(drift, drift) * kind.sizes->mean_mass_factor() < 0x1p-100) break;
  }
}

/// The velocities of one species, as their mean and `scale` times the drawn deviations from it.
struct Motion {
  std::span<Body> bodies;
  double mass = 0;    ///< of them all
  double target = 0;  ///< the mean squared speed to reach
  Vec3 drawn_mean;
  double drawn_variance = 0;
  Vec3 mean;
  double scale = 1;

  void meet_target() {
    const double square = scale * scale * drawn_variance + dot(mean, mean);
    const double factor = square > 0 ? std::sqrt(target / square) : 0;
    scale *= factor;
    mean = mean * factor;
  }
};

/// Removing the momentum upsets the temperatures and meeting them brings some back, so the two take
/// turns. Where both cannot hold, as for one moving body, the temperatures win.
void balance(std::vector<Motion>& motions) {
  double mass = 0;
  std::size_t moving = 0;
  for (Motion& motion : motions) {
    motion.meet_target();
    mass += motion.target > 0 ? motion.mass : 0;
    moving += motion.target > 0 ? motion.bodies.size() : 0;
  }
  for (int turn = 0; turn < 1000 && moving > 1; ++turn) {
    Vec3 drift;
    double square = 0;
    for (const Motion& motion : motions) {
      drift += motion.mean * (motion.mass / mass);
      square += motion.target * (motion.mass / mass);
    }
    if (dot(drift, drift) < 0x1p-110 * square) break;
    for (Motion& motion : motions) {
      motion.mean -= drift;
      motion.meet_target();
    }
  }
}

void draw_spins(const Config& config, std::size_t s, std::span<Body> bodies) {
  const Physics& physics = config.physics;
  const Species& kind = physics.species[s];
  const int freedom = physics.spin_freedom(s);
  const double temperature = config.initial.rotational_temperature[s];
  if (freedom == 0 || temperature == 0) {
    return for_each_body(bodies, [](Body& body) { body.angular_velocity = {}; });
  }
  const double across_scale = 1 / std::sqrt(kind.inertia());
  const double axial_scale = freedom == 3 ? 1 / std::sqrt(kind.axial_inertia()) : 0;
  for_each_body(bodies, [&](Body& body) {
    const Vec3 draw = Random(physics, Purpose::initial_spin, body.id).normal_vector();
    const Vec3 along = body.axis * dot(draw, body.axis);
    body.angular_velocity = (draw - along) * across_scale + along * axial_scale;
    if (kind.axle) {
      const double inertia = axle_inertia(kind, body) / kind.inertia_factor(body.scale);
      body.angular_velocity = *kind.axle * (draw.z / std::sqrt(inertia));
    } else if (physics.box.flat()) {
      body.angular_velocity = {0, 0, draw.z * across_scale};
    } else if (kind.is_top()) {
      body.angular_velocity = axes_of(body).to_world(
          {draw.x * across_scale, draw.y / std::sqrt(kind.moments().y), draw.z * axial_scale});
    }
    body.angular_velocity = body.angular_velocity / std::sqrt(kind.inertia_factor(body.scale));
    if (config.initial.equal_speeds) {
      body.angular_velocity = body.angular_velocity / std::sqrt(rotational_energy(kind, body));
    }
  });
  const auto energy =
      sum_over<double>(bodies, [&](const Body& body) { return rotational_energy(kind, body); });
  const double scale =
      std::sqrt(freedom * static_cast<double>(kind.count) * temperature / (2 * energy));
  for_each_body(bodies, [&](Body& body) { body.angular_velocity = body.angular_velocity * scale; });
}

}  // namespace

void draw_velocities(const Config& config, const std::vector<bool>& drawn,
                     std::vector<Body>& bodies) {
  const Physics& physics = config.physics;
  const Freedom freedom(physics);
  std::vector<Motion> motions;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (kind.count == 0 || kind.fixed || !drawn[s]) continue;
    const std::span own = std::span(bodies).subspan(physics.first_body(s), kind.count);
    draw_spins(config, s, own);
    if (kind.axle) continue;
    const double weights = total_weight(kind);
    Motion& motion = motions.emplace_back();
    motion.bodies = own;
    motion.mass = kind.total_mass();
    motion.target = freedom.translational[s] * config.initial.temperature[s] / motion.mass;
    const bool masses_differ = kind.sizes && !kind.sizes->spread.equal_mass;
    if (config.initial.equal_speeds && masses_differ) {
      draw_equal_energies(physics, kind, motion.bodies);
    } else if (config.initial.equal_speeds) {
      draw_equal_speeds(physics, motion.bodies);
    } else {
      for_each_body(motion.bodies, [&](Body& body) {
        body.velocity =
            Random(physics, Purpose::initial_velocity, body.id).normal_vector(physics.box.flat()) /
            std::sqrt(kind.mass_factor(body.scale));
      });
    }
    motion.mean = motion.drawn_mean = drift_of(kind, motion.bodies);
    motion.drawn_variance = sum_over<double>(motion.bodies, [&](const Body& body) {
      const Vec3 deviation = body.velocity - motion.drawn_mean;
      return dot(deviation, deviation) * kind.mass_factor(body.scale) / weights;
    });
  }
  balance(motions);
  const auto flow = imposed_flow(physics);
  for (const Motion& motion : motions) {
    for_each_body(motion.bodies, [&](Body& body) {
      body.velocity = (body.velocity - motion.drawn_mean) * motion.scale + motion.mean;
      if (flow) body.velocity += flow(body.position);
    });
  }
  still_swirl(config, drawn, bodies);
}

}  // namespace rotorgas
