#pragma once

#include <string>
#include <vector>

#include "model/freedom.hpp"
#include "observe/archive.hpp"
#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// What the observables know of a run from its start. The run's length is not part of it.
struct RunContext {
  /// A species' constants, worked out once.
  struct Kind {
    std::string name;  ///< as in a path
    double mass = 0;
    double inertia = 0;
    double axial_inertia = 0;
    int spin_freedom = 0;
    double inertia_excess = 0;  ///< a top's moment about its roll axis, less that across both axes
    double inverse_mass = 1 / mass;
  };

  /// Twice a body's energy of rotation, across its axis and about it.
  struct Spin {
    double across = 0;
    double along = 0;
  };

  explicit RunContext(const Config& config);
  /// Finds the drift and the range of temperatures of a gas that begins as `start`.
  void survey(const BodySource& start);
  /// Comes before the observables look at a sample.
  void follow(double now, const BodySource& gas);
  /// Whether the drift changes, so that each sample measures it anew.
  bool wanders() const {
    return freedom.conserved_axes > 0 &&
           (physics.has_noise() || (physics.box.shear_rate != 0 && drift != Vec3{}));
  }
  void serialize(Archive& archive);

  Spin twice_spin_energy(const Body& body) const {
    const Kind& kind = kinds[body.species];
    const double along = dot(body.angular_velocity, body.axis);
    const Vec3 across = body.angular_velocity - body.axis * along;
    if (kind.inertia_excess != 0) [[unlikely]] {
      const double side = dot(across, cross(body.axis, body.roll_axis));
      return {kind.inertia * dot(across, across) - kind.inertia_excess * side * side,
              kind.axial_inertia * along * along};
    }
    return {kind.inertia * dot(across, across), kind.axial_inertia * along * along};
  }

  /// The part of `spin` that the laws in use can change.
  double thermal_part(const Body& body, Spin spin) const {
    if (const auto frozen = freedom.frozen_spin[body.species]) {
      Vec3 free = body.angular_velocity;
      free[*frozen] = 0;
      return kinds[body.species].inertia * dot(free, free);
    }
    const int freedom_of_spin = kinds[body.species].spin_freedom;
    if (freedom_of_spin == 1) return spin.across + spin.along;
    return (freedom_of_spin >= 2 ? spin.across : 0) + (freedom_of_spin == 3 ? spin.along : 0);
  }

  /// Twice a body's energy of translation, apart from the gas's drift.
  double twice_thermal_energy(const Body& body) const {
    const Vec3 velocity = body.velocity - drift;
    return kinds[body.species].mass * dot(velocity, velocity);
  }

  Physics physics;
  ObserveConfig observe;
  double sample_interval = 0;
  double equilibration = 0;
  Freedom freedom;
  std::vector<Kind> kinds;

  Vec3 drift;                 ///< the velocity of the centre of mass, along conserved axes
  double lowest_energy = 0;   ///< below this, a body's energy is rare throughout the run
  double highest_energy = 0;  ///< and above this

  double time = 0;     ///< of the sample in hand
  Vec3 earlier_drift;  ///< at the sample before it
  Vec3 centre;         ///< of mass, unwrapped and along conserved axes, if the drift wanders
};

/// Whether `time` is past equilibration, or short of it by round-off only.
inline bool is_averaged(double time, double equilibration) {
  return time >= equilibration * (1 - 1e-12);
}

/// Whether any law in use can lose or gain energy. Thermal walls do not count.
bool is_dissipative(const Physics& physics);
/// Whether any law in use can create energy.
bool is_sticky(const Physics& physics);

}  // namespace rotorgas
