#pragma once

// Finds the parts of bulky bodies that touch, in two steps. A hash holds a few balls for each body,
// its pieces: one for a compact cluster, and a row of them for a rod or a chain. Where two pieces
// meet, the search goes down both bodies' trees. So the spheres of a cluster are never all placed
// in the world, and a rod meets only the rods that pass near it.

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "model/axes.hpp"
#include "overlap/part_tree.hpp"
#include "spatial/point_hash.hpp"

namespace rotorgas {

/// Where a body is, how it is turned, and how large it is.
struct BodyPose {
  Vec3 position;
  Axes axes;
  std::uint32_t species = 0;
  double scale = 1;

  static BodyPose of(const Body& body) {
    return {body.position, axes_of(body), body.species, body.scale};
  }
};

/// A part of the body that is searched around, and one of another body.
struct NearParts {
  std::uint32_t own_part;
  std::uint32_t body;  ///< the other's place among the poses
  std::uint32_t part;
  Vec3 shift;     ///< takes the other body to its image
  double gap;     ///< negative if they overlap
  double radius;  ///< the smaller of the two
};

/// Searches only read, so any number may run at a time. Their order depends on the poses alone.
class BodySearch {
 public:
  /// Says which bodies to look at, by their places among the poses.
  using Filter = std::function<bool(std::uint32_t)>;

  /// `trees` and `poses` must outlive the search. All bodies have `scale` times their own size.
  /// Under shear, the images are those at `time`.
  BodySearch(const Box& box, std::span<const PartTree> trees, std::span<const BodyPose> poses,
             double scale = 1, double time = 0);
  BodySearch(const BodySearch&) = delete;

  /// Whether any gap to a body at `pose` is less than `skin` times the smaller radius.
  bool any_near(const BodyPose& pose, double skin, const Filter& counts) const;
  /// Sets `found` to all such pairs, each once. Returns how many distances it took to find them.
  std::size_t find_near(const BodyPose& pose, double skin, const Filter& counts,
                        std::vector<NearParts>& found) const;

  /// About the most bytes that a search holds for one body, its pose included.
  static double bytes_per_body(const PartTree& tree) {
    return sizeof(BodyPose) + 56 * static_cast<double>(tree.pieces.size());
  }

 private:
  /// Pieces within a factor of two in size, so that large ones do not widen a search among small.
  struct SizeClass {
    double radius = 0;
    std::vector<Vec3> centres;
    std::vector<std::array<std::uint32_t, 2>> owners;  ///< the body, and its node
    std::optional<PointHash> hash;
  };
  struct Query;

  void search(Query& query, const Filter& counts) const;
  void descend(Query& query, std::uint32_t own, Vec3 own_centre, std::uint32_t other,
               Vec3 other_centre) const;

  Vec3 box_size_;
  std::span<const PartTree> trees_;
  std::span<const BodyPose> poses_;
  double scale_;
  std::vector<SizeClass> classes_;
};

}  // namespace rotorgas
