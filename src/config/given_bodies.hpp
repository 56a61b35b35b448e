#pragma once

// Bodies that the user gives: by hand, in a table, or as the last frame of a simulation.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/snapshots/snapshot.hpp"
#include "input/diagnostics.hpp"
#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// Bodies as they were read, in any order of species.
struct GivenBodies {
  std::vector<Body> bodies;
  std::vector<int> lines;  ///< of each body, if they came from a text
  std::string origin;      ///< the file, for messages
  bool has_velocities = true;
  std::vector<std::string> warnings;
  std::optional<Vec3> box_size;  ///< of the box that they were in, if the file says
  double box_precision = 0;      ///< relative: a size as near as this is the same
  std::size_t dimensions = 3;
  bool from_simulation = false;  ///< so this run may be the next leg of an earlier one
  double shear_offset = 0;       ///< of the run that they come from, at that time
};

/// The species of this name; failing that, the only one that differs from it by case or
/// typography alone, or in how it writes a whole number.
std::optional<std::size_t> find_species(std::string_view name, const std::vector<Species>& species);
/// What to say if there is none.
std::string unknown_species(std::string_view name, const std::vector<Species>& species);

/// Reads a CSV table as a spreadsheet or a person may have saved it. Throws InputError.
GivenBodies parse_body_table(std::string_view bytes, const std::string& origin,
                             const std::vector<Species>& species);

/// Whether a text has the header of such a table.
bool has_body_header(std::string_view text, const std::vector<Species>& species);

/// Joins another program's particles into bodies. With `fit`, a molecule may be out of shape.
GivenBodies snapshot_bodies(const Snapshot& snapshot, const std::string& origin,
                            const std::vector<Species>& species, bool fit);

/// Reads a table, XYZ or a LAMMPS dump. Throws InputError.
GivenBodies parse_body_text(std::string_view bytes, const std::string& origin,
                            const std::vector<Species>& species, bool fit);
/// The same for a file, which may also be a run or GSD.
GivenBodies read_body_file(const std::filesystem::path& file, const std::vector<Species>& species,
                           bool fit);

/// Reads the last frame of a run, matching species by name. Throws InputError.
GivenBodies read_last_frame(const std::filesystem::path& file, const std::vector<Species>& species);

/// In a start from an ensemble, replaces the bodies by those of `initial.from_replica`.
void load_replica_bodies(Config& config);

/// The bodies species by species, with unit axes and wrapped into the box. Any that overlap or lie
/// in a wall go to `diagnostics`, unless they are to `fit` and can be pushed apart.
std::vector<Body> checked_bodies(GivenBodies given, const Physics& physics,
                                 Diagnostics& diagnostics, bool fit = false);

}  // namespace rotorgas
