#pragma once

// Bodies that the user gives: by hand, in a table, or as the last frame of a run.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/model/body.hpp"
#include "setup/faults.hpp"

namespace rotorgas {

/// Bodies as they were read, in any order of species.
struct GivenBodies {
  std::vector<Body> bodies;
  std::vector<int> lines;  ///< of each body, if they came from a text
  std::string origin;      ///< the file, for messages
  bool has_velocities = true;
  std::vector<std::string> warnings;
};

/// The species of this name; failing that, the only one that differs from it by case alone.
std::optional<std::size_t> find_species(std::string_view name, const std::vector<Species>& species);
/// What to say if there is none.
std::string unknown_species(std::string_view name, const std::vector<Species>& species);

/// Reads a CSV table as a spreadsheet or a person may have saved it. Throws InputError.
GivenBodies parse_body_table(std::string_view bytes, const std::string& origin,
                             const std::vector<Species>& species);

/// Reads the last frame of a run, matching species by name. Throws InputError.
GivenBodies read_last_frame(const std::filesystem::path& file, const std::vector<Species>& species);

/// The bodies species by species, with unit axes and wrapped into the box. Any that overlap or lie
/// in a wall go to `faults`.
std::vector<Body> settle_bodies(GivenBodies given, const Physics& physics, Faults& faults);

}  // namespace rotorgas
