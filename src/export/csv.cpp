// One frame as a table of whole bodies, with every digit, which initial.from reads back exactly.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "export/format.hpp"
#include "input/text.hpp"
#include "model/container_name.hpp"
#include "rotorgas/model/remedies.hpp"

namespace rotorgas {
namespace {

/// A leading apostrophe keeps a spreadsheet from taking a name for a formula.
std::string name_cell(const std::string& name) {
  std::string cell = name.find_first_of("=+-@'") == 0 ? "'" : "";
  for (const char letter : name) cell.append(letter == '"' ? 2 : 1, letter);
  return plain_word(name) == name ? cell : '"' + cell + '"';
}

std::string vector_cells(Vec3 v) { return fmt::format("{},{},{}", v.x, v.y, v.z); }

void write_body_table(const ParticleRun& run, DerivedFile& file) {
  if (run.unwrap) {
    throw Advised<InputError>(
        {Remedy::unwrap, " is for XYZ; a table keeps bodies in the box, with their images"});
  }
  if (run.frames.size() > 1) {
    throw Advised<InputError>({Remedy::frames, " must choose one frame for a table of bodies"});
  }
  const std::vector<Species>& species = run.physics.species;
  const BodyFrame frame = run.read_bodies(run.frames[0]);
  const Box& box = frame.box;
  const bool sized = run.physics.has_sizes();
  const bool clusters = std::ranges::any_of(species, &Species::has_frame);
  const bool fixed = run.physics.has_fixed_bodies();
  const bool axles = run.physics.has_axles();
  file.write(fmt::format(
      "species,x,y,z,vx,vy,vz,ax,ay,az,wx,wy,wz,roll_x,roll_y,roll_z,{}{}{}{}image_x,image_y,image_"
      "z,"
      "box_x,box_y,box_z,{}{}{},{}\n",
      clusters ? "qw,qx,qy,qz," : "", sized ? "scale,mass," : "", fixed ? "fixed," : "",
      axles ? "axle_x,axle_y,axle_z," : "", box.round() ? "container,container_radius," : "",
      box.sheared() ? "shear_offset," : "", gas_field, derived_mark));
  const std::string box_cells =
      vector_cells(box.size) +
      (box.round() ? fmt::format(",{},{}", container_name(box), frame.wall_radius) : "") +
      (box.sheared() ? fmt::format(",{}", frame.slide) : "");
  std::string gas = gas_word(run.gas());  // these two are in the first row alone
  std::string seal = fmt::format("+{}", derived_seal);
  for (const Body& body : frame.bodies) {
    const Species& kind = species.at(body.species);
    const Quaternion turn = kind.has_frame() ? orientation_of(kind, body) : Quaternion{1, 0, 0, 0};
    file.write(fmt::format(
        "{},{},{},{},{},{},{}{}{}{}{},{},{}," ROTORGAS_VERSION "{}\n", name_cell(kind.name),
        vector_cells(body.position), vector_cells(body.velocity), vector_cells(body.axis),
        vector_cells(body.angular_velocity), vector_cells(body.roll_axis),
        clusters ? fmt::format("{},", fmt::join(turn, ",")) : "",
        sized ? fmt::format("{},{},", body.scale, kind.mass() * kind.mass_factor(body.scale)) : "",
        fixed ? fmt::format("{:d},", kind.fixed) : "",
        axles ? vector_cells(kind.axle.value_or(Vec3{})) + ',' : "", fmt::join(body.image, ","),
        box_cells, std::exchange(gas, {}), std::exchange(seal, {})));
  }
}

}  // namespace

ExportFormat csv_format() {
  return {.extensions = {".csv"}, .write = write_body_table, .default_frames = "last"};
}

}  // namespace rotorgas
