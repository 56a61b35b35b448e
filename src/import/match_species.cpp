#include "import/match_species.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "import/limits.hpp"
#include "import/names.hpp"
#include "input/document.hpp"
#include "input/text.hpp"
#include "model/shapes/cluster.hpp"

namespace rotorgas {
namespace {

/// Molecules whose particles have the same types.
struct MoleculeKind {
  const Molecule* example = nullptr;
  const Species* own = nullptr;
  std::string name;                     ///< that it has unless the config gives it another
  std::optional<std::size_t> named;     ///< the config's species that its names lead to
  std::vector<std::size_t> candidates;  ///< failing that, those that suit it
};

/// "pear" for "pear_2", as exports name the ends of a species.
std::optional<std::string> stem_of(const std::string& name) {
  const std::size_t cut = name.rfind('_');
  const bool numbered = cut != name.npos && cut > 0 && parse_number(name.substr(cut + 1));
  return numbered ? std::optional(name.substr(0, cut)) : std::nullopt;
}

class SpeciesMatcher {
 public:
  SpeciesMatcher(const Snapshot& snapshot, const StatedGas& stated,
                 const std::optional<Physics>& own, const Diagnostics& diagnostics)
      : snapshot_(snapshot),
        stated_(stated.species),
        species_(stated.kinds()),
        as_words_(species_),
        own_(own),
        exported_(own ? own->species : species_),
        diagnostics_(diagnostics),
        owners_(species_.size()) {
    for (Species& kind : as_words_) kind.name = plain_word(kind.name);
  }

  std::vector<SpeciesGroup> match(std::vector<Molecule>& molecules) {
    std::vector<std::size_t> kind_of;
    kind_of.reserve(molecules.size());
    for (const Molecule& molecule : molecules) kind_of.push_back(kind_index(molecule));
    for (MoleculeKind& kind : kinds_) name_kind(kind);
    for (MoleculeKind& kind : kinds_) match_own_names(kind);
    const std::vector<const MoleculeKind*> by_own_names = owners_;
    for (MoleculeKind& kind : kinds_) match_ends_names(kind, by_own_names);
    refuse_passed_over();
    for (MoleculeKind& kind : kinds_) list_candidates(kind);

    std::vector<SpeciesGroup> groups;
    std::map<std::string, std::size_t> index;
    for (Molecule& molecule : molecules) {
      const MoleculeKind& kind = kinds_[kind_of[molecule.index]];
      const auto s = kind.named ? kind.named : guess(kind, molecule);
      const auto [entry, fresh] = index.emplace(s ? species_[*s].name : kind.name, groups.size());
      if (fresh) groups.push_back({entry->first, {}, s ? &stated_[*s] : nullptr, kind.own});
      groups[entry->second].molecules.push_back(&molecule);
    }
    return groups;
  }

 private:
  std::size_t kind_index(const Molecule& molecule) {
    std::vector<std::int64_t> types{molecule.central != nullptr ? molecule.central->type : -1L};
    for (const Atom* atom : molecule.ends) types.push_back(atom->type);
    const auto [entry, fresh] = kind_indices_.emplace(std::move(types), kinds_.size());
    if (!fresh) return entry->second;
    if (molecule.ends.size() > most_cluster_spheres) {
      molecule.refuse(
          diagnostics_,
          fmt::format("has {} particles, and the limit is {}; if they are no rigid body, "
                      "name the column that joins them in initial.ignore",
                      molecule.ends.size(), most_cluster_spheres));
    }
    if (kinds_.size() == limits::species) {
      diagnostics_.refuse(
          {}, "", fmt::format("it has more than the limit of {} kinds of body", limits::species));
    }
    kinds_.push_back({&molecule});
    for (const Atom* atom : molecule.ends) kinds_with_type_[atom->type].insert(entry->second);
    return entry->second;
  }

  /// The species that an export gave this type, among those that it was made with.
  std::optional<std::size_t> exported_species(const Atom& atom) const {
    if (snapshot_.exported == Snapshot::Exported::no) return std::nullopt;
    const bool words = snapshot_.exported == Snapshot::Exported::by_word;
    const auto found = std::ranges::find(exported_.all, type_name(snapshot_, atom),
                                         words ? &ParticleType::word : &ParticleType::name);
    return found == exported_.all.end() ? std::nullopt : std::optional(found->species);
  }

