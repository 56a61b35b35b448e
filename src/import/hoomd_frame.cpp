// HOOMD's schema for GSD. The box is centred on the origin, and a chunk at its default is left out.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "import/columns.hpp"
#include "import/gsd_chunks.hpp"
#include "import/names.hpp"
#include "import/snapshot.hpp"
#include "storage/derived_file.hpp"

namespace rotorgas {
namespace {

Vec3 vector_at(const std::vector<double>& values, std::size_t first) {
  return values.empty() ? Vec3{} : Vec3{values[first], values[first + 1], values[first + 2]};
}

/// Returns the lowest corner, but for the tilt, which only shifts a periodic axis.
Vec3 read_hoomd_box(GsdChunks& gsd, Snapshot& snapshot) {
  std::vector<double> box = gsd.numbers("configuration/box", 6, 1);
  if (box.empty()) box = {1, 1, 1, 0, 0, 0};
  snapshot.dimensions = gsd.count("configuration/dimensions").value_or(box[2] == 0 ? 2 : 3);
  if (snapshot.dimensions != 2 && snapshot.dimensions != 3) gsd.refuse("dimensions is not 2 or 3");
  snapshot.box.flat = snapshot.dimensions == 2;
  const Vec3 size{box[0], box[1], snapshot.box.flat ? 0 : box[2]};
  for (std::size_t k = 0; k < snapshot.dimensions; ++k) {
    if (!(size[k] > 0)) gsd.refuse(fmt::format("the box has no length along {}", "xyz"[k]));
  }
  const std::array edges{Vec3{size.x, 0, 0}, Vec3{box[3] * size.y, size.y, 0},
                         Vec3{box[4], box[5], 1} * size.z};
  if (const auto fault = set_edges(snapshot.box, edges, {true, true, true})) gsd.refuse(*fault);
  // The particles are placed by the bits of the box, but its size is what the user typed.
  snapshot.box.typed_size = {as_typed(size.x), as_typed(size.y), as_typed(size.z)};
  snapshot.place_precision = 0x1p-21 * std::max({size.x, size.y, size.z});
  return size * -0.5;
}

void read_hoomd_spins(GsdChunks& gsd, std::vector<Atom>& atoms) {
  const std::vector<double> angmom = gsd.numbers("particles/angmom", atoms.size(), 4);
  const std::vector<double> orientation = gsd.numbers("particles/orientation", atoms.size(), 4);
  const std::vector<double> moments = gsd.numbers("particles/moment_inertia", atoms.size(), 3);
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    Quaternion momentum{};
    if (!orientation.empty()) std::copy_n(&orientation[4 * i], 4, atoms[i].orientation.begin());
    if (!angmom.empty()) std::copy_n(&angmom[4 * i], 4, momentum.begin());
    atoms[i].set_hoomd_spin(momentum, vector_at(moments, 3 * i));
  }
}

std::size_t hoomd_index(const GsdChunks& gsd, double value, std::size_t count, const char* chunk) {
  if (value < 0 || value >= static_cast<double>(count)) {
    gsd.refuse(fmt::format("{} holds {}, and there are only {}", chunk, value, count));
  }
  return static_cast<std::size_t>(value);
}

std::int64_t hoomd_whole(double value) {
  return static_cast<std::int64_t>(std::clamp(value, -0x1p52, 0x1p52));
}

bool is_hoomds(const GsdChunks& gsd) { return gsd.application().starts_with("HOOMD"); }

/// `body` is -1 for none, and below that for a molecule that is not rigid. In HOOMD's own rigid
/// bodies it is the index of the central particle, and in other programs' files any number.
void read_hoomd_bodies(GsdChunks& gsd, std::vector<Atom>& atoms) {
  const std::vector<double> body = gsd.numbers("particles/body", atoms.size(), 1);
  bool rigid = true;
  std::array<std::size_t, 2> counts{};  // of the other particles in bodies, and of central ones
  std::array<bool, 2> inertia{};
  bool moving_parts = false;
  std::array<std::set<std::uint32_t>, 2> types;
  for (std::size_t i = 0; i < body.size(); ++i) {
    const std::int64_t number = hoomd_whole(body[i]);
    atoms[i].molecule = number == -1 ? -1 : number >= 0 ? 2 * number + 1 : -2 * number;
    if (number < 0) continue;
    rigid = rigid && number < std::ssize(body) && body[number] == body[i];
    atoms[i].central = body[i] == static_cast<double>(i);
    const std::size_t role = atoms[i].central ? 1 : 0;
    ++counts[role];
    types[role].insert(atoms[i].type);
    inertia[role] = inertia[role] || atoms[i].moments != Vec3{};
    moving_parts = moving_parts || (!atoms[i].central && atoms[i].velocity != Vec3{});
  }
  const auto is_shared = [&](std::uint32_t type) { return types[0].contains(type); };
  const bool like_hoomds =
      !inertia[0] && (inertia[1] || (!moving_parts && counts[0] >= 2 * counts[1]));
  if (rigid && std::ranges::none_of(types[1], is_shared) && (is_hoomds(gsd) || like_hoomds)) return;
  for (Atom& atom : atoms) atom.central = false;
}

/// HOOMD writes a chunk once unless it is told that it changes, and frame 0's is then out of date.
void note_stale_chunks(GsdChunks& gsd, Snapshot& snapshot) {
  if (gsd.last_frame() == 0) return;
  if (!gsd.is_current("particles/position")) {
    if (!is_hoomds(gsd) || !gsd.is_current("particles/velocity")) return;
    gsd.refuse(
        "its last frame has velocities, and only frame 0 has places; give HOOMD's writer dynamic = "
        "['property', 'momentum']");
  }
  const auto is_stale = [&](const std::string& name) {
    return gsd.has(name) && !gsd.is_current(name);
  };
  // The gsd package leaves out what has not changed, as the spins of smooth spheres do not.
  const bool unchanged =
      gsd.application().starts_with("gsd.") && gsd.is_current("particles/velocity");
  if (!gsd.has("particles/velocity")) {
    snapshot.no_motion = "its last frame has no velocities";
  } else if (is_stale("particles/velocity") || (is_stale("particles/angmom") && !unchanged)) {
    snapshot.no_motion = fmt::format(
        "its places are those of frame {}, and its {} those of frame 0, since HOOMD's writer was "
        "not given dynamic = ['property', 'momentum']",
        gsd.last_frame(), is_stale("particles/velocity") ? "velocities" : "angular momenta");
  }
  if (snapshot.no_motion.empty() && is_hoomds(gsd) && gsd.has("particles/moment_inertia") &&
      gsd.is_current("particles/orientation") && !gsd.has("particles/angmom")) {
    snapshot.no_motion = "its particles can turn, and its last frame has no angular momenta";
  }
  if (unchanged) return;
  if (is_stale("particles/orientation")) {
    if (std::ranges::none_of(snapshot.atoms, &Atom::central))
      snapshot.has_orientations = false;
    else
      gsd.refuse("its last frame has no particles/orientation, which rigid bodies need");
  }
  if (!is_stale("particles/image")) return;
  for (Atom& atom : snapshot.atoms) atom.image = {};
  snapshot.has_images = false;
}

void read_hoomd_atoms(GsdChunks& gsd, Vec3 low, Snapshot& snapshot) {
  const std::size_t count = gsd.count("particles/N").value_or(0);
  const std::vector<double> position = gsd.numbers("particles/position", count, 3);
  if (position.empty() && count > 1) gsd.refuse("its last frame has no particles/position");
  const std::vector<double> velocity = gsd.numbers("particles/velocity", count, 3);
  const std::vector<double> image = gsd.numbers("particles/image", count, 3);
  const std::vector<double> type = gsd.numbers("particles/typeid", count, 1);
  const std::vector<double> mass = gsd.numbers("particles/mass", count, 1);
  const std::vector<double> diameter = gsd.numbers("particles/diameter", count, 1);
  const std::vector<double> charge = gsd.numbers("particles/charge", count, 1);
  if (std::ranges::count(charge, 0.0) < std::ssize(charge)) gsd.refuse(column_refusal("charge"));
  snapshot.atoms.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    Atom& atom = snapshot.atoms[i];
    atom.position = vector_at(position, 3 * i) - low;
    atom.velocity = vector_at(velocity, 3 * i);
    for (std::size_t k = 0; k < 3; ++k) atom.image[k] = hoomd_whole(vector_at(image, 3 * i)[k]);
    atom.id = static_cast<std::int64_t>(i);
    if (!type.empty()) atom.type = hoomd_index(gsd, type[i], snapshot.types.size(), "typeid");
    // HOOMD leaves out masses that are all 1, but diameters whatever they are.
    atom.mass = mass.empty() ? 1 : mass[i];
    if (!diameter.empty()) atom.radius = diameter[i] / 2;
  }
}

