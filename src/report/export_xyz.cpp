// Extended XYZ, with every digit.

#include <fmt/format.h>

#include "report/export.hpp"
#include "setup/text.hpp"

namespace rotorgas {

void write_xyz(const ParticleRun& run, DerivedFile& file) {
  // ASE takes nothing but an element in the first column, so each type borrows one.
  const std::vector<std::string_view> elements = split(
      "C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr", ' ');
  const Box& box = run.physics.box;
  const auto truth = [&](std::size_t k) { return box.periodic[k] ? 'T' : 'F'; };
  for (const std::size_t index : run.frames) {
    const ParticleFrame frame = run.read(index);
    file.write(fmt::format(
        "{}\nLattice=\"{} 0 0 0 {} 0 0 0 {}\" Properties=species:S:1:pos:R:3:velo:R:3:radius:R:1:"
        "masses:R:1:name:S:1:molecule:I:1:partner:I:1 pbc=\"{} {} {}\" Time={} frame={} "
        "origin_program={}\n",
        run.particles.size(), box.size.x, box.size.y, box.size.z, truth(0), truth(1), truth(2),
        frame.time, index, derived_mark));
    for (std::size_t p = 0; p < run.particles.size(); ++p) {
      const Particle& particle = run.particles[p];
      const ParticleType& type = run.types[particle.type];
      Vec3 x = frame.positions[p];
      for (std::size_t k = 0; k < 3 && run.unwrap; ++k)
        x[k] += static_cast<double>(frame.images[p][k]) * box.size[k];
      const Vec3 v = frame.velocities[p];
      file.write(fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}\n",
                             particle.type < elements.size() ? elements[particle.type] : "X", x.x,
                             x.y, x.z, v.x, v.y, v.z, type.radius, type.mass, type.word,
                             particle.body, particle.partner));
    }
  }
}

}  // namespace rotorgas