  /// "R" for HOOMD's central type, "pear" for pear_1 and pear_2, and "O-H-H" for those types.
  std::string plain_name_of(const Molecule& molecule) {
    if (molecule.central != nullptr) return type_name(snapshot_, *molecule.central);
    std::vector<std::string> names;
    for (const Atom* atom : molecule.ends) names.push_back(type_name(snapshot_, *atom));
    if (names[0].empty()) return molecule.is_lone() ? "particle" : "molecule";
    const auto stem = stem_of(names[0]);
    const auto all_are = [&](const auto& value, auto projection) {
      return std::ranges::count(names, value, projection) == std::ssize(names);
    };
    if (molecule.is_lone() || (all_are(names[0], std::identity{}) &&
                               kinds_with_type_[molecule.ends[0]->type].size() == 1)) {
      return names[0];
    }
    if (stem && all_are(stem, stem_of)) return *stem;
    if (names.size() > 6) return fmt::format("{}-{}", names[0], names.size());
    return fmt::format("{}", fmt::join(names, "-"));
  }

  void name_kind(MoleculeKind& kind) {
    const auto exported = exported_species(*kind.example->ends[0]);
    if (exported && own_) kind.own = &own_->species[*exported];
    const std::string name = !exported ? plain_name_of(*kind.example)
                             : own_    ? own_->species[*exported].name
                                       : species_[*exported].name;
    kind.name = name;
    for (int number = 2; !names_.insert(kind.name).second; ++number) {
      kind.name = fmt::format("{}-{}", name, number);
    }
  }

  bool suits(const MoleculeKind& kind, std::size_t s, bool named) const {
    const PartSpecies& stated = stated_[s];
    const Molecule& molecule = *kind.example;
    const std::string& shape = stated.kind.shape->design.kind;
    if (!stated.has_shape || (kind.own != nullptr && kind.own->shape->design.kind == shape))
      return true;
    if (!stated.is_whole()) return !molecule.is_lone() || snapshot_.has_orientations;
    const auto extra = stated.kind.ends() - std::ssize(molecule.ends);
    if (!molecule.is_lone()) return extra == 0 || (extra == 1 && molecule.central != nullptr);
    const Atom& atom = *molecule.ends[0];
    const bool round = atom.semi_axes == Vec3{} &&
                       (snapshot_.shapes.empty() || snapshot_.shapes[atom.type].is_round());
    if (extra == 0) return named || round;
    return snapshot_.has_orientations && (named || !round);
  }

  /// The species that `name` stands for, if it suits. One that does not is remembered.
  std::optional<std::size_t> species_called(const std::string& name, const MoleculeKind& kind) {
    auto s = own_ ? find_own_species(name, own_->species, species_) : find_species(name, species_);
    if (!s && kind.own == nullptr) s = find_species(name, as_words_);
    if (!s || suits(kind, *s, true)) return s;
    passed_over_.emplace(*s, &kind);
    return std::nullopt;
  }

  void match_own_names(MoleculeKind& kind) {
    const Molecule& molecule = *kind.example;
    std::vector<std::string> names{kind.name};
    const Atom* whole = molecule.is_lone() ? molecule.ends[0] : molecule.central;
    if (whole != nullptr && kind.own == nullptr) {
      names.insert(names.end(), snapshot_.types[whole->type].begin(),
                   snapshot_.types[whole->type].end());
    }
    for (const std::string& name : names) {
      if (!kind.named) kind.named = species_called(name, kind);
    }
    if (kind.named) owners_[*kind.named] = &kind;
  }

