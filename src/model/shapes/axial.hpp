#pragma once

#include "model/shapes/kind.hpp"

namespace rotorgas {

/// A body of one sphere, or of two on its axis.
class AxialShape : public Shape {
 public:
  bool fits_between_walls(const Box& box) const override;
  bool inertia_exceeds_surface() const override;
  std::shared_ptr<const Shape> drawn_in(double share, bool flat) const override;

 protected:
  /// The two spheres are `bond` apart. If they are `merged`, the first stands for both.
  AxialShape(Design its_design, std::array<double, 2> radii, std::array<double, 2> masses,
             double bond, bool merged);

  /// Sets the moments to those that the design gives, or else to these.
  void set_moments(double across, double along);
  /// The moment of its spheres about their own centres.
  double own_moment(bool flat) const;
};

double ball_volume(double radius);

}  // namespace rotorgas
