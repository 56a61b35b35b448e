#pragma once

// What LAMMPS's dumps and data files share: a box, and atoms in columns that have a dump's names.

#include "import/atom_lines.hpp"

namespace rotorgas {

struct LammpsBox {
  Vec3 low;
  std::array<Vec3, 3> edges;
  std::array<bool, 3> periodic{true, true, true};

  /// Gives it to `snapshot`, or refuses it.
  void adopt(Snapshot& snapshot, const AtomLines& lines) const;
};

/// Reads `count` lines. A column `density` gives a sphere its mass, and is a point's mass.
void read_lammps_atoms(AtomLines& lines, std::size_t count, Columns columns, const LammpsBox& box,
                       Snapshot& snapshot);

/// LAMMPS's spheres have the inertia of balls, in a plane too.
void set_ball_moments(Snapshot& snapshot);

}  // namespace rotorgas
