#pragma once

#include <cstdint>
#include <vector>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// Whether it has many spheres, or is a long capsule. Entering each part of such a body in a hash,
/// as the ball that holds it, would take far more time or memory than the body is worth.
bool is_bulky(const Shape& shape);
bool has_bulky_bodies(const Physics& physics);

/// Nested balls around the parts of one species, in the body's own frame.
struct PartTree {
  /// A ball that holds its two children. A leaf is a part itself, and may be a capsule.
  struct Node {
    Shape::Part bound;
    std::uint32_t children = 0;  ///< the first of two neighbours; 0 for a leaf
    std::uint32_t part = 0;      ///< of a leaf
  };
  /// A ball that holds a node, or a stretch of a capsule.
  struct Piece {
    Vec3 centre;
    std::uint32_t node = 0;
  };

  std::vector<Node> nodes;    ///< the root comes first
  std::vector<Piece> pieces;  ///< they cover the body, and are what a hash holds of it
  double piece_radius = 0;
  double largest_radius = 0;  ///< of a part
};

/// One for each species, cut into as many pieces as make a search of this gas cheapest.
std::vector<PartTree> part_trees(const Physics& physics);

}  // namespace rotorgas
