// Extended XYZ, with every digit.

#include <fmt/format.h>

#include "export/format.hpp"
#include "input/text.hpp"
#include "model/container_name.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t longest_line_for_vmd = 1022;

std::string container_keys(const ParticleFrame& frame) {
  if (!frame.box.round()) return {};
  const Vec3 centre = frame.box.centre();
  return fmt::format(R"( container={} container_radius={} container_centre="{} {} {}")",
                     container_name(frame.box), frame.wall_radius, centre.x, centre.y, centre.z);
}

void write_xyz(const ParticleRun& run, DerivedFile& file) {
  // ASE takes nothing but an element in the first column, so each type borrows one.
  const std::vector<std::string_view> elements = split(
      "C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr", ' ');
  const bool oriented = run.needs_orientations();
  const bool fixed = run.physics.has_fixed_bodies();
  const bool axles = run.physics.has_axles();
  const std::string more_columns = std::string(oriented ? ":orientation:R:4" : "") +
                                   (fixed ? ":move_mask:L:1" : "") + (axles ? ":axle:R:3" : "");
  const auto truth = [&](std::size_t k) {
    return run.physics.box.periodic[k] && k < run.physics.box.dimensions ? 'T' : 'F';
  };
  for (const std::size_t index : run.frames) {
    const ParticleFrame frame = run.read(index);
    const Box& box = frame.box;
    std::string comment = fmt::format(
        "Lattice=\"{} 0 0 {} {} 0 0 0 {}\" Properties=species:S:1:pos:R:3:velo:R:3:radius:R:1:"
        "masses:R:1:name:S:1:molecule:I:1:partner:I:1:momenta:R:3:mass:R:1:omega:R:3{} "
        "pbc=\"{} {} {}\" Time={} frame={} origin_program={}",
        box.size.x, frame.slide, box.size.y, box.size.z, more_columns, truth(0), truth(1), truth(2),
        frame.time, index, derived_mark);
    comment += container_keys(frame);
    if (index == run.frames.front()) comment += fmt::format(" origin_seal={}", derived_seal);
    if (index == run.frames.back())
      comment += fmt::format(" {}={}", gas_field, gas_word(run.gas()));
    if (comment.size() > longest_line_for_vmd) {
      run.warnings.emplace_back(
          "the comment line of the last frame, which describes the gas, is too long for VMD");
    }
    file.write(fmt::format("{}\n{}\n", run.particles.size(), comment));
    for (std::size_t p = 0; p < run.particles.size(); ++p) {
      const Particle& particle = run.particles[p];
      const ParticleType& type = run.types[particle.type];
      Vec3 x = frame.positions[p];
      for (std::size_t k = 0; k < 3 && run.unwrap; ++k)
        x[k] += static_cast<double>(frame.images[p][k]) * box.size[k];
      Vec3 v = frame.velocities[p];
      if (run.unwrap && box.sheared()) {
        x.x += static_cast<double>(frame.images[p][1]) * frame.slide;
        v.x += static_cast<double>(frame.images[p][1]) * box.shear_rate * box.size.y;
      }
      file.write(fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}",
                             particle.type < elements.size() ? elements[particle.type] : "X", x.x,
                             x.y, x.z, v.x, v.y, v.z, particle.radius, particle.mass, type.word,
                             particle.body, particle.partner));
      // ASE knows only momenta and masses, and OVITO only velo and mass.
      const Vec3 momentum = v * particle.mass;
      const Vec3 spin = frame.angular_velocities[p];
      file.write(fmt::format(" {} {} {} {} {} {} {}", momentum.x, momentum.y, momentum.z,
                             particle.mass, spin.x, spin.y, spin.z));
      const auto [w, i, j, k] = frame.orientations[p];
      if (oriented) file.write(fmt::format(" {} {} {} {}", i, j, k, w));
      if (fixed) file.write(particle.fixed ? " F" : " T");
      const Vec3 axle = particle.axle;
      file.write(axles ? fmt::format(" {} {} {}\n", axle.x, axle.y, axle.z) : "\n");
    }
  }
}

}  // namespace

ExportFormat xyz_format() { return {.extensions = {".xyz", ".extxyz"}, .write = write_xyz}; }

}  // namespace rotorgas
