// Each sphere has one event in the queue that counts: that of its latest plan. If the partner has
// had an impact since, the sphere only plans again.

#include "sphere_fluid.hpp"

#include <algorithm>
#include <stdexcept>

namespace reference {
namespace {

/// Adds what momentum and energy carry when they move by `way`.
void carry(Currents& sums, Vec momentum, double energy, Vec way) {
  const Currents parts{momentum.x * way.x, momentum.y * way.y, momentum.z * way.z,
                       momentum.x * way.y, momentum.x * way.z, momentum.y * way.z,
                       energy * way.x,     energy * way.y,     energy * way.z};
  for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += parts[k];
}

void stream(Currents& sums, Vec velocity, double sign) {
  carry(sums, velocity, square(velocity) / 2, velocity * sign);
}

}  // namespace

SphereFluid::SphereFluid(std::size_t count, double density, double restitution, Dice& dice)
    : restitution_(restitution),
      side_(std::cbrt(static_cast<double>(count) / density)),
      cells_(static_cast<int>(std::min(side_, std::cbrt(static_cast<double>(count)) + 1))) {
  const int rows = static_cast<int>(std::ceil(std::cbrt(static_cast<double>(count))));
  if (cells_ < 5 || side_ <= rows) throw std::invalid_argument("too few or too dense spheres");
  members_.resize(static_cast<std::size_t>(cells_) * cells_ * cells_);
  for (const Vec velocity : dice.thermal_velocities(count)) {
    const int index = static_cast<int>(spheres_.size());
    const std::array site{index % rows, index / rows % rows, index / rows / rows};
    Sphere sphere{.velocity = velocity};
    for (const int axis : {0, 1, 2}) {
      sphere.place[axis] = (site[axis] + 0.5) * side_ / rows;
      sphere.cell[axis] = static_cast<int>(sphere.place[axis] / side_ * cells_);
    }
    members(sphere.cell).push_back(index);
    spheres_.push_back(sphere);
    stream(streaming_, velocity, 1);
  }
  for (int index = 0; index < std::ssize(spheres_); ++index) plan(index);
}

Currents SphereFluid::advance(double time) {
  const double end = now_ + time;
  integrals_ = {};
  while (events_.top().time < end) {
    const Event event = events_.top();
    events_.pop();
    if (event.plan != spheres_[event.sphere].plans) continue;
    flow_until(event.time);
    if (event.partner < 0) {
      pass(event.sphere, -1 - event.partner);
    } else if (event.partner_impacts == spheres_[event.partner].impacts) {
      collide(event.sphere, event.partner);
      plan(event.partner);
    }
    plan(event.sphere);
  }
  flow_until(end);
  return integrals_;
}

double SphereFluid::speed_moment(int power) const {
  double sum = 0;
  for (const Sphere& sphere : spheres_) sum += std::pow(length(sphere.velocity), power);
  return sum / static_cast<double>(spheres_.size());
}

std::vector<int>& SphereFluid::members(const std::array<int, 3>& cell) {
  return members_[(cell[2] * cells_ + cell[1]) * cells_ + cell[0]];
}

SphereFluid::Sphere& SphereFluid::brought_to_now(int index) {
  Sphere& sphere = spheres_[index];
  sphere.place += sphere.velocity * (now_ - sphere.time);
  sphere.time = now_;
  return sphere;
}

void SphereFluid::flow_until(double time) {
  for (std::size_t k = 0; k < integrals_.size(); ++k)
    integrals_[k] += streaming_[k] * (time - now_);
  now_ = time;
}

void SphereFluid::plan(int index) {
  Sphere& sphere = brought_to_now(index);
  Event next{.time = INFINITY, .sphere = index, .plan = ++sphere.plans};
  const auto consider = [&](double wait, int partner, long partner_impacts) {
    const double time = now_ + std::max(wait, 0.0);
    if (time < next.time) next = {time, index, partner, next.plan, partner_impacts};
  };
  std::array<std::array<int, 3>, 3> around{};
  for (const int axis : {0, 1, 2}) {
    const int cell = sphere.cell[axis];
    const double face = (cell + (sphere.velocity[axis] > 0 ? 1 : 0)) * side_ / cells_;
    consider((face - sphere.place[axis]) / sphere.velocity[axis], -1 - axis, 0);
    around[axis] = {cell == 0 ? cells_ - 1 : cell - 1, cell, cell + 1 == cells_ ? 0 : cell + 1};
  }
  near_.clear();
  for (const int z : around[2]) {
    for (const int y : around[1]) {
      for (const int x : around[0]) {
        for (const int other : members({x, y, z})) near_.push_back(other);
      }
    }
  }
  for (const int other : near_) {
    const Sphere& partner = spheres_[other];
    const Vec apart = nearest_image(
        sphere.place - partner.place - partner.velocity * (now_ - partner.time), side_);
    const Vec passing = sphere.velocity - partner.velocity;
    const double closing = -dot(apart, passing);
    const double discriminant = closing * closing - square(passing) * (square(apart) - 1);
    if (std::min(closing, discriminant) <= 0) continue;
    consider((square(apart) - 1) / (closing + std::sqrt(discriminant)), other, partner.impacts);
  }
  events_.push(next);
}

void SphereFluid::pass(int index, int axis) {
  Sphere& sphere = brought_to_now(index);
  std::erase(members(sphere.cell), index);
  const int cell = sphere.cell[axis] + (sphere.velocity[axis] > 0 ? 1 : -1);
  sphere.cell[axis] = (cell + cells_) % cells_;
  sphere.place[axis] += (sphere.cell[axis] - cell) * side_ / cells_;
  members(sphere.cell).push_back(index);
}

void SphereFluid::collide(int first, int second) {
  Sphere& a = brought_to_now(first);
  Sphere& b = brought_to_now(second);
  const Vec apart = nearest_image(a.place - b.place, side_);
  if (std::abs(square(apart) - 1) > 1e-8) throw std::logic_error("an impact was missed");
  const Vec impulse =
      apart * ((1 + restitution_) / 2 * dot(apart, b.velocity - a.velocity) / square(apart));
  carry(integrals_, impulse, dot(impulse, a.velocity + impulse * 0.5), apart);
  for (Sphere* sphere : {&a, &b}) {
    stream(streaming_, sphere->velocity, -1);
    sphere->velocity += impulse * (sphere == &a ? 1 : -1);
    stream(streaming_, sphere->velocity, 1);
    ++sphere->impacts;
  }
  ++impacts_;
}

}  // namespace reference
