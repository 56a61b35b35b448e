#pragma once

// Which pieces of a body and of a held one may touch. Each piece is taken where it is half way
// through a stretch of time, and widened by the most that it strays from there.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "collision/contact/piece.hpp"

namespace rotorgas {

class PieceFilter {
 public:
  /// Takes all pieces of a body, or `only` one, between two times. Its frame falls with `gravity`.
  void take_body(const WholeFlight& body, std::optional<std::uint32_t> only, Vec3 gravity,
                 double from, double until);
  /// The pairs of those and of a held body's that may touch, as pack_ends() names them. The list
  /// lasts until the next call.
  std::span<const std::uint32_t> meet(const WholeFlight& held, Vec3 shift);
  /// The same for one sphere that stands still, and has the number `end`.
  std::span<const std::uint32_t> meet(Vec3 centre, double radius, std::uint32_t end);

 private:
  /// The points within `radius` of a segment.
  struct Stroke {
    Vec3 centre;
    Vec3 half;
    double radius;
    std::uint32_t end;

    bool touches(const Stroke& other) const;
  };

  void pose(const WholeFlight& body, Vec3 centre, std::vector<Stroke>& strokes) const;
  void add_pairs(const Stroke& held);

  double middle_ = 0;
  double half_ = 0;
  Stroke whole_{};  ///< it holds all of `own_`
  std::vector<Stroke> own_, held_;
  std::vector<std::uint32_t> found_;
};

}  // namespace rotorgas
