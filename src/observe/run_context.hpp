#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/fate.hpp"
#include "model/freedom.hpp"
#include "model/swirl.hpp"
#include "observe/archive.hpp"
#include "observe/blocks/block_sums.hpp"
#include "observe/local_flow.hpp"
#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// Whether a gas may have a rigid rotation. A random start of three or more bodies has none.
bool may_swirl(const Config& config);

/// What the observables know of a run from its start. The run's length is not part of it.
struct RunContext {
  /// A species' constants at a scale of 1, worked out once.
  struct Kind {
    std::string name;  ///< as in a path
    double mass = 0;   ///< 0 if it is held, and so is the inverse
    double inertia = 0;
    double axial_inertia = 0;
    int spin_freedom = 0;
    double inertia_excess = 0;  ///< a top's moment about its roll axis, less that across both axes
    const Sizes* sizes = nullptr;
    std::size_t first_body = 0;
    double inverse_mass = mass > 0 ? 1 / mass : 0;

    bool held() const { return mass == 0; }
  };

  /// Twice a body's energy of rotation, across its axis and about it.
  struct Spin {
    double across = 0;
    double along = 0;
  };

  explicit RunContext(const Config& config);
  RunContext(const RunContext&) = delete;
  RunContext& operator=(const RunContext&) = delete;
  /// Finds the drift and the range of temperatures of a gas that begins as `start`.
  void survey(const BodySource& start);
  /// Comes before the observables look at the gas.
  void follow(double now, const BodySource& gas);
  /// Whether a drive makes the drift change smoothly.
  bool drift_is_driven() const;
  /// Whether the drift changes, so that each stop measures it anew.
  bool wanders() const {
    const bool stretched = physics.box.resizes() && drift != Vec3{};
    return freedom.conserved_axes > 0 && (physics.has_noise() || drift_is_driven() || stretched);
  }
  bool has_flow() const { return flow_ || swirls(); }
  bool swirls() const { return swirls_ != 0; }
  bool learns_flow() const { return flow_ || !spins_.empty(); }
  /// Comes after the observables have seen a look. The bodies are the free ones, in order of id.
  void learn_flow(std::span<const Body> bodies);
  void serialize(Archive& archive);

  double mass(const Body& body) const {
    const Kind& kind = kinds[body.species];
    return kind.sizes == nullptr ? kind.mass : kind.mass * kind.sizes->mass_factor(body.scale);
  }

  /// That of a body of an event, which must have one on this `side`.
  double mass(const Impact& impact, std::size_t side) const {
    const Kind& kind = kinds[impact.species[side]];
    if (kind.sizes == nullptr) return kind.mass;
    return kind.mass *
           kind.sizes->mass_factor(kind.sizes->scales[impact.body[side] - kind.first_body]);
  }

  double inverse_mass(const Impact& impact, std::size_t side) const {
    const Kind& kind = kinds[impact.species[side]];
    return kind.sizes == nullptr || kind.held() ? kind.inverse_mass : 1 / mass(impact, side);
  }

  /// The degrees of freedom of a species' translation and of its rotation, at the stop in hand.
  std::array<double, 2> terms(std::size_t species) const;
  /// What a body's two heats are multiplied by, so that a swirl lowers them alike in every place.
  std::array<double, 2> swirl_factors(const Body& body) const;

  /// A body's velocity against the drift, any swirl and the local flow.
  Vec3 thermal_velocity(const Body& body) const {
    if (!has_flow()) return body.velocity - drift;
    if (kinds[body.species].held()) return {};
    return unswirled_velocity(body) - (flow_ ? drift + flow_->at(body.position) : drift);
  }

  /// Its angular velocity against any swirl and the local mean spin. An axle's own mean stays in.
  Vec3 thermal_spin(const Body& body) const {
    if (spins_.empty() || kinds[body.species].held()) return unswirled_spin(body);
    return unswirled_spin(body) - spins_[spin_field_[body.species]].at(body.position);
  }

