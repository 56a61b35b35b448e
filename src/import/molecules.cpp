#include "import/molecules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "import/species_draft.hpp"
#include "input/text.hpp"

namespace rotorgas {
namespace {

/// Some programs count molecules from 0, and others give 0 to every particle that is in none.
bool zero_is_a_molecule(const Snapshot& snapshot, const StatedGas& stated) {
  if (snapshot.exported != Snapshot::Exported::no) return true;
  std::map<std::int64_t, std::vector<std::uint32_t>> types;
  for (const Atom& atom : snapshot.atoms) {
    if (atom.molecule >= 0) types[atom.molecule].push_back(atom.type);
  }
  const auto zero = types.extract(0);
  if (!zero) return false;
  const auto is_alike = [&](const auto& other) { return other.second == zero.mapped(); };
  const auto has_as_many = [&](const PartSpecies& species) {
    return species.is_whole() && species.kind.ends() == std::ssize(zero.mapped());
  };
  return std::ranges::any_of(types, is_alike) || std::ranges::any_of(stated.species, has_as_many);
}

/// Unless radii or masses say otherwise, a rotor's first end is the one whose type sorts first.
bool comes_later(const Snapshot& snapshot, const Atom& a, const Atom& b) {
  const auto rank = [&](const Atom& atom) {
    const std::string name = type_name(snapshot, atom);
    return std::tuple(parse_number(name), name, atom.type);
  };
  return a.type != b.type && rank(b) < rank(a);
}

}  // namespace

std::string Molecule::name() const {
  return fmt::format("{}particle {}", is_lone() ? "" : "the molecule of ",
                     (central != nullptr ? central : ends[0])->id);
}

void Molecule::refuse(const Diagnostics& diagnostics, const std::string& message) const {
  diagnostics.refuse({ends[0]->line}, name(), message);
}

std::vector<Molecule> find_molecules(const Snapshot& snapshot, const StatedGas& stated) {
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
  const std::int64_t least = zero_is_a_molecule(snapshot, stated) ? 0 : 1;
  std::map<std::int64_t, std::size_t> first_of;
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    if (atoms[i].molecule >= least) join(first_of.emplace(atoms[i].molecule, i).first->second, i);
  }
  std::vector<Molecule> molecules;
  std::vector<std::size_t> number(atoms.size());
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    if (root(i) == i) {
      number[i] = molecules.size();
      molecules.push_back({.index = number[i]});
    }
    molecules[number[root(i)]].ends.push_back(&atoms[i]);
  }
  for (Molecule& molecule : molecules) {
    std::vector<const Atom*>& ends = molecule.ends;
    const auto central = std::ranges::find(ends, true, &Atom::central);
    if (central != ends.end() && ends.size() > 1) {
      molecule.central = *central;
      ends.erase(central);
    }
    if (ends.size() == 2 && comes_later(snapshot, *ends[0], *ends[1])) std::swap(ends[0], ends[1]);
  }
  return molecules;
}

std::string type_name(const Snapshot& snapshot, const Atom& atom) {
  return snapshot.types[atom.type].empty() ? "" : snapshot.types[atom.type][0];
}

int mismatches(const Molecule& molecule, const std::vector<Site>& sites, bool reversed) {
  const std::size_t ends = molecule.ends.size();
  int count = 0;
  for (std::size_t end = 0; end < ends && ends == sites.size(); ++end) {
    const Atom& atom = *molecule.ends[reversed ? ends - 1 - end : end];
    if (contradicts(atom.radius, sites[end].radius)) ++count;
    if (contradicts(atom.mass, sites[end].mass)) ++count;
  }
  return count;
}

std::vector<Site> known_sites(const PartSpecies& species) {
  std::vector<Site> sites = species.is_whole() ? species.kind.sites() : std::vector<Site>{};
  for (Site& site : sites) {
    if (!species.has_radii) site.radius = 0;
    if (!species.has_masses) site.mass = 0;
  }
  return sites;
}

}  // namespace rotorgas
