#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "model/shapes/kind.hpp"

namespace rotorgas {

inline constexpr std::size_t most_cluster_spheres = 256;

/// Spheres joined rigidly. Any shape that is made of spheres can be one of these.
class Cluster final : public Shape {
 public:
  /// `spheres` are in the species' frame. If `flat` they are discs, and its roll axis is z.
  Cluster(Design its_design, std::vector<Site> spheres, bool flat);

  bool fits_between_walls(const Box& box) const override;
  std::string inertia_fault(bool flat) const override;
  bool inertia_exceeds_surface() const override;
  std::shared_ptr<const Shape> drawn_in(double share, bool flat) const override;

 private:
  /// Finds its principal axes and moments, and sets its sites in those axes.
  void find_own_frame(bool flat);
};

/// The value of a key of ShapeKey::Form::spheres, and the spheres of such a value.
std::vector<double> sphere_values(std::span<const Site> spheres);
std::vector<Site> spheres_of(std::span<const double> values);

}  // namespace rotorgas
