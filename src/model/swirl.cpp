#include "model/swirl.hpp"

#include <algorithm>
#include <cmath>

#include "model/axes.hpp"

namespace rotorgas {
namespace {

/// An inertia about the swirl's axes, by rows.
struct SwirlInertia {
  std::array<Vec3, 3> rows{};

  double between(Vec3 a, Vec3 b) const {
    return dot(a, {dot(rows[0], b), dot(rows[1], b), dot(rows[2], b)});
  }
};

}  // namespace

Vec3 spin_momentum(const Species& species, const Body& body, Vec3 spin) {
  const double factor = species.inertia_factor(body.scale);
  if (species.is_top()) {
    const Axes axes = axes_of(body);
    return axes.to_world(each_times(species.moments(), axes.to_body(spin))) * factor;
  }
  const Vec3 along = body.axis * dot(spin, body.axis);
  return ((spin - along) * species.inertia() + along * species.axial_inertia()) * factor;
}

Swirl::Swirl(const Physics& physics, const Freedom& freedom)
    : species_(physics.species),
      axes_(freedom.swirl_axes),
      spin_ratio_(freedom.swirl_spin),
      shares_(species_.size()) {
  for (std::size_t s = 0; s < species_.size(); ++s)
    spin_freedom_.push_back(physics.spin_freedom(s));
}

Vec3 Swirl::free_part(const Body& body, Vec3 spin) const {
  const Species& kind = species_[body.species];
  const int freedom = spin_freedom_[body.species];
  if (freedom == 0) return {};
  if (kind.axle) return *kind.axle * dot(spin, *kind.axle);
  const bool across = freedom == 2 || (kind.has_axis() && kind.axial_inertia() == 0);
  return across ? spin - body.axis * dot(spin, body.axis) : spin * spin_ratio_;
}

Vec3 Swirl::velocity(const Body& body) const {
  return species_[body.species].held() ? Vec3{} : cross(rate_, body.position - centre_);
}

std::array<double, 2> Swirl::share(const Body& body) const {
  const Species& kind = species_[body.species];
  const double mass = kind.held() ? 0 : kind.mass() * kind.mass_factor(body.scale);
  std::array<double, 2> shares{};
  for (const Vec3 mode : modes_) {
    const Vec3 move = cross(mode, body.position - centre_);
    const Vec3 turn = free_part(body, mode);
    shares[0] += mass * dot(move, move);
    shares[1] += dot(turn, spin_momentum(kind, body, turn));
  }
  return shares;
}

void Swirl::add(const Box& box, const Body& body, std::span<ExactSum> sums) const {
  const Species& kind = species_[body.species];
  if (kind.fixed) return;
  const double mass = kind.axle ? 0 : kind.mass() * kind.mass_factor(body.scale);
  const std::span<ExactSum> own = sums.subspan(3 + 18 * body.species);
  std::array<Vec3, 3> moves;
  std::array<Vec3, 3> turns;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    moves[i] = cross(axes_[i], body.position - box.centre());
    turns[i] = free_part(body, axes_[i]);
    const Vec3 momentum = spin_momentum(kind, body, turns[i]);
    sums[i].add(mass * dot(moves[i], body.velocity) + dot(momentum, body.angular_velocity));
    for (std::size_t j = 0; j <= i; ++j) {
      own[3 * i + j].add(mass * dot(moves[i], moves[j]));
      own[9 + 3 * i + j].add(dot(momentum, turns[j]));
    }
  }
}

void Swirl::fit(const Box& box, std::span<const ExactSum> sums) {
  centre_ = box.centre();
  std::vector<SwirlInertia> parts(2 * species_.size());
  SwirlInertia whole;
  Vec3 momentum;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    momentum[i] = sums[i].value();
    for (std::size_t j = 0; j <= i; ++j) {
      for (std::size_t p = 0; p < parts.size(); ++p) {
        parts[p].rows[j][i] = parts[p].rows[i][j] = sums[3 + 9 * p + 3 * i + j].value();
        whole.rows[j][i] = whole.rows[i][j] += parts[p].rows[i][j];
      }
    }
  }
  // Rotations that are orthonormal under the inertia. A lone sphere has none about its own radius.
  const double least = 1e-12 * (whole.rows[0].x + whole.rows[1].y + whole.rows[2].z);
  std::vector<Vec3> modes;
  std::array<Vec3, 3> left{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
  while (modes.size() < axes_.size()) {
    const auto inertia = [&](Vec3 turn) { return whole.between(turn, turn); };
    const Vec3 heaviest = std::ranges::max(left, {}, inertia);
    if (!(inertia(heaviest) > least)) break;
    const Vec3 mode = modes.emplace_back(heaviest / std::sqrt(inertia(heaviest)));
    for (Vec3& turn : left) turn -= mode * whole.between(mode, turn);
  }
  rate_ = {};
  modes_.clear();
  shares_.assign(species_.size(), {});
  for (const Vec3 mode : modes) {
    Vec3& turn = modes_.emplace_back();
    for (std::size_t i = 0; i < axes_.size(); ++i) turn += axes_[i] * mode[i];
    rate_ += turn * dot(mode, momentum);
    for (std::size_t p = 0; p < parts.size(); ++p)
      shares_[p / 2][p % 2] += parts[p].between(mode, mode);
  }
}

void Swirl::fit(const Box& box, std::span<const Body> bodies) {
  if (axes_.empty()) return;
  std::vector<ExactSum> sums(sum_count());
  for (const Body& body : bodies) add(box, body, sums);
  fit(box, sums);
}

void remove_rotation(const Physics& physics, std::span<Body> bodies) {
  const Freedom freedom(physics);
  if (freedom.swirl_axes.empty()) return;
  Swirl swirl(physics, freedom);
  swirl.fit(physics.box, bodies);
  for (Body& body : bodies) {
    body.velocity -= swirl.velocity(body);
    body.angular_velocity -= swirl.spin(body);
  }
}

}  // namespace rotorgas
