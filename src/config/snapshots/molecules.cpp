#include "config/snapshots/molecules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <tuple>

#include "config/given_bodies.hpp"
#include "input/document.hpp"
#include "input/text.hpp"

namespace rotorgas {
namespace {

/// In the order of their first particles.
std::vector<Molecule> joined_atoms(const Snapshot& snapshot, std::size_t most_ends) {
  const std::vector<Atom>& atoms = snapshot.atoms;
  std::vector<std::size_t> leader(atoms.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto root = [&](std::size_t i) {
    while (leader[i] != i) i = leader[i] = leader[leader[i]];
    return i;
  };
  const auto join = [&](std::size_t a, std::size_t b) {
    const std::size_t first = root(a);
    const std::size_t second = root(b);
    leader[std::max(first, second)] = std::min(first, second);
  };
  for (const auto& [a, b] : snapshot.bonds) join(a, b);
  // Some programs count molecules from 0, and others give 0 to every particle that is in none.
  const auto zeros = static_cast<std::size_t>(std::ranges::count(atoms, 0, &Atom::molecule));
  const std::int64_t least = zeros > most_ends ? 1 : 0;
  std::map<std::int64_t, std::size_t> first_of;
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    if (atoms[i].molecule >= least) join(first_of.emplace(atoms[i].molecule, i).first->second, i);
  }
  std::vector<Molecule> molecules;
  std::vector<std::size_t> number(atoms.size());
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    if (root(i) == i) {
      number[i] = molecules.size();
      molecules.emplace_back();
    }
    molecules[number[root(i)]].ends.push_back(&atoms[i]);
  }
  return molecules;
}

/// What a type's name says: a species, and perhaps which of its ends, as exports name them.
struct TypeMeaning {
  std::optional<std::size_t> species;
  std::optional<double> end;  ///< from 1
};

/// `as_words` are the species under the names that an XYZ export gives them.
TypeMeaning type_meaning(const std::vector<std::string>& names, const std::vector<Species>& species,
                         const std::vector<Species>& as_words) {
  for (const std::string& name : names) {
    const std::size_t cut = std::min(name.rfind('_'), name.size());
    const auto end = cut < name.size() ? parse_number(name.substr(cut + 1)) : std::nullopt;
    for (const std::vector<Species>* known : {&species, &as_words}) {
      if (const auto whole = find_species(name, *known)) return {whole};
      const auto stem = end ? find_species(name.substr(0, cut), *known) : std::nullopt;
      if (stem && species[*stem].ends() > 1) return {stem, end};
    }
  }
  return {};
}

bool nearly(double given, double own) { return std::abs(given - own) <= 1e-4 * own; }

/// How many of the radii and masses that the file gives are not those of the species.
int mismatches(const Molecule& molecule, const Species& kind, bool reversed) {
  int count = 0;
  for (int end = 0; end < kind.ends(); ++end) {
    const Atom& atom = *molecule.ends[reversed ? kind.ends() - 1 - end : end];
    const Site site = kind.site(end);
    count += atom.radius > 0 && !nearly(atom.radius, site.radius) ? 1 : 0;
    count += atom.mass > 0 && !nearly(atom.mass, site.mass) ? 1 : 0;
  }
  return count;
}

class SpeciesMatcher {
 public:
  SpeciesMatcher(const Snapshot& snapshot, const std::vector<Species>& species,
                 Diagnostics& diagnostics)
      : snapshot_(snapshot), species_(species), diagnostics_(diagnostics) {
    std::vector<Species> as_words = species;
    for (Species& kind : as_words) kind.name = plain_word(kind.name);
    meanings_.reserve(snapshot.types.size());
    for (const auto& names : snapshot.types) {
      meanings_.push_back(type_meaning(names, species, as_words));
    }
  }

  void match(Molecule& molecule) {
    if (molecule.ends.size() == 2 && comes_later(*molecule.ends[0], *molecule.ends[1])) {
      std::swap(molecule.ends[0], molecule.ends[1]);
    }
    const auto named = named_species(molecule);
    if (named) type_of_.emplace(*named, type_name(*molecule.ends[0]));
    if (named && guessed_.contains(*named)) refuse_merging(molecule, *named);
    molecule.species = named ? *named : unnamed_species(molecule);
    const Species& kind = species_[molecule.species];
    const int wrong = mismatches(molecule, kind, false);
    if (kind.ends() == 2 && mismatches(molecule, kind, true) < wrong) {
      std::swap(molecule.ends[0], molecule.ends[1]);
    }
    if (!warned_.contains(molecule.species) && mismatches(molecule, kind, false) > 0) {
      warned_.insert(molecule.species);
      diagnostics_.warn({molecule.ends[0]->line}, molecule.name(),
                        fmt::format("has another radius or mass than the species {}; those of "
                                    "the config hold",
                                    excerpt(kind.name)));
    }
  }

