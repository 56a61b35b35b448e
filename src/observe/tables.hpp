#pragma once

// The tables that more than one file reads.

#include "observe/averages.hpp"

namespace rotorgas {

extern const TableKind pressure_table;  ///< it begins with the integrals of tensor_parts
extern const TableKind kurtosis_table;
extern const TableKind components_table;
extern const TableKind opening_table;
extern const TableKind mobility_table;
extern const TableKind encounters_table;
extern const TableKind pair_table;
extern const TableKind structure_table;
extern const TableKind profiles_table;
extern const TableKind correlations_table;
extern const TableKind flights_table;

/// The columns of the temperatures. Each species has two from `species` on, for translation and
/// rotation.
struct TemperatureColumn {
  enum : std::size_t { weight, temperature, potential, species };
};

/// The temperature of all degrees of freedom, over the present span; 0 if it has none.
double mean_temperature(const Averages& averages);
/// About the most that one impact gives a wall in that span; 0 in a gas without a scale of energy.
double typical_impulse(const Averages& averages);
/// I w^2 of a species on an axle, at its mean spin. Nothing if the run lacks the sums.
std::optional<Formula> twice_mean_spin_energy(const Averages& averages, std::size_t species);

/// The columns of opening_table, for each time. Each species has the last two.
struct OpeningColumn {
  enum : std::size_t { runs, temperature, translation, rotation };
  static std::size_t count(const Physics& physics) { return 2 + 2 * physics.species.size(); }
};

/// The columns of correlations_table, for each lag and species.
struct CorrelationColumn {
  enum : std::size_t { pairs, along_x, velocity = 4, spin, p1, p2, count };
};

/// The columns of profiles_table, for each axis, species and slab; the first of all is the weight.
struct SlabColumn {
  enum : std::size_t { bodies, translation, rotation, alignment, velocity, count = 7 };
};

/// The slow times of a dense gas, for its slowest species of any bulk.
struct SlowTimes {
  double diffusion = 0;  ///< in which a body moves its own width
  double turning = 0;    ///< in which it forgets its axis
};

/// Nothing if the run did not follow its bodies.
std::optional<SlowTimes> slow_times(const Averages& averages);
/// Whether the start is a lattice that is too dense to melt.
bool starts_as_crystal(const Config& config);

}  // namespace rotorgas
