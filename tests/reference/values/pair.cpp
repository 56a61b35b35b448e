#include "pair.hpp"

#include <algorithm>

namespace reference {
namespace {

Vec between_ends(const Pair& pair, int i, int j) {
  const auto& [a, b] = pair.body;
  return a.centre + a.lever(i) - b.centre - b.lever(j);
}

Vec velocity_between_ends(const Pair& pair, int i, int j) {
  const auto& [a, b] = pair.body;
  return a.velocity + cross(a.spin, a.lever(i)) - b.velocity - cross(b.spin, b.lever(j));
}

void fly(Body& body, double time) {
  body.centre += body.velocity * time;
  if (body.kind.bond == 0) return;
  const double rate = length(body.spin);
  body.axis = body.axis * std::cos(rate * time) +
              cross(body.spin, body.axis) * (std::sin(rate * time) / rate);
}

}  // namespace

std::optional<Pair> Pair::touching(const Kind& a, const Kind& b, Dice& dice) {
  // The ends are equal, so the first of each stands for both.
  Pair pair{.body = {Body{.kind = a, .axis = dice.direction()},
                     Body{.kind = b, .axis = dice.direction()}},
            .normal = dice.direction()};
  pair.body[0].centre = pair.normal - between_ends(pair, 0, 0);
  for (int i = 0; i < a.ends(); ++i) {
    for (int j = 0; j < b.ends(); ++j) {
      if (i + j > 0 && square(between_ends(pair, i, j)) < 1) return {};
    }
  }
  return pair;
}

// The normal speed has the variance `mobility`, so its positive part has the mean of the root.
double Pair::rate() const {
  return 4 * pi * body[0].kind.ends() * body[1].kind.ends() * std::sqrt(mobility() / (2 * pi));
}

// A normal impulse changes the normal speed, and none of the motions that are independent of it.
void Pair::draw_approach(Dice& dice) {
  for (Body& one : body) {
    one.velocity = dice.gaussians();
    one.spin = dice.gaussians() * (1 / std::sqrt(one.kind.inertia()));
    if (one.kind.bond > 0) one.spin -= one.axis * dot(one.spin, one.axis);
  }
  const double wanted = -std::sqrt(mobility()) * dice.rayleigh();
  push(normal * ((wanted - opening_speed()) / mobility()));
}

Pair Pair::reversed() const {
  Pair pair = *this;
  for (Body& one : pair.body) {
    one.velocity = one.velocity * -1;
    one.spin = one.spin * -1;
  }
  return pair;
}

void Pair::strike() {
  push(normal * (-2 * opening_speed() / mobility()));
  if (!body[0].kind.rough) return;
  const Vec passing =
      body[0].velocity - body[1].velocity - cross(body[0].spin + body[1].spin, normal * 0.5);
  const Vec slip = passing - normal * dot(passing, normal);
  push(slip * (-2 / (2 + 0.5 / body[0].kind.inertia())));
}

// No gap bends down faster than the ends accelerate, so a step to the first root of that parabola
// passes no contact. Such steps close in on one quadratically.
bool Pair::fly_to_impact() {
  auto& [a, b] = body;
  const double bending = (square(a.spin) * a.kind.bond + square(b.spin) * b.kind.bond) / 2;
  const double reach = 1 + (a.kind.bond + b.kind.bond) / 2;
  while (bending > 0) {
    const Vec centres = a.centre - b.centre;
    if (square(centres) > reach * reach && dot(centres, a.velocity - b.velocity) > 0) break;
    double step = INFINITY;
    for (int i = 0; i < a.kind.ends(); ++i) {
      for (int j = 0; j < b.kind.ends(); ++j) {
        const Vec apart = between_ends(*this, i, j);
        const double gap = std::max(length(apart) - 1, 0.0);
        const double opening = dot(unit(apart), velocity_between_ends(*this, i, j));
        if (gap < 1e-12 && opening < 0) {
          end = {i, j};
          normal = unit(apart);
          return true;
        }
        const double root = std::sqrt(opening * opening + 2 * bending * gap);
        step = std::min(step, (opening + root) / bending);
      }
    }
    for (Body& one : body) fly(one, step);
  }
  return false;
}

double Pair::mobility() const {
  return 2 + square(cross(body[0].lever(end[0]), normal)) / body[0].kind.inertia() +
         square(cross(body[1].lever(end[1]), normal)) / body[1].kind.inertia();
}

double Pair::opening_speed() const {
  return dot(normal, velocity_between_ends(*this, end[0], end[1]));
}

void Pair::push(Vec impulse) {
  for (const int k : {0, 1}) {
    const double sign = k == 0 ? 1 : -1;
    const Vec lever = body[k].lever(end[k]) - normal * (sign / 2);
    body[k].velocity += impulse * sign;
    body[k].spin += cross(lever, impulse) * (sign / body[k].kind.inertia());
  }
}

}  // namespace reference