  void match_ends_names(MoleculeKind& kind, const std::vector<const MoleculeKind*>& taken) {
    if (kind.named || kind.own != nullptr) return;
    std::set<std::uint32_t> types;
    for (const Atom* atom : kind.example->ends) types.insert(atom->type);
    for (const std::uint32_t type : types) {
      std::optional<std::size_t> s;
      for (const std::string& name : snapshot_.types[type]) {
        if (!s) s = species_called(name, kind);
        if (const auto stem = stem_of(name); !s && stem && !kind.example->is_lone()) {
          s = species_called(*stem, kind);
        }
      }
      if (!s || taken[*s] != nullptr) continue;
      if (kind.named && kind.named != s) {
        kind.example->refuse(diagnostics_, "joins the types of two species");
      }
      kind.named = s;
    }
    if (kind.named) claim(*kind.named, kind);
  }

  /// A type that names a species never becomes another, unless it is in that species too.
  void refuse_passed_over() const {
    for (const auto& [s, kind] : passed_over_) {
      if (owners_[s] != nullptr) continue;
      const Molecule& molecule = *kind->example;
      const Species& species = species_[s];
      molecule.refuse(
          diagnostics_,
          fmt::format("has a type that names the species {}, which is a {}, but it {}",
                      excerpt(species.name), species.shape->design.kind,
                      molecule.is_lone() ? "stands alone, with no bond, molecule id or orientation"
                                         : fmt::format("has {} particles", molecule.ends.size())));
    }
  }

  void list_candidates(MoleculeKind& kind) {
    for (std::size_t s = 0; s < species_.size() && !kind.named; ++s) {
      if (owners_[s] == nullptr && suits(kind, s, false)) kind.candidates.push_back(s);
    }
    // A new species must not take the name of one that another kind has.
    while (!kind.named && std::ranges::count(species_, kind.name, &Species::name) > 0)
      kind.name += '_';
  }

  /// The only candidate, or the only one with the file's radii and masses.
  std::optional<std::size_t> guess(const MoleculeKind& kind, const Molecule& molecule) {
    std::vector<std::size_t> alike = kind.candidates;
    if (alike.empty()) return std::nullopt;
    if (alike.size() > 1) {
      std::erase_if(alike, [&](std::size_t s) {
        const std::vector<Site> sites =
            stated_[s].is_whole() ? species_[s].sites() : std::vector<Site>{};
        return mismatches(molecule, sites) > 0 &&
               (sites.size() != 2 || mismatches(molecule, sites, true) > 0);
      });
    }
    if (alike.size() != 1) {
      molecule.refuse(diagnostics_,
                      fmt::format("has the type {}, which is no species of the config; name its "
                                  "species after it, as [species.{}]",
                                  excerpt(kind.name), key_text(kind.name.substr(0, 60))));
    }
    claim(alike[0], kind);
    return alike[0];
  }

  void claim(std::size_t s, const MoleculeKind& kind) {
    if (owners_[s] != nullptr && owners_[s] != &kind) {
      kind.example->refuse(
          diagnostics_,
          fmt::format(
              "has the type {} and others have {}, and only the species {} suits both; give "
              "each type a species of its name, or leave the species to the file",
              excerpt(kind.name), excerpt(owners_[s]->name), excerpt(species_[s].name)));
    }
    owners_[s] = &kind;
  }

  const Snapshot& snapshot_;
  const std::vector<PartSpecies>& stated_;
  std::vector<Species> species_;
  std::vector<Species> as_words_;  ///< under the names that a format without quotes would give them
  const std::optional<Physics>& own_;
  ParticleTypes exported_;
  const Diagnostics& diagnostics_;
  std::vector<MoleculeKind> kinds_;
  std::map<std::vector<std::int64_t>, std::size_t> kind_indices_;
  std::map<std::uint32_t, std::set<std::size_t>> kinds_with_type_;
  std::set<std::string> names_;
  std::vector<const MoleculeKind*> owners_;  ///< of each of the config's species
  std::map<std::size_t, const MoleculeKind*> passed_over_;
};

}  // namespace

std::vector<SpeciesGroup> match_species(const Snapshot& snapshot, std::vector<Molecule>& molecules,
                                        const StatedGas& stated, const std::optional<Physics>& own,
                                        const Diagnostics& diagnostics) {
  return SpeciesMatcher(snapshot, stated, own, diagnostics).match(molecules);
}

}  // namespace rotorgas