/// A type that is one sphere needs only its radius, which holds over any diameter.
void read_hoomd_shapes(GsdChunks& gsd, Snapshot& snapshot) {
  std::vector<std::string> texts = gsd.texts("particles/type_shapes");
  texts.resize(snapshot.types.size());
  std::vector<double> radii;
  for (const std::string& text : texts) {
    ParticleShape& shape = snapshot.shapes.emplace_back(hoomd_shape(text));
    radii.push_back(shape.spheres.size() == 1 ? shape.spheres[0].radius : -1);
    if (shape.spheres.size() == 1) shape = {};
  }
  for (Atom& atom : snapshot.atoms) {
    if (radii[atom.type] >= 0) atom.radius = radii[atom.type];
  }
}

/// An export cannot mark walls, and the moments of a body's spheres only carry its spin.
void note_export(GsdChunks& gsd, Snapshot& snapshot) {
  snapshot.exported = Snapshot::Exported::by_name;
  snapshot.box.periodic.reset();
  for (const auto& bond : snapshot.bonds) {
    for (const std::size_t end : bond) snapshot.atoms[end].moments = {};
  }
  const std::string field(gas_field);
  if (gsd.is_current(field)) snapshot.gas = fmt::format("{}", fmt::join(gsd.texts(field), ""));
}

}  // namespace

