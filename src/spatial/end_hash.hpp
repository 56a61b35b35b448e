#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "rotorgas/model/body.hpp"
#include "spatial/point_hash.hpp"

namespace rotorgas {

/// The parts that bodies are made of. Those of one body are neighbours in the lists. Each is
/// entered as the sphere that holds it, so only overlap() tells whether two entries touch.
struct Ends {
  /// A capsule's segment runs from -`half` to `half` about its centre. A sphere's has no length.
  struct Rod {
    Vec3 half;
    double radius;
  };

  std::vector<Vec3> centres;
  std::vector<double> radii;
  std::vector<std::uint32_t> owners;
  std::vector<Rod> rods;  ///< up to the last capsule

  std::size_t size() const { return centres.size(); }
  Rod rod(std::size_t end) const { return end < rods.size() ? rods[end] : Rod{{}, radii[end]}; }

  /// Calls `each(centre, radius, rod)` for the entries of a body.
  template <class Each>
  static void for_each_of(const Species& species, const Body& body, Each&& each) {
    for (const auto& [centre, radius, half_length] : species.shape->parts) {
      each(body.position + world_offset(species, body, centre), (half_length + radius) * body.scale,
           Rod{half_length > 0 ? body.axis * (half_length * body.scale) : Vec3{},
               radius * body.scale});
    }
  }

  void add(const Species& species, const Body& body, std::uint32_t owner);
  /// How deep two rods overlap, or less their gap, if the second's centre is `apart` from the
  /// first.
  static double overlap(const Rod& first, const Rod& second, Vec3 apart);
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
