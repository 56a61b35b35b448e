#include "import/snapshot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "import/match_species.hpp"
#include "input/text.hpp"
#include "model/axes.hpp"

namespace rotorgas {
namespace {

class SnapshotFile final : public StartFile {
 public:
  SnapshotFile(Snapshot snapshot, const std::string& origin)
      : snapshot_(std::move(snapshot)), diagnostics_(origin) {
    if (snapshot_.atoms.empty()) diagnostics_.refuse({}, "", "its last frame has no particles");
    for (const Atom& atom : snapshot_.atoms) {
      if (atom.radius >= 0 && atom.mass >= 0 && atom.orientation != Quaternion{}) continue;
      diagnostics_.refuse({atom.line}, "particle " + std::to_string(atom.id),
                          "has a negative size or mass, or an orientation of zero");
    }
    for (const std::string& warning : snapshot_.warnings) diagnostics_.warn({}, "", warning);
    box = snapshot_.box;
    gas = snapshot_.gas;
  }

  std::vector<PartSpecies> species(const StatedGas& stated) override {
    if (stated.flat) flatten();
    molecules_ = find_molecules(snapshot_, stated);
    groups_ = match_species(snapshot_, molecules_, stated, own, diagnostics_);
    std::vector<PartSpecies> found;
    found.reserve(groups_.size());
    for (SpeciesGroup& group : groups_) {
      const auto rule = divide_out_sizes(snapshot_, group, stated.flat, diagnostics_);
      found.push_back(molecule_species(snapshot_, group, stated.flat, diagnostics_));
      if (rule) rule->give_to(found.back());
      group.stated = nullptr;
    }
    return found;
  }

  GivenBodies bodies(const Physics& physics, bool fit) override {
    const double shear_rate = (own ? own->box : physics.box).shear_rate;
    return snapshot_bodies(snapshot_, groups_, physics, shear_rate, fit, diagnostics_);
  }

 private:
  /// Programs put a plane at any height, and count images along z that mean nothing.
  void flatten() {
    if (!snapshot_.lies_at(snapshot_.atoms[0].position.z)) return;
    for (Atom& atom : snapshot_.atoms) {
      atom.position.z = 0;
      atom.image[2] = 0;
    }
  }

  Snapshot snapshot_;
  Diagnostics diagnostics_;
  std::vector<Molecule> molecules_;
  std::vector<SpeciesGroup> groups_;
};

}  // namespace

void Atom::set_semi_axes(Vec3 lengths) {
  if (lengths == Vec3{}) return;
  const auto [a, b, c] = lengths;
  if (a == b && b == c) {
    radius = a;
  } else {
    semi_axes = lengths;
  }
  if (b == 0) return;
  moments = Vec3{b * b + c * c, a * a + c * c, a * a + b * b} * (mass / 5);
  if (!(std::min({moments.x, moments.y, moments.z}) > 0) || orientation == Quaternion{}) return;
  const Axes axes = Axes::of(orientation);
  const Vec3 inverse{1 / moments.x, 1 / moments.y, 1 / moments.z};
  angular_velocity += axes.to_world(each_times(axes.to_body(angular_momentum), inverse));
  angular_momentum = {};
}

void Atom::set_hoomd_spin(Quaternion momentum, Vec3 inertia) {
  // Moments in SI units are too small for single precision.
  const bool known =
      std::max({inertia.x, inertia.y, inertia.z}) >= std::numeric_limits<float>::min();
  for (std::size_t k = 0; k < 3 && known; ++k) moments[k] = inertia[k];
  Vec3 q{orientation[1], orientation[2], orientation[3]};
  const double length = std::sqrt(orientation[0] * orientation[0] + dot(q, q));
  if (momentum == Quaternion{} || !(length > 0)) return;
  const double w = orientation[0] / length;
  q = q / length;
  const Vec3 p{momentum[1], momentum[2], momentum[3]};
  Vec3 own = (p * w - q * momentum[0] - cross(q, p)) / 2;
  for (std::size_t k = 0; k < 3 && known; ++k) own[k] = inertia[k] > 0 ? own[k] / inertia[k] : 0;
  (known ? angular_velocity : angular_momentum) = own + cross(q, cross(q, own) + own * w) * 2;
}

double as_typed(double value) {
  const auto single = static_cast<float>(std::clamp(value, -1e38, 1e38));
  return single == value ? parse_number(fmt::format("{}", single)).value_or(value) : value;
}

bool Snapshot::lies_at(double z) const {
  const double rounding = 1e-6 * box.size.value_or(Vec3{}).z;  // of a scaled coordinate
  return std::ranges::all_of(atoms, [&](const Atom& atom) {
    return std::abs(atom.position.z - z) <= rounding && atom.velocity.z == 0;
  });
}

void Snapshot::note_plane(double z) {
  if (box.flat || !box.size || !lies_at(z)) return;
  const auto [length, width, depth] = *box.size;
  const bool periodic = box.periodic && (*box.periodic)[2];
  // No gas in space has its centres on a wall.
  box.flat = depth == 0 || (periodic ? depth <= 1 || depth < std::min(length, width) : z == 0);
}

std::optional<std::string> set_edges(FileBox& box, const std::array<Vec3, 3>& edges,
                                     std::array<bool, 3> periodic) {
  const auto& [a, b, c] = edges;
  const Vec3 size{a.x, b.y, c.z};
  // A right angle that went through a cosine leaves round-off.
  const auto leans = [&](double part) { return std::abs(part) > 1e-12 * norm(size); };
  if (std::min({a.x, b.y, c.z}) < 0 || leans(a.y) || leans(a.z) || leans(b.z)) {
    return "the box is turned; its first edge must lie along x, and its second in the xy plane";
  }
  if (leans(c.x) || leans(c.y))
    return "the box is tilted in xz or yz, and only an xy tilt can be used";
  if (leans(b.x) && !periodic[0]) return "the box is tilted in xy, which needs x to be periodic";
  box.size = size;
  box.precision = 1e-7;
  box.periodic = periodic;
  box.shear_offset = leans(b.x) ? b.x : 0;
  return std::nullopt;
}

std::unique_ptr<StartFile> open_snapshot(Snapshot snapshot, const std::string& origin) {
  return std::make_unique<SnapshotFile>(std::move(snapshot), origin);
}

}  // namespace rotorgas
