#pragma once

#include <cmath>
#include <numbers>

namespace reference {

inline constexpr double pi = std::numbers::pi;

struct Vec {
  double x = 0, y = 0, z = 0;

  Vec operator+(Vec b) const { return {x + b.x, y + b.y, z + b.z}; }
  Vec operator-(Vec b) const { return {x - b.x, y - b.y, z - b.z}; }
  Vec operator*(double k) const { return {x * k, y * k, z * k}; }
  Vec& operator+=(Vec b) { return *this = *this + b; }
  Vec& operator-=(Vec b) { return *this = *this - b; }
  double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
};

inline double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double square(Vec a) { return dot(a, a); }
inline double length(Vec a) { return std::sqrt(square(a)); }
inline Vec unit(Vec a) { return a * (1 / length(a)); }

inline Vec cross(Vec a, Vec b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// The nearest image of `apart` in a periodic cube, if it is under one and a half sides long.
inline Vec nearest_image(Vec apart, double side) {
  const auto fold = [side](double x) { return x - side * ((x > side / 2) - (x < -side / 2)); };
  return {fold(apart.x), fold(apart.y), fold(apart.z)};
}

}  // namespace reference
