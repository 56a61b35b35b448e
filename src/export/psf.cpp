// A PSF topology in NAMD's form, whose fields are set apart by spaces.

#include <fmt/format.h>

#include <map>
#include <set>
#include <span>

#include "export/format.hpp"
#include "input/text.hpp"
#include "model/container_name.hpp"

namespace rotorgas {
namespace {

/// VMD reads at most 7 letters of a field, and refuses a file that has more.
class PsfNames {
 public:
  /// A short word is its own name, unless a longer one has taken it.
  const std::string& of(std::string_view word) {
    const auto [known, fresh] = names_.try_emplace(std::string(word));
    const bool of_end = word.size() > 7 && word[word.size() - 2] == '_' && word.back() != '_';
    std::string ending(of_end ? word.substr(word.size() - 2) : "");
    for (int number = 2; fresh && known->second.empty(); ending = std::to_string(number++)) {
      std::string name = std::string(word.substr(0, 7 - ending.size())) + ending;
      if (taken_.insert(name).second) known->second = std::move(name);
    }
    return known->second;
  }

 private:
  std::map<std::string, std::string> names_;
  std::set<std::string> taken_;
};

const char* segment_of(const Species& kind) {
  if (kind.fixed) return "FIX";
  return kind.axle ? "AXLE" : "GAS";
}

void write_psf(const ParticleRun& run, DerivedFile& file) {
  const Box& box = run.physics.box;
  file.write(fmt::format("PSF NAMD\n\n{:8} !NTITLE\n REMARKS {} {}\n", box.round() ? 2 : 1,
                         derived_mark, derived_seal));
  if (box.round()) file.write(fmt::format(" REMARKS container {}\n", container_name(box)));
  file.write(fmt::format("\n{:8} !NATOM\n", run.particles.size()));
  PsfNames residues;
  PsfNames types;
  std::set<std::string> words;
  std::size_t p = 0;
  for (const Species& kind : run.physics.species) {
    if (kind.count == 0) continue;
    const std::span own(&run.particles[p], kind.ends());
    std::string residue = plain_word(kind.name);
    while (!words.insert(residue).second) residue += '_';
    for (std::size_t k = 0; k < kind.count * own.size(); ++k, ++p) {
      const ParticleType& type = run.types[run.particles[p].type];
      file.write(fmt::format("{:8} {:<4} {:<8} {:<8} {:<4} {:<8} 0.0 {} 0\n", p + 1,
                             segment_of(kind), run.particles[p].body % 9'999'999 + 1,
                             residues.of(residue),
                             own.size() == 1 ? "S" : fmt::format("E{}", k % own.size() + 1),
                             types.of(type.word), run.particles[p].mass));
    }
  }
  file.write(fmt::format("\n{:8} !NBOND: bonds\n", run.bonds.size()));
  for (std::size_t b = 0; b < run.bonds.size(); ++b) {
    const bool ends_line = b % 4 == 3 || b + 1 == run.bonds.size();
    file.write(fmt::format(" {:7} {:7}{}", run.bonds[b][0] + 1, run.bonds[b][1] + 1,
                           ends_line ? "\n" : ""));
  }
  for (const char* section : {"NTHETA: angles", "NPHI: dihedrals", "NIMPHI: impropers",
                              "NDON: donors", "NACC: acceptors"}) {
    file.write(fmt::format("\n{:8} !{}\n", 0, section));
  }
}

}  // namespace

ExportFormat psf_format() {
  return {.extensions = {".psf"}, .write = write_psf, .has_frames = false};
}

}  // namespace rotorgas
