// A uniform solid cylinder with round caps. Its two sites are the caps, and share its mass.

#include <algorithm>
#include <numbers>
#include <utility>

#include "model/shapes/axial.hpp"
#include "model/shapes/inertia.hpp"
#include "rotorgas/model/species.hpp"

namespace rotorgas {
namespace {

class Capsule final : public AxialShape {
 public:
  Capsule(const Design& stated, bool flat)
      : AxialShape(stated, {stated.number("radius"), stated.number("radius")},
                   {stated.number("mass") / 2, stated.number("mass") / 2}, stated.number("length"),
                   stated.number("length") == 0) {
    using std::numbers::pi;
    const double r = hull.radius;
    const double l = hull.length;
    orientation = Orientation::axis;
    swept = true;
    parts = {{{}, r, l / 2}};
    if (!(l >= 0)) fault = "must be 0 or more";
    if (flat) {
      // A rectangle and two half discs. As for a flat cluster, only the moment about z acts.
      const double middle = mass * (l / (l + pi * r / 2));
      const double moment = middle * (l * l / 12 + r * r / 3) +
                            (mass - middle) * (r * r / 2 + l * l / 4 + 4 * l * r / (3 * pi));
      set_moments(moment, moment);
      volume = pi * r * r + 2 * r * l;
      return;
    }
    const double cylinder = mass * (l / (l + 4 * r / 3));
    const double caps = mass - cylinder;
    set_moments(
        cylinder * (l * l / 12 + r * r / 4) + caps * (0.4 * r * r + l * l / 4 + 3 * l * r / 8),
        cylinder * r * r / 2 + caps * 0.4 * r * r);
    volume = ball_volume(r) + pi * r * r * l;
  }
};

}  // namespace

ShapeKind capsule_shape() {
  using enum ShapeKey::Gives;
  return {.name = "capsule",
          .keys = {{"radius", radii, {0.5}},
                   {"length", places, {1}, ShapeKey::Form::size_or_zero},
                   {"mass", masses, {1}}},
          .make = construct_shape<Capsule>,
          .values_of = [](std::span<const Site> caps) -> decltype(Design::values) {
            return {{"radius", {std::max(caps.front().radius, caps.back().radius)}},
                    {"length", {norm(caps.front().position - caps.back().position)}},
                    {"mass", {total_mass(caps)}}};
          }};
}

Species Species::capsule(std::string name, std::size_t count, double radius, double length,
                         double mass) {
  const Design design{"capsule", {{"radius", {radius}}, {"length", {length}}, {"mass", {mass}}}};
  return {std::move(name), count, make_shape(design)};
}

}  // namespace rotorgas
