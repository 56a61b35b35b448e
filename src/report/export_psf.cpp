// A PSF topology in NAMD's form, whose fields are set apart by spaces and so may be of any width.

#include <fmt/format.h>

#include "report/export.hpp"

namespace rotorgas {

void write_psf(const ParticleRun& run, DerivedFile& file) {
  file.write(fmt::format("PSF NAMD\n\n{:8} !NTITLE\n REMARKS {}\n\n{:8} !NATOM\n", 1, derived_mark,
                         run.particles.size()));
  std::uint32_t first_type = 0;  // of the body at hand, which names its residue
  for (std::size_t p = 0; p < run.particles.size(); ++p) {
    const Particle& particle = run.particles[p];
    const ParticleType& type = run.types[particle.type];
    const bool second = particle.partner >= 0 && particle.partner < static_cast<std::int64_t>(p);
    if (!second) first_type = particle.type;
    std::string_view residue = run.types[first_type].word;
    const bool unlike =
        particle.partner >= 0 && run.particles[particle.partner].type != particle.type;
    if (unlike) residue = residue.substr(0, residue.rfind("_1"));
    file.write(fmt::format("{:8} GAS  {:<8} {:<8} {:<4} {:<8} 0.0 {} 0\n", p + 1, particle.body + 1,
                           residue,
                           particle.partner < 0 ? "S"
                           : second             ? "E2"
                                                : "E1",
                           type.word, type.mass));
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

}  // namespace rotorgas