  /// If the body turned at `spin`.
  Spin twice_spin_energy(const Body& body, Vec3 spin) const {
    const Kind& kind = kinds[body.species];
    spin = weighted_spin(body, spin);
    const double along = dot(spin, body.axis);
    const Vec3 across = spin - body.axis * along;
    if (kind.inertia_excess != 0) [[unlikely]] {
      const double side = dot(across, cross(body.axis, body.roll_axis));
      return {kind.inertia * dot(across, across) - kind.inertia_excess * side * side,
              kind.axial_inertia * along * along};
    }
    return {kind.inertia * dot(across, across), kind.axial_inertia * along * along};
  }

  /// The part of that which the laws in use can change.
  double twice_free_spin_energy(const Body& body, Vec3 spin) const {
    const int freedom_of_spin = kinds[body.species].spin_freedom;
    if (freedom_of_spin == 0) return 0;
    if (const auto frozen = freedom.frozen_spin[body.species]) {
      spin = weighted_spin(body, spin);
      spin[*frozen] = 0;
      return kinds[body.species].inertia * dot(spin, spin);
    }
    const Spin parts = twice_spin_energy(body, spin);
    return parts.across + (freedom_of_spin == 2 ? 0 : parts.along);
  }

  /// Twice a body's heat of translation.
  double twice_thermal_energy(const Body& body) const {
    const Vec3 velocity = thermal_velocity(body);
    return mass(body) * dot(velocity, velocity);
  }

  /// And of rotation.
  double twice_thermal_spin_energy(const Body& body) const {
    return twice_free_spin_energy(body, thermal_spin(body));
  }

  Physics physics;  ///< its box has the size that it has at the stop in hand
  Box first_box = physics.box;
  Box settled_box = physics.box;      ///< a guess of where a pressure takes that one
  std::optional<BoxState> box_state;  ///< at the stop in hand, if the box resizes
  bool own_box;                       ///< whether other replicas may start in another
  ObserveConfig observe;
  std::optional<double> equilibration;
  Lattice lattice = Lattice::none;
  std::map<std::size_t, Region> regions;  ///< of the start, in the first box
  Fate fate;
  bool thermal_start;  ///< and so without any flow
  Freedom freedom;
  std::vector<Kind> kinds;

  Vec3 drift;                 ///< the velocity of the centre of mass, along conserved axes
  double lowest_energy = 0;   ///< below this, a body's energy is rare throughout the run
  double highest_energy = 0;  ///< and above this

  double temperature = 1;  ///< about that at the start, or that of the drives

  double time = 0;          ///< of the stop in hand
  bool is_sample = false;   ///< whether it is a sample
  std::int64_t events = 0;  ///< up to it
  Vec3 centre;              ///< of mass, unwrapped and along conserved axes, if the drift wanders
  /// Observables make their tables here, and add to them.
  mutable BlockStore blocks;

 private:
  Vec3 unswirled_velocity(const Body& body) const {
    return swirls() ? body.velocity - swirl_->velocity(body) : body.velocity;
  }
  Vec3 unswirled_spin(const Body& body) const {
    return swirls() ? body.angular_velocity - swirl_->spin(body) : body.angular_velocity;
  }
  void fit_swirl(const BodySource& gas);

  /// The spin at which a body of scale 1 has as much energy as this one has at `spin`.
  Vec3 weighted_spin(const Body& body, Vec3 spin) const {
    const Sizes* sizes = kinds[body.species].sizes;
    return sizes == nullptr ? spin
                            : spin * (body.scale * std::sqrt(sizes->mass_factor(body.scale)));
  }

  std::optional<Swirl> swirl_;  ///< if Freedom has axes for one
  std::int64_t swirls_ = 0;     ///< 1 unless that is at rest for ever
  std::optional<MeanField> flow_;
  /// The first serves the species that have too few bodies for one of their own.
  std::vector<MeanField> spins_;
  std::vector<std::size_t> spin_field_;  ///< of each species
  double learnt_at_ = 0;
};

}  // namespace rotorgas
