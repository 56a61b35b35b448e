#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "collision/response/event_rules.hpp"

namespace rotorgas {

/// An impact between two bodies that is waiting to be applied, and where its results go.
struct PairJob {
  const EventKey* key;
  std::array<HeldState*, 2> sides;
  Outcome* outcome;
  SpinEnergies* spin;
};

/// Smooth and elastic impacts between two spheres or two symmetric bodies. Those that share no body
/// are applied a vector at a time, with the bits of apply_pair().
struct SmoothImpacts {
  enum Kind : std::uint8_t { sphere, turning, other };
  /// What the impact of one sphere needs besides its body's flight.
  struct alignas(64) Site {
    double arm, radius, longest_arm, inverse_mass, inverse_inertia, axial_excess, freedom;

    static Site of(const BodyShape& shape, std::uint32_t end, int spin_freedom) {
      return {shape.arm_of(end),
              shape.radius_of(end),
              shape.longest_arm,
              shape.inverse_mass,
              shape.inverse_inertia,
              shape.axial_excess,
              static_cast<double>(spin_freedom)};
    }
  };

  explicit SmoothImpacts(const EventRules& event_rules);

  /// Takes the job, unless it is of another kind.
  bool add(const PairJob& job) {
    const std::uint32_t a = job.sides[0]->motion.species;
    const std::uint32_t b = job.sides[1]->motion.species;
    if (kinds[a] == other || kinds[a] != kinds[b] || rules.pair_rule(a, b).grips ||
        (rules.frame().sheared() && job.key->image[1] != 0) ||
        rules.frame().image_recedes(job.key->image)) {
      return false;
    }
    PairJob& added = jobs[kinds[a]].emplace_back();
    added.key = job.key;
    added.sides = {job.sides[0], job.sides[1]};
    added.outcome = job.outcome;
    added.spin = job.spin;
    return true;
  }
  void apply();

  const EventRules& rules;
  std::vector<Kind> kinds;               ///< by species
  std::vector<std::size_t> first_sites;  ///< likewise
  std::vector<Site> sites;
  std::array<std::vector<PairJob>, 2> jobs;  ///< by kind
};

}  // namespace rotorgas
