#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rotorgas/model/shape.hpp"
#include "rotorgas/model/sizes.hpp"

namespace rotorgas {

/// One kind of body. A rotor is two spherical ends on a massless rod, and a sphere has one end. A
/// cluster has any number. A capsule's ends are its caps, and the rod between them collides too.
struct Species {
  std::string name;
  std::size_t count = 0;
  std::shared_ptr<const Shape> shape = make_shape({});
  /// Null if all bodies are of one size. The sizes and masses below are those at a scale of 1.
  std::shared_ptr<const Sizes> sizes;
  /// Its bodies have infinite mass and inertia. Each stays, and keeps its angular velocity.
  bool fixed = false;
  /// A unit vector. The bodies' centres stay, and they turn freely about this direction alone.
  std::optional<Vec3> axle;

  static Species sphere(std::string name, std::size_t count, double radius = 0.5, double mass = 1);
  static Species rotor(std::string name, std::size_t count,
                       std::array<double, 2> end_radius = {0.5, 0.5},
                       std::array<double, 2> end_mass = {0.5, 0.5}, double bond_length = 1,
                       bool solid = true);
  /// `length` is between the centres of the caps.
  static Species capsule(std::string name, std::size_t count, double radius = 0.5,
                         double length = 1, double mass = 1);
  /// `spheres` are in any frame, which is then the species' frame. `inertia` is empty, or a tensor
  /// in that frame and about the centre of mass, by rows.
  static Species cluster(std::string name, std::size_t count, const std::vector<Site>& spheres,
                         bool solid = true, std::vector<double> inertia = {});

  /// Whether its bodies' centres stay where they are.
  bool held() const { return fixed || axle; }
  int ends() const { return static_cast<int>(shape->sites.size()); }
  /// One end, in the body's own frame. This is where the radius of any sphere comes from.
  const Site& site(int end) const { return shape->sites[end]; }
  const std::vector<Site>& sites() const { return shape->sites; }
  /// Where an end sits along the axis, from the centre of mass: positive for end 0.
  double arm(int end) const { return site(end).position.z; }
  double smallest_radius() const { return shape->smallest_radius; }
  double largest_radius() const { return shape->largest_radius; }
  double reach() const { return shape->reach; }
  double volume() const { return shape->volume; }

  /// Whether a body has an orientation, in Body::axis and Body::roll_axis.
  bool has_axis() const { return shape->orientation != Shape::Orientation::none; }
  /// Whether that is stated as a quaternion, and not as an axis.
  bool has_frame() const { return shape->orientation == Shape::Orientation::frame; }
  bool is_top() const { return shape->top; }

  double mass() const { return shape->mass; }
  /// The principal moments of inertia, in the body's own frame.
  Vec3 moments() const { return shape->moments; }
  /// The moment of inertia across the axis; for a top, the larger of the two.
  double inertia() const { return shape->moments.x; }
  /// The moment of inertia about the axis; 0 for point ends.
  double axial_inertia() const { return shape->moments.z; }

  /// The scale of a body, by its number within the species.
  double scale(std::size_t body) const { return sizes ? sizes->scales[body] : 1; }
  double least_scale() const { return sizes ? sizes->least : 1; }
  double greatest_scale() const { return sizes ? sizes->greatest : 1; }
  /// What mass() and moments() are multiplied by, for a body of some scale.
  double mass_factor(double of_scale) const { return sizes ? sizes->mass_factor(of_scale) : 1; }
  double inertia_factor(double of_scale) const {
    return mass_factor(of_scale) * (of_scale * of_scale);
  }
  double mean_mass() const { return mass() * (sizes ? sizes->mean_mass_factor() : 1); }
  double mean_volume() const { return volume() * (sizes ? sizes->mean_volume_factor() : 1); }
  /// Of all its bodies together.
  double total_mass() const { return static_cast<double>(count) * mean_mass(); }
};

}  // namespace rotorgas
