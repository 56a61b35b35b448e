#pragma once

// Bodies that stay where they are while others are placed, pushed or checked against them.

#include <cstdint>
#include <span>
#include <vector>

#include "rotorgas/model/physics.hpp"
#include "spatial/end_hash.hpp"

namespace rotorgas {

/// Searches only read, so any number may run at a time. Their order depends on the bodies alone.
class Obstacles {
 public:
  /// A piece near a rod, at one of its periodic images.
  struct Near {
    std::uint32_t piece;
    Vec3 apart;  ///< its centre less the rod's
    double gap;  ///< negative if they overlap
  };

  /// The bodies may overlap each other, and lie outside the box.
  Obstacles(const Physics& physics, std::span<const Body> bodies);

  /// Spheres, and stretches of capsules, whose owners are places among the bodies.
  const Ends& pieces() const { return pieces_; }

  /// Sets `found` to the pieces that are less than the length `skin` from a rod, each image once.
  void find_near(Vec3 centre, const Ends::Rod& rod, double skin, std::vector<Near>& found) const;
  /// Whether a rod overlaps any.
  bool touches(Vec3 centre, const Ends::Rod& rod) const;
  /// Whether any gap to a body is less than `skin` times the radius of the body's part.
  bool touches(const Species& kind, const Body& body, double skin) const;
  /// The sum of the squares of a body's overlaps, in radii of its parts.
  double pressing(const Species& kind, const Body& body) const;
  /// Whether one passes between the spheres of a body, which then lies on both sides of it.
  bool parts(const Species& kind, const Body& body) const;

 private:
  template <class Found>
  void search(Vec3 centre, const Ends::Rod& rod, double skin, Found&& found) const;

  Ends pieces_;
  EndHash hash_;
  double least_radius_;  ///< of the ball that holds a piece
};

}  // namespace rotorgas