Snapshot read_gsd(std::istream& stream, const std::string& origin, const Ignored& ignored) {
  GsdChunks gsd(stream, origin, ignored);
  Snapshot snapshot;
  for (std::string& name : gsd.texts("particles/types"))
    snapshot.types.push_back({std::move(name)});
  if (snapshot.types.empty()) snapshot.types.push_back({"A"});
  read_hoomd_atoms(gsd, read_hoomd_box(gsd, snapshot), snapshot);
  read_hoomd_spins(gsd, snapshot.atoms);
  read_hoomd_bodies(gsd, snapshot.atoms);
  for (const std::string kind : {"bonds", "constraints"}) {
    const auto ends = gsd.numbers(kind + "/group", gsd.count(kind + "/N").value_or(0), 2);
    for (std::size_t at = 0; at < ends.size(); at += 2) {
      snapshot.bonds.push_back({hoomd_index(gsd, ends[at], snapshot.atoms.size(), "a bond"),
                                hoomd_index(gsd, ends[at + 1], snapshot.atoms.size(), "a bond")});
    }
  }
  read_hoomd_shapes(gsd, snapshot);
  snapshot.has_images = true;
  snapshot.has_orientations = gsd.has("particles/orientation") || gsd.has("particles/type_shapes");
  snapshot.point_masses = gsd.has("particles/velocity") && !gsd.has("particles/moment_inertia") &&
                          !gsd.has("particles/angmom");
  note_stale_chunks(gsd, snapshot);
  if (gsd.application().starts_with(derived_mark)) note_export(gsd, snapshot);
  return snapshot;
}

}  // namespace rotorgas
