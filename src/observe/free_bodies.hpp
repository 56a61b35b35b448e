#pragma once

// The bodies that fly, as against those that are fixed or on an axle.

#include <algorithm>
#include <cstddef>
#include <tuple>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

inline std::size_t free_count(const Physics& physics) {
  std::size_t count = 0;
  for (const Species& kind : physics.species) count += kind.held() ? 0 : kind.count;
  return count;
}

/// The same species, but with no bodies in those that are held.
inline Physics free_part_of(Physics physics) {
  for (Species& kind : physics.species) kind.count = kind.held() ? 0 : kind.count;
  return physics;
}

/// The species with the most bodies that fly; failing those, with the most on an axle.
inline std::size_t commonest_species(const Physics& physics) {
  const auto rank = [](const Species& kind) {
    return std::tuple(kind.count > 0, !kind.fixed, !kind.held(), kind.count);
  };
  return std::ranges::max_element(physics.species, {}, rank) - physics.species.begin();
}

inline double common_mass(const Physics& physics) {
  return physics.species[commonest_species(physics)].mean_mass();
}

}  // namespace rotorgas