 private:
  /// Unless radii or masses say otherwise, the first end is the one whose type sorts first.
  bool comes_later(const Atom& a, const Atom& b) const {
    const auto rank = [&](const Atom& atom) {
      const std::string name = type_name(atom);
      return std::tuple(meanings_[atom.type].end, parse_number(name), name);
    };
    return a.type != b.type && rank(b) < rank(a);
  }

  std::string type_name(const Atom& atom) const {
    return snapshot_.types[atom.type].empty() ? "" : snapshot_.types[atom.type][0];
  }

  bool has_ends_for(const Molecule& molecule, std::size_t s) const {
    return species_[s].ends() == std::ssize(molecule.ends);
  }

  std::optional<std::size_t> named_species(const Molecule& molecule) const {
    std::optional<std::size_t> found;
    for (const Atom* atom : molecule.ends) {
      const auto named = meanings_[atom->type].species;
      if (!named || !has_ends_for(molecule, *named)) continue;
      if (found && found != named) refuse(molecule, "joins the types of two species");
      found = named;
    }
    return found;
  }

  /// The only species of this many ends, or the only one with the file's radii and masses.
  std::size_t unnamed_species(const Molecule& molecule) {
    std::vector<std::size_t> possible;
    std::vector<std::size_t> alike;
    for (std::size_t s = 0; s < species_.size(); ++s) {
      if (!has_ends_for(molecule, s)) continue;
      possible.push_back(s);
      const bool turns = species_[s].ends() == 2;
      if (mismatches(molecule, species_[s], false) == 0 ||
          (turns && mismatches(molecule, species_[s], true) == 0)) {
        alike.push_back(s);
      }
    }
    if (possible.empty() && molecule.ends.size() == 1) {
      refuse(molecule,
             "stands alone, and no species is a sphere; rotors need bonds or molecule ids");
    }
    if (possible.empty()) {
      refuse(molecule, fmt::format("has {} particles, and no species has that many spheres",
                                   molecule.ends.size()));
    }
    const std::string name = type_name(*molecule.ends[0]);
    if (possible.size() > 1 && alike.size() != 1) {
      refuse(molecule, fmt::format("has the type {0}, which is no species of the config; name its "
                                   "species after it, as [species.{1}]",
                                   excerpt(name), key_text(name.substr(0, 60))));
    }
    const std::size_t found = possible.size() == 1 ? possible[0] : alike[0];
    if (type_of_.emplace(found, name).first->second != name) refuse_merging(molecule, found);
    guessed_.insert(found);
    return found;
  }

  [[noreturn]] void refuse_merging(const Molecule& molecule, std::size_t s) const {
    refuse(molecule, fmt::format("has the type {} and others have {}, and only the species {} "
                                 "suits both; give each type a species of its name",
                                 excerpt(type_name(*molecule.ends[0])), excerpt(type_of_.at(s)),
                                 excerpt(species_[s].name)));
  }

  [[noreturn]] void refuse(const Molecule& molecule, const std::string& message) const {
    diagnostics_.refuse({molecule.ends[0]->line}, molecule.name(), message);
  }

  const Snapshot& snapshot_;
  const std::vector<Species>& species_;
  Diagnostics& diagnostics_;
  std::vector<TypeMeaning> meanings_;
  std::map<std::size_t, std::string> type_of_;  ///< the first type that each species took
  std::set<std::size_t> guessed_;               ///< the species that took a type of another name
  std::set<std::size_t> warned_;
};

}  // namespace

std::string Molecule::name() const {
  return fmt::format("{}particle {}", ends.size() > 1 ? "the molecule of " : "", ends[0]->id);
}

std::vector<Molecule> find_molecules(const Snapshot& snapshot, const std::vector<Species>& species,
                                     Diagnostics& diagnostics) {
  int most_ends = 1;
  for (const Species& kind : species) most_ends = std::max(most_ends, kind.ends());
  std::vector<Molecule> molecules = joined_atoms(snapshot, most_ends);
  SpeciesMatcher matcher(snapshot, species, diagnostics);
  for (Molecule& molecule : molecules) matcher.match(molecule);
  return molecules;
}

}  // namespace rotorgas
