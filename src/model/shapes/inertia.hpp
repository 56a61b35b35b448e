#pragma once

// The mass, inertia and volume of a set of spheres, and which moments a user may give a body.

#include <array>
#include <span>
#include <string>

#include "model/axes.hpp"

namespace rotorgas {

/// Room for a limit such as 2/3 m r^2 that was typed with a few digits.
inline constexpr double typed_slack = 1 + 1e-3;

/// By rows.
using InertiaTensor = std::array<Vec3, 3>;

inline Vec3 tensor_times(const InertiaTensor& tensor, Vec3 v) {
  return {dot(tensor[0], v), dot(tensor[1], v), dot(tensor[2], v)};
}

double total_mass(std::span<const Site> sites);
/// The tensor of the spheres' centres about the origin, added to `own`.
InertiaTensor tensor_of_centres(std::span<const Site> sites, InertiaTensor own = {});
/// The eigenvectors of a symmetric tensor by falling eigenvalue. They are orthonormal even if
/// eigenvalues are equal.
Axes principal_axes(const InertiaTensor& tensor);

/// Why a given moment is surely in other units than the mass and the radius; empty if it is not.
std::string far_from_scale(const Shape& shape, double moment);
/// Why no body has the tensor that a shape's design gives; empty if one can.
std::string tensor_fault(const Shape& shape);

/// The volume of the union of some spheres, exact to rounding.
double union_volume(std::span<const Site> spheres);
/// The same for discs in the plane z = 0.
double union_area(std::span<const Site> discs);

}  // namespace rotorgas
