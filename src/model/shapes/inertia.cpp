#include "model/shapes/inertia.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace rotorgas {

double total_mass(std::span<const Site> sites) {
  double mass = 0;
  for (const Site& site : sites) mass += site.mass;
  return mass;
}

InertiaTensor tensor_of_centres(std::span<const Site> sites, InertiaTensor own) {
  for (const Site& site : sites) {
    for (std::size_t k = 0; k < 3; ++k) {
      own[k] -= site.position * (site.mass * site.position[k]);
      own[k][k] += site.mass * dot(site.position, site.position);
    }
  }
  return own;
}

// By Jacobi's rotations.
Axes principal_axes(const InertiaTensor& tensor) {
  std::array<Vec3, 3> axes{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
  const auto entry = [&](std::size_t i, std::size_t j) {
    return dot(axes[i], tensor_times(tensor, axes[j]));
  };
  const double trace = tensor[0].x + tensor[1].y + tensor[2].z;
  for (std::size_t step = 0; step < 36; ++step) {
    const std::size_t i = step % 3;
    const std::size_t j = (step + 1) % 3;
    if (!(std::abs(entry(i, j)) > 0x1p-52 * trace)) continue;
    const double cotangent = (entry(j, j) - entry(i, i)) / (2 * entry(i, j));
    const double tangent =
        std::copysign(1 / (std::abs(cotangent) + std::sqrt(cotangent * cotangent + 1)), cotangent);
    const Vec3 first = normalized(axes[i] - axes[j] * tangent);
    axes[j] = normalized(axes[j] + axes[i] * tangent);
    axes[i] = first;
  }
  std::ranges::stable_sort(axes, {}, [&](Vec3 a) { return -dot(a, tensor_times(tensor, a)); });
  return Axes::of(axes[2], normalized(axes[0] - axes[2] * dot(axes[0], axes[2])));
}

std::string far_from_scale(const Shape& shape, double moment) {
  constexpr double widest_ratio = 1e8;
  const double scale = shape.mass * shape.reach * shape.reach;
  if (!(moment > scale * widest_ratio || moment < scale / widest_ratio)) return {};
  return fmt::format(
      "is more than a factor of {:g} from the body's m R^2, {:g}; give it in the units of the "
      "mass and the radius",
      widest_ratio, scale);
}

std::string tensor_fault(const Shape& shape) {
  const std::vector<double>& given = shape.design.inertia;
  if (given.size() != 9) {
    return fmt::format("is a 3 x 3 tensor for a {}, such as [[1, 0, 0], [0, 2, 0], [0, 0, 2]]",
                       shape.design.kind);
  }
  const Vec3 moments = shape.moments;
  const double largest = std::max(moments.x, moments.z);
  const double skew =
      std::abs(given[1] - given[3]) + std::abs(given[2] - given[6]) + std::abs(given[5] - given[7]);
  if (!(skew <= 1e-9 * std::abs(largest))) return "must be symmetric";
  if (std::string far = far_from_scale(shape, largest); largest > 0 && !far.empty()) return far;
  if (!(moments.y > 0) || moments.z < 0 || (moments.z == 0 && (shape.top || shape.design.solid))) {
    return fmt::format(
        R"(has the principal moments {:.6g}, {:.6g} and {:.6g}; each must be more than 0, but that along a line of ends = "point")",
        moments.x, moments.y, moments.z);
  }
  if (2 * largest > (moments.x + moments.y + moments.z) * typed_slack) {
    return fmt::format(
        "has the principal moments {:.6g}, {:.6g} and {:.6g}, and in no body does one exceed the "
        "sum of the others",
        moments.x, moments.y, moments.z);
  }
  return {};
}

}  // namespace rotorgas
