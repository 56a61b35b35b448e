#include "spatial/segments.hpp"

#include <algorithm>

namespace rotorgas {

NearestPoints nearest_points(Vec3 first, Vec3 second, Vec3 apart) {
  const auto foot = [](Vec3 half, Vec3 point) {
    const double square = dot(half, half);
    return square > 0 ? half * std::clamp(dot(half, point) / square, -1.0, 1.0) : Vec3{};
  };
  // The distance is convex, so from the point of the first segment that is nearest to the second's
  // whole line, one step to the second segment and one back reach the least.
  const Vec3 normal = cross(first, second);
  const double square = dot(normal, normal);
  const double share = square > 0 ? dot(cross(apart, second), normal) / square : 0;
  const Vec3 on_second = foot(second, first * std::clamp(share, -1.0, 1.0) - apart);
  return {foot(first, apart + on_second), on_second};
}

}  // namespace rotorgas
