#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "rotorgas/model/body.hpp"
#include "spatial/point_hash.hpp"

namespace rotorgas {

/// The spheres that bodies are made of. Those of one body are neighbours in the lists.
struct Ends {
  std::vector<Vec3> centres;
  std::vector<double> radii;
  std::vector<std::uint32_t> owners;

  std::size_t size() const { return centres.size(); }
  void add(const Species& species, const Body& body, std::uint32_t owner) {
    for (int end = 0; end < species.ends(); ++end) {
      centres.push_back(end_position(species, body, end));
      radii.push_back(species.end_radius[end]);
      owners.push_back(owner);
    }
  }
};

/// Finds the ends near a sphere. Ends of each size have a hash of their own, so that a few large
/// ones do not widen the search among many small ones.
class EndHash {
 public:
  /// Two spheres are near if their gap is less than `skin` times the smaller radius.
  EndHash(const Box& box, const Ends& ends, double skin);
  EndHash(const EndHash&) = delete;

  /// Calls `found(end, separation)` for each image of an end that is near, in a fixed order.
  template <class Found>
  void for_each_near(Vec3 centre, double radius, Found&& found) const {
    for (const SizeClass& size : classes_) {
      if (!size.hash) continue;
      size.hash->for_each_near(centre, range(radius, size.radius),
                               [&](std::uint32_t k, Vec3 apart) {
                                 const double near = range(radius, radii_[size.members[k]]);
                                 if (dot(apart, apart) < near * near) found(size.members[k], apart);
                               });
    }
  }

 private:
  struct SizeClass {
    double radius = 0;  ///< the largest, which is under twice the smallest
    std::vector<std::uint32_t> members;
    std::vector<Vec3> centres;
    std::optional<PointHash> hash;
  };

  double range(double a, double b) const { return a + b + skin_ * std::min(a, b); }

  const std::vector<double>& radii_;
  double skin_;
  std::vector<SizeClass> classes_;
};

}  // namespace rotorgas
