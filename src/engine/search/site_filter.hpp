#pragma once

// Which pieces of two clusters or capsules may touch, where the sieve has only coarser balls. Each
// body is covered by a tree of spheres, four to a group. For a stretch of time, each sphere moves
// on the tangent to its path and is widened by the most that it strays from that.
// docs/contributing/shapes.md derives the margins. Like every filter, it decides no bit.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "collision/contact/piece.hpp"
#include "collision/response/event_rules.hpp"

namespace rotorgas {

using Floats = float __attribute__((vector_size(16)));

/// Four spheres of a body's tree, in its own frame and in diameters.
struct SiteGroup {
  std::array<Floats, 3> place{};
  Floats radius{};
  /// The complement of a piece's number; or 0, for a sphere that holds several.
  std::array<std::int32_t, 4> inside{-1, -1, -1, -1};
  /// The index of the group that each holds. That of a leaf has the leaf alone.
  std::array<std::uint32_t, 4> below{};
  std::uint32_t count = 0;
};

/// A body's tree, with its root first.
std::vector<SiteGroup> site_tree(const Species& species, double unit);

class SiteFilter {
 public:
  explicit SiteFilter(const EventRules& rules);

  /// The pairs of pieces, as pack_ends() names them, that may touch between two times if b is moved
  /// by `shift`. The list lasts until the next call.
  std::span<const std::uint32_t> meet(const WholeFlight& a, const WholeFlight& b, Vec3 shift,
                                      double from, double until);

 private:
  /// Four spheres in straight flight, relative to their body's centre.
  struct Flying {
    std::array<Floats, 3> place;
    std::array<Floats, 3> travel;
    Floats radius;
  };
  /// The straight flights of a body's three axes, over a stretch that runs from -1/2 to 1/2.
  struct Sweep {
    Flying root;
    const SiteGroup* tree = nullptr;
    float blur = 0;  ///< about how much its spheres are widened, in radii of the smallest
    std::array<Floats, 3> axes;
    std::array<Floats, 3> turns;
    float widening;  ///< the body's scale, and a little for rounding
    Floats sags;     ///< the most that each axis strays

    Flying fly(const SiteGroup& group) const;
  };
  /// Two sweeps over one stretch.
  struct Encounter {
    std::array<Sweep, 2> sweeps;
    Floats place;  ///< of the first centre less the second
    Floats travel;
    float margin;

    /// Bit 4i + j is set if sphere i of the first `count` of `a` may meet sphere j of `b`.
    std::uint32_t meet(const Flying& a, std::uint32_t count, const Flying& b) const;
  };

  void make_sweep(Sweep& sweep, const WholeFlight& body, double middle, double length);
  /// Finds the pieces within the pairs of spheres that `met`.
  void descend(const Encounter& encounter, const SiteGroup& a, const SiteGroup& b,
               std::uint32_t met);

  struct Tree {
    std::vector<SiteGroup> groups;
    float inverse_radius = 0;  ///< of the smallest sphere
  };

  const EventRules& rules_;
  double inverse_unit_;
  std::vector<Tree> trees_;  ///< by species, each made when it is first needed
  std::vector<std::uint32_t> found_;
};

}  // namespace rotorgas
