// Two spherical ends on a massless rod.

#include <algorithm>
#include <numbers>
#include <utility>

#include "model/shapes/axial.hpp"
#include "model/shapes/inertia.hpp"
#include "rotorgas/model/species.hpp"

namespace rotorgas {
namespace {

std::array<double, 2> both_ends(const Design& design, const std::string& key) {
  return {design.values.at(key)[0], design.values.at(key)[1]};
}

/// Of two balls whose centres are `d` apart.
double pair_volume(double a, double b, double d) {
  if (d <= std::abs(a - b)) return ball_volume(std::max(a, b));
  const double depth = std::max(0.0, a + b - d);
  const double lens = std::numbers::pi * depth * depth *
                      (d * d + 2 * d * (a + b) - 3 * (a - b) * (a - b)) / (12 * d);
  return ball_volume(a) + ball_volume(b) - lens;
}

class Rotor final : public AxialShape {
 public:
  Rotor(const Design& stated, bool flat)
      : AxialShape(stated, both_ends(stated, "end_radius"), both_ends(stated, "end_mass"),
                   stated.number("bond_length"), false) {
    orientation = Orientation::axis;
    double about_centre = 0;
    for (const Site& end : sites) about_centre += end.mass * end.position.z * end.position.z;
    set_moments(about_centre + own_moment(flat), own_moment(flat));
    const auto [a, b] = both_ends(design, "end_radius");
    volume = flat ? union_area(std::array{Site{{}, a}, Site{{hull.length, 0, 0}, b}})
                  : pair_volume(a, b, hull.length);
  }

  std::string inertia_fault(bool flat) const override {
    if (flat || design.inertia.size() != 2 || (design.inertia[1] != 0) == design.solid) {
      return Shape::inertia_fault(flat);
    }
    return design.solid ? R"(is 0 along the axis only for point ends; add ends = "point")"
                        : R"(must be 0 along the axis for point ends; or use ends = "solid")";
  }
};

}  // namespace

ShapeKind rotor_shape() {
  using enum ShapeKey::Gives;
  return {.name = "rotor",
          .keys = {{"end_radius", radii, {0.5, 0.5}, ShapeKey::Form::each_end},
                   {"end_mass", masses, {0.5, 0.5}, ShapeKey::Form::each_end},
                   {"bond_length", places, {1}},
                   {"ends", inertia, {}, ShapeKey::Form::ends}},
          .make = construct_shape<Rotor>,
          .values_of = [](std::span<const Site> ends) -> decltype(Design::values) {
            return {{"end_radius", {ends.front().radius, ends.back().radius}},
                    {"end_mass", {ends.front().mass, ends.back().mass}},
                    {"bond_length", {norm(ends.front().position - ends.back().position)}}};
          }};
}

Species Species::rotor(std::string name, std::size_t count, std::array<double, 2> end_radius,
                       std::array<double, 2> end_mass, double bond_length, bool solid) {
  const Design design{"rotor",
                      {{"end_radius", {end_radius[0], end_radius[1]}},
                       {"end_mass", {end_mass[0], end_mass[1]}},
                       {"bond_length", {bond_length}}},
                      solid};
  return {std::move(name), count, make_shape(design)};
}

}  // namespace rotorgas
