// Which moments of inertia a user may give a body.

#include <fmt/core.h>

#include <algorithm>

#include "model/rules.hpp"

namespace rotorgas {
namespace {

/// Room for a limit such as 2/3 m r^2 that was typed with a few digits.
constexpr double typed_slack = 1 + 1e-3;
/// Beyond this factor from m R^2, a moment is surely in other units than the mass and the radius.
constexpr double widest_moment_ratio = 1e8;

std::string far_from_scale(double scale) {
  return fmt::format(
      "is more than a factor of {:g} from the body's m R^2, {:g}; give it in the units of the "
      "mass and the radius",
      widest_moment_ratio, scale);
}

std::string impossible_tensor(const Species& kind) {
  const std::vector<double>& given = kind.given_inertia;
  if (given.size() != 9)
    return "is a 3 x 3 tensor for a cluster, such as [[1, 0, 0], [0, 2, 0], [0, 0, 2]]";
  const Vec3 moments = kind.moments();
  const double largest = std::max(moments.x, moments.z);
  const double skew =
      std::abs(given[1] - given[3]) + std::abs(given[2] - given[6]) + std::abs(given[5] - given[7]);
  if (!(skew <= 1e-9 * std::abs(largest))) return "must be symmetric";
  const double scale = kind.mass() * kind.reach() * kind.reach();
  if (largest > 0 &&
      (largest > scale * widest_moment_ratio || largest < scale / widest_moment_ratio)) {
    return far_from_scale(scale);
  }
  if (!(moments.y > 0) || moments.z < 0 || (moments.z == 0 && (kind.is_top() || kind.solid))) {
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

}  // namespace

std::string rules::impossible_inertia(const Species& kind) {
  const std::vector<double>& given = kind.given_inertia;
  if (given.empty()) return {};
  if (kind.shape == Shape::cluster && !kind.flat) return impossible_tensor(kind);
  if (kind.shape == Shape::sphere && given.size() != 1) return "is one number for a sphere";
  if (kind.flat && given.size() != 1) return "is one number in a plane: the moment about z";
  if (given.size() > 2)
    return fmt::format("is one number for a {}, or [across, along]", shape_name(kind.shape));
  if (given.size() == 2 && (given[1] != 0) != kind.solid && kind.shape == Shape::rotor) {
    return kind.solid ? R"(is 0 along the axis only for point ends; add ends = "point")"
                      : R"(must be 0 along the axis for point ends; or use ends = "solid")";
  }
  const double scale = kind.mass() * kind.reach() * kind.reach();
  for (std::size_t k = 0; k < (kind.solid ? given.size() : 1); ++k) {
    if (!(given[k] > 0)) return "must be more than 0";
    if (given[k] > scale * widest_moment_ratio || given[k] < scale / widest_moment_ratio) {
      return far_from_scale(scale);
    }
  }
  if (!kind.flat && kind.axial_inertia() > 2 * kind.inertia() * typed_slack) {
    return fmt::format(
        "is {:g} across the axis, and no body has less than half of its moment along it, which is "
        "{:g}; give [across, along]",
        kind.inertia(), kind.axial_inertia());
  }
  return {};
}

bool rules::inertia_exceeds_shape(const Species& kind) {
  if (kind.given_inertia.empty()) return false;
  if (kind.flat) return kind.inertia() > kind.mass() * kind.reach() * kind.reach() * typed_slack;
  if (kind.shape == Shape::cluster) {
    const Vec3 moments = kind.moments();
    return moments.x + moments.y + moments.z >
           2 * kind.mass() * kind.reach() * kind.reach() * typed_slack;
  }
  // The mean squares of the mass's distance from the axis, and along it from the centre.
  const double radial = kind.axial_inertia() / kind.mass();
  const double axial = kind.inertia() / kind.mass() - radial / 2;
  const auto [first, second] = kind.end_radius;
  const double widest = std::max(first, second);
  const double ahead = std::max(kind.arm(0) + first, kind.arm(1) + second);
  const double behind = std::max(first - kind.arm(0), second - kind.arm(1));
  return radial > widest * widest * typed_slack || axial > ahead * behind * typed_slack ||
         radial + axial > kind.reach() * kind.reach() * typed_slack;
}

}  // namespace rotorgas
