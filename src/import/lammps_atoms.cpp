#include "import/lammps_atoms.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/shapes/axial.hpp"

namespace rotorgas {
namespace {

/// The columns of a vector. A plane's file may lack those that would hold zeros.
struct LammpsVector {
  /// OVITO has names of its own for some.
  LammpsVector(Columns& columns, std::string name, const std::string& in_ovito = {})
      : prefix(std::move(name)) {
    for (const char axis : {'x', 'y', 'z'}) {
      parts[axis - 'x'] =
          columns.take({prefix + axis, (in_ovito.empty() ? prefix : in_ovito) + axis});
    }
  }

  bool present() const { return parts[0] || parts[1] || parts[2]; }

  void require(std::string_view axes, const AtomLines& lines) const {
    for (const char axis : axes) {
      if (!present() || parts[axis - 'x']) continue;
      lines.refuse(fmt::format("the column {}{} is missing", prefix, axis));
    }
  }

  Vec3 read(const AtomLines& lines) const {
    return {lines.number_or_zero(parts[0]), lines.number_or_zero(parts[1]),
            lines.number_or_zero(parts[2])};
  }

  std::string prefix;
  std::array<std::optional<std::size_t>, 3> parts;
};

/// The column of one coordinate, and which of the four kinds it is.
struct LammpsCoordinate {
  LammpsCoordinate(Columns& columns, char axis) : image(columns.take({std::string{'i', axis}})) {
    // Without images, only an unwrapped coordinate tells how far a particle has come.
    for (const std::string_view kind :
         image ? std::array{"", "s", "u", "su"} : std::array{"u", "su", "", "s"}) {
      const auto found = columns.take({axis + std::string(kind)});
      if (column || !found) continue;
      column = found;
      scaled = kind.starts_with('s');
      unwrapped = kind.ends_with('u');
    }
  }

  std::optional<std::size_t> image;
  std::optional<std::size_t> column;
  bool scaled = false;
  bool unwrapped = false;
};

void read_lammps_place(const AtomLines& lines, const std::array<LammpsCoordinate, 3>& coordinates,
                       const LammpsBox& box, Atom& atom) {
  for (std::size_t k = 0; k < 3; ++k) {
    const LammpsCoordinate& x = coordinates[k];
    const double value = lines.number_or_zero(x.column);
    atom.position[k] = x.scaled ? value * box.edges[k][k] : value - box.low[k];
    if (x.image && !x.unwrapped) atom.image[k] = lines.whole_at(*x.image);
  }
  if (coordinates[0].scaled) atom.position.x += box.edges[1].x * atom.position.y / box.edges[1].y;
}

}  // namespace

void LammpsBox::adopt(Snapshot& snapshot, const AtomLines& lines) const {
  for (std::size_t k = 0; k < 3; ++k) {
    if (!(edges[k][k] > 0)) lines.refuse("the box's upper bound is not above its lower one");
  }
  if (const auto fault = set_edges(snapshot.box, edges, periodic)) lines.refuse(*fault);
}

void read_lammps_atoms(AtomLines& lines, std::size_t count, Columns columns, const LammpsBox& box,
                       Snapshot& snapshot) {
  const AtomLines heading = lines;
  const std::array<LammpsCoordinate, 3> coordinates{
      {{columns, 'x'}, {columns, 'y'}, {columns, 'z'}}};
  const LammpsVector velocity(columns, "v");
  const LammpsVector omega(columns, "omega", "AngularVelocity");
  const LammpsVector angmom(columns, "angmom", "AngularMomentum");
  const LammpsVector shape(columns, "shape");
  const std::array turn{columns.take({"quatw"}), columns.take({"quati"}), columns.take({"quatj"}),
                        columns.take({"quatk"})};
  const auto id = columns.take({"id"});
  const auto molecule = columns.take({"mol", "i_mol"});
  const auto mass = columns.take({"mass", "rmass"});
  const auto density = columns.take({"density"});
  const auto radius = columns.take({"radius"});
  const auto diameter = columns.take({"diameter"});
  std::vector<std::size_t> type_columns;
  for (const char* name : {"typelabel", "type", "element"}) {
    if (const auto column = columns.take({name})) type_columns.push_back(*column);
  }
  for (std::size_t k = 0; k < 2; ++k) {
    if (coordinates[k].column) continue;
    lines.refuse(fmt::format("there is no column {0}, {0}s, {0}u or {0}su", "xy"[k]));
  }
  shape.require("xyz", lines);
  const auto lacking = std::ranges::count(turn, std::optional<std::size_t>{});
  if (lacking % 4 != 0) lines.refuse("an orientation needs quatw, quati, quatj and quatk");
  snapshot.has_orientations = lacking == 0;
  snapshot.has_images = coordinates[0].image || coordinates[0].unwrapped;
  snapshot.velocities_in_box = coordinates[1].unwrapped;
  snapshot.point_masses = !radius && !diameter && !shape.present() && !omega.present() &&
                          !angmom.present() && mass && velocity.present();
  if (!velocity.present()) snapshot.no_motion = no_velocity_columns;

  lines.watch(columns, snapshot);
  while (snapshot.atoms.size() < count) {
    lines.next_atom(columns.count(), columns.count());
    Atom& atom = snapshot.atoms.emplace_back();
    read_lammps_place(lines, coordinates, box, atom);
    atom.velocity = velocity.read(lines);
    atom.angular_velocity = omega.read(lines);
    if (!omega.present()) atom.angular_momentum = angmom.read(lines);
    for (std::size_t k = 0; k < 4 && lacking == 0; ++k) {
      atom.orientation[k] = lines.number_or_zero(turn[k]);
    }
    atom.radius = radius ? lines.number_at(*radius) : lines.number_or_zero(diameter) / 2;
    atom.mass =
        mass ? lines.number_at(*mass)
             : lines.number_or_zero(density) * (atom.radius > 0 ? ball_volume(atom.radius) : 1);
    atom.set_semi_axes(shape.read(lines) / 2);
    atom.id = id ? lines.whole_at(*id) : std::ssize(snapshot.atoms);
    if (molecule && lines.whole_at(*molecule) > 0) atom.molecule = lines.whole_at(*molecule);
    atom.type = lines.type_at(type_columns, snapshot);
    atom.line = lines.line();
  }
  lines.sort_by_id(snapshot.atoms);

  const bool level = snapshot.lies_at(-box.low.z);
  if (!coordinates[2].column && !level) heading.refuse("there is no column z, zs, zu or zsu");
  snapshot.box.flat = !coordinates[2].column;
  velocity.require(level ? "xy" : "xyz", heading);
  for (const LammpsVector& spin : {omega, angmom}) spin.require(level ? "z" : "xyz", heading);
}

void set_ball_moments(Snapshot& snapshot) {
  for (Atom& atom : snapshot.atoms) {
    const double moment = 0.4 * atom.mass * atom.radius * atom.radius;
    if (moment > 0) atom.moments = {moment, moment, moment};
  }
}

}  // namespace rotorgas
