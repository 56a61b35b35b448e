#include "model/swirl.hpp"

#include <algorithm>
#include <cmath>

#include "model/axes.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t most_turns = 4;

/// How much there is of each of the swirl's turns.
using TurnMix = std::array<double, most_turns>;

/// An inertia in those turns, by rows.
struct SwirlInertia {
  std::array<TurnMix, most_turns> rows{};

  double between(const TurnMix& a, const TurnMix& b) const {
    double sum = 0;
    for (std::size_t i = 0; i < most_turns; ++i) {
      for (std::size_t j = 0; j < most_turns; ++j) sum += a[i] * rows[i][j] * b[j];
    }
    return sum;
  }
};

/// Mixes that are orthonormal under an inertia. A lone sphere has none about its own radius.
std::vector<TurnMix> orthonormal_mixes(const SwirlInertia& whole, std::size_t count) {
  std::vector<TurnMix> left(count);
  double least = 0;
  for (std::size_t i = 0; i < count; ++i) {
    left[i][i] = 1;
    least += 1e-12 * whole.rows[i][i];
  }
  const auto inertia = [&](const TurnMix& mix) { return whole.between(mix, mix); };
  std::vector<TurnMix> modes;
  while (modes.size() < count) {
    TurnMix mode = std::ranges::max(left, {}, inertia);
    const double heaviest = inertia(mode);
    if (!(heaviest > least)) break;
    for (double& part : mode) part /= std::sqrt(heaviest);
    for (TurnMix& mix : left) {
      const double shared = whole.between(mode, mix);
      for (std::size_t i = 0; i < count; ++i) mix[i] -= mode[i] * shared;
    }
    modes.push_back(mode);
  }
  return modes;
}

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
    : species_(physics.species), rolling_radius_(freedom.rolling_radius), shares_(species_.size()) {
  for (std::size_t s = 0; s < species_.size(); ++s) {
    spin_freedom_.push_back(physics.spin_freedom(s));
    is_rolled_on_.push_back(freedom.rolling_radius != 0 && grips_gas(physics, s));
  }
  for (const Vec3 axis : freedom.swirl_axes)
    turns_.push_back({axis, rolling_radius_ != 0 ? axis : Vec3{}});
  if (freedom.second_swirl) turns_.push_back({*freedom.second_swirl, {}});
}

Vec3 Swirl::spin_in(const Turn& turn, const Body& body) const {
  const Species& kind = species_[body.species];
  const int freedom = spin_freedom_[body.species];
  if (freedom == 0) return {};
  if (kind.axle) {
    const Vec3 rate = is_rolled_on_[body.species] ? turn.rate - turn.rolling : turn.rate;
    return *kind.axle * dot(rate, *kind.axle);
  }
  if (turn.rolling != Vec3{})
    return turn.rate - turn.rolling * (rolling_radius_ / (kind.reach() * body.scale));
  const bool across = freedom == 2 || (kind.has_axis() && kind.axial_inertia() == 0);
  return across ? turn.rate - body.axis * dot(turn.rate, body.axis) : turn.rate;
}

Vec3 Swirl::velocity(const Body& body) const {
  return species_[body.species].held() ? Vec3{} : cross(motion_.rate, body.position - centre_);
}

std::array<double, 2> Swirl::share(const Body& body) const {
  const Species& kind = species_[body.species];
  const double mass = kind.held() ? 0 : kind.mass() * kind.mass_factor(body.scale);
  std::array<double, 2> shares{};
  for (const Turn& mode : modes_) {
    const Vec3 move = cross(mode.rate, body.position - centre_);
    const Vec3 spin = spin_in(mode, body);
    shares[0] += mass * dot(move, move);
    shares[1] += dot(spin, spin_momentum(kind, body, spin));
  }
  return shares;
}

// The sums are the momentum of each turn, and then the inertias of each species' flight and spin.
void Swirl::add(const Box& box, const Body& body, std::span<ExactSum> sums) const {
  const Species& kind = species_[body.species];
  if (kind.fixed) return;
  const double mass = kind.axle ? 0 : kind.mass() * kind.mass_factor(body.scale);
  const std::size_t n = turns_.size();
  const std::span<ExactSum> own = sums.subspan(n + 2 * n * n * body.species);
  std::array<Vec3, most_turns> moves;
  std::array<Vec3, most_turns> spins;
  for (std::size_t i = 0; i < n; ++i) {
    moves[i] = cross(turns_[i].rate, body.position - box.centre());
    spins[i] = spin_in(turns_[i], body);
    const Vec3 momentum = spin_momentum(kind, body, spins[i]);
    sums[i].add(mass * dot(moves[i], body.velocity) + dot(momentum, body.angular_velocity));
    for (std::size_t j = 0; j <= i; ++j) {
      own[n * i + j].add(mass * dot(moves[i], moves[j]));
      own[n * (n + i) + j].add(dot(momentum, spins[j]));
    }
  }
}

void Swirl::fit(const Box& box, std::span<const ExactSum> sums) {
  centre_ = box.centre();
  const std::size_t n = turns_.size();
  std::vector<SwirlInertia> parts(2 * species_.size());
  SwirlInertia whole;
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      for (std::size_t p = 0; p < parts.size(); ++p) {
        parts[p].rows[j][i] = parts[p].rows[i][j] = sums[n + n * (n * p + i) + j].value();
        whole.rows[j][i] = whole.rows[i][j] += parts[p].rows[i][j];
      }
    }
  }
  motion_ = {};
  modes_.clear();
  shares_.assign(species_.size(), {});
  for (const TurnMix& mix : orthonormal_mixes(whole, n)) {
    Turn& mode = modes_.emplace_back();
    double momentum = 0;
    for (std::size_t i = 0; i < n; ++i) {
      mode.rate += turns_[i].rate * mix[i];
      mode.rolling += turns_[i].rolling * mix[i];
      momentum += sums[i].value() * mix[i];
    }
    motion_.rate += mode.rate * momentum;
    motion_.rolling += mode.rolling * momentum;
    for (std::size_t p = 0; p < parts.size(); ++p)
      shares_[p / 2][p % 2] += parts[p].between(mix, mix);
  }
}

void Swirl::fit(const Box& box, std::span<const Body> bodies) {
  if (turns_.empty()) return;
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
