#pragma once

// How species are called in files, by people and by our own exports.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// The species of this name; failing that, the only one that differs from it by case or
/// typography alone, or in how it writes a whole number.
std::optional<std::size_t> find_species(std::string_view name, const std::vector<Species>& species);
/// The same for one of a file's `own` species, which yields to another that has the exact name.
std::optional<std::size_t> find_own_species(const std::string& name,
                                            const std::vector<Species>& own,
                                            const std::vector<Species>& species);
/// What to say if there is none.
std::string unknown_species(std::string_view name, const std::vector<Species>& species);

/// A kind of particle in an export: a species, or those of its ends that are alike.
struct ParticleType {
  std::string name;
  std::string word;  ///< the name in letters, digits and underscores, and still unique
  double radius;
  double mass;
  double inertia;  ///< about its own centre
  std::size_t species;
};

struct ParticleTypes {
  explicit ParticleTypes(const std::vector<Species>& species);

  std::vector<ParticleType> all;
  std::vector<std::vector<std::uint32_t>> of_ends;  ///< for each species
};

/// The key, column or chunk in which an export's last frame holds StartFile::gas.
inline constexpr std::string_view gas_field = "rotorgas_gas";
/// A text as one word that any reader passes on, percent-encoded. plain_name() undoes it.
std::string gas_word(std::string_view text);

/// The mass that ASE gives an element: its standard atomic weight, and 1 for "X". 0 if unknown.
double atomic_weight(std::string_view symbol);
/// Empty if unknown.
std::string_view element_symbol(std::int64_t number);

}  // namespace rotorgas
