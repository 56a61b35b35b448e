#include <numbers>
#include <utility>

#include "model/shapes/axial.hpp"
#include "rotorgas/model/species.hpp"

namespace rotorgas {
namespace {

class Sphere final : public AxialShape {
 public:
  Sphere(const Design& stated, bool flat)
      : AxialShape(stated, {stated.number("radius"), stated.number("radius")},
                   {stated.number("mass"), 0}, 0, true) {
    set_moments(own_moment(flat), own_moment(flat));
    volume = flat ? std::numbers::pi * reach * reach : ball_volume(reach);
  }

  std::string inertia_fault(bool flat) const override {
    return design.inertia.size() > 1 ? "is one number for a sphere" : Shape::inertia_fault(flat);
  }
};

}  // namespace

ShapeKind sphere_shape() {
  using enum ShapeKey::Gives;
  return {.name = "sphere",
          .keys = {{"radius", radii, {0.5}}, {"mass", masses, {1}}},
          .make = construct_shape<Sphere>,
          .values_of = [](std::span<const Site> spheres) -> decltype(Design::values) {
            return {{"radius", {spheres[0].radius}}, {"mass", {spheres[0].mass}}};
          }};
}

Species Species::sphere(std::string name, std::size_t count, double radius, double mass) {
  return {std::move(name), count, make_shape({"sphere", {{"radius", {radius}}, {"mass", {mass}}}})};
}

}  // namespace rotorgas
