// HOOMD's schema for GSD. The box is centred on the origin, and a chunk at its default is left out.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "config/snapshots/gsd_chunks.hpp"
#include "config/snapshots/snapshot.hpp"

namespace rotorgas {
namespace {

Vec3 vector_at(const std::vector<double>& values, std::size_t first) {
  return values.empty() ? Vec3{} : Vec3{values[first], values[first + 1], values[first + 2]};
}

/// Returns the lowest corner.
Vec3 read_hoomd_box(GsdChunks& gsd, Snapshot& snapshot) {
  snapshot.dimensions = gsd.count("configuration/dimensions").value_or(3);
  if (snapshot.dimensions != 2 && snapshot.dimensions != 3) gsd.refuse("dimensions is not 2 or 3");
  const bool plane = snapshot.dimensions == 2;
  std::vector<double> box = gsd.numbers("configuration/box", 6, 1);
  if (box.empty()) box = {1, 1, 1, 0, 0, 0};
  if (box[3] != 0 || (!plane && (box[4] != 0 || box[5] != 0))) {
    gsd.refuse("the box is tilted, and only a rectangular one can be used");
  }
  const Vec3 size{box[0], box[1], plane ? 0 : box[2]};
  for (std::size_t k = 0; k < snapshot.dimensions; ++k) {
    if (!(size[k] > 0)) gsd.refuse(fmt::format("the box has no length along {}", "xyz"[k]));
  }
  snapshot.box_size = size;
  return size * -0.5;
}

/// `angmom` is the quaternion p = 2 q (0, L), with L in the particle's own frame and q its
/// orientation.
void read_hoomd_spins(GsdChunks& gsd, std::vector<Atom>& atoms) {
  const std::vector<double> angmom = gsd.numbers("particles/angmom", atoms.size(), 4);
  if (angmom.empty()) return;
  const std::vector<double> orientation = gsd.numbers("particles/orientation", atoms.size(), 4);
  const std::vector<double> moments = gsd.numbers("particles/moment_inertia", atoms.size(), 3);
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    double w = orientation.empty() ? 1 : orientation[4 * i];
    Vec3 q = vector_at(orientation, 4 * i + 1);
    const double length = std::sqrt(w * w + dot(q, q));
    if (!(length > 0)) gsd.refuse(fmt::format("the orientation of particle {} is zero", i));
    w /= length;
    q = q / length;
    const Vec3 p = vector_at(angmom, 4 * i + 1);
    Vec3 own = (p * w - q * angmom[4 * i] - cross(q, p)) / 2;
    // Moments in SI units are too small for single precision.
    constexpr double least = std::numeric_limits<float>::min();
    const Vec3 inertia = vector_at(moments, 3 * i);
    const bool known = std::max({inertia.x, inertia.y, inertia.z}) >= least;
    for (std::size_t k = 0; k < 3 && known; ++k) own[k] = inertia[k] > 0 ? own[k] / inertia[k] : 0;
    const Vec3 world = own + cross(q, cross(q, own) + own * w) * 2;
    (known ? atoms[i].angular_velocity : atoms[i].angular_momentum) = world;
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

}  // namespace

Snapshot read_gsd(std::istream& stream, const std::string& origin) {
  GsdChunks gsd(stream, origin);
  Snapshot snapshot;
  const Vec3 low = read_hoomd_box(gsd, snapshot);
  const std::size_t count = gsd.count("particles/N").value_or(0);
  const std::vector<double> position = gsd.numbers("particles/position", count, 3);
  if (position.empty() && count > 1) gsd.refuse("its last frame has no particles/position");
  const std::vector<double> velocity = gsd.numbers("particles/velocity", count, 3);
  const std::vector<double> image = gsd.numbers("particles/image", count, 3);
  const std::vector<double> type = gsd.numbers("particles/typeid", count, 1);
  const std::vector<double> mass = gsd.numbers("particles/mass", count, 1);
  const std::vector<double> diameter = gsd.numbers("particles/diameter", count, 1);
  const std::vector<double> body = gsd.numbers("particles/body", count, 1);
  for (std::string& name : gsd.texts("particles/types"))
    snapshot.types.push_back({std::move(name)});
  if (snapshot.types.empty()) snapshot.types.push_back({"A"});
  snapshot.has_velocities = true;  // they are 0 by default

  snapshot.atoms.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    Atom& atom = snapshot.atoms[i];
    atom.position = vector_at(position, 3 * i) - low;
    atom.velocity = vector_at(velocity, 3 * i);
    for (std::size_t k = 0; k < 3; ++k) atom.image[k] = hoomd_whole(vector_at(image, 3 * i)[k]);
    atom.id = static_cast<std::int64_t>(i);
    if (!type.empty()) atom.type = hoomd_index(gsd, type[i], snapshot.types.size(), "typeid");
    if (!mass.empty()) atom.mass = mass[i];
    if (!diameter.empty()) atom.radius = diameter[i] / 2;
    if (!body.empty()) atom.molecule = hoomd_whole(body[i]);
  }
  read_hoomd_spins(gsd, snapshot.atoms);
  for (const std::string kind : {"bonds", "constraints"}) {
    const auto ends = gsd.numbers(kind + "/group", gsd.count(kind + "/N").value_or(0), 2);
    for (std::size_t at = 0; at < ends.size(); at += 2) {
      snapshot.bonds.push_back({hoomd_index(gsd, ends[at], count, "a bond"),
                                hoomd_index(gsd, ends[at + 1], count, "a bond")});
    }
  }
  return snapshot;
}

}  // namespace rotorgas
