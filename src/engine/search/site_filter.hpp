#pragma once

// The second filter of a gas with clusters or capsules: which pieces of two bodies may touch. Each
// body is covered by a tree of spheres, four to a group. For a stretch of time, each sphere moves
// on the tangent to its path and is widened by the most that it strays from that.
// docs/contributing/shapes.md derives the margins. Like every filter, it decides no bit.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "collision/contact/piece.hpp"
#include "collision/response/event_rules.hpp"
#include "engine/search/window_frame.hpp"
#include "spatial/proxy.hpp"

namespace rotorgas {

/// Four spheres of a body's tree, in its own frame and in diameters.
struct SiteGroup {
  std::array<Floats, 3> place{};
  Floats radius{};
  /// The complement of a piece's number; or 0, for a sphere that holds several.
  std::array<std::int32_t, 4> inside{-1, -1, -1, -1};
  /// The index of the group that each holds. That of a leaf has the leaf alone.
  std::array<std::uint32_t, 4> below{};
  std::uint32_t count = 0;

  bool is_lowest() const { return (inside[0] & inside[1] & inside[2] & inside[3]) < 0; }
};

/// A body's tree, with its root first.
std::vector<SiteGroup> site_tree(const Species& species, double unit);

class SiteFilter {
 public:
  /// A flight, with a name that no other has in this window.
  struct Named {
    WholeFlight flight;
    std::uint32_t body;
    std::uint32_t start;
  };

  SiteFilter(const EventRules& rules, std::size_t bodies);

  /// Forgets all flights.
  void begin_window() { ++window_; }

  /// What the quick test of many candidates at once needs of a flight.
  struct alignas(64) Outline {
    std::uint64_t window = 0;
    std::uint32_t body = 0;
    std::uint32_t start = 0;
    double birth = 0;
    bool is_near = false;   ///< each sphere keeps within a quarter period of its place
    bool is_whole = false;  ///< meet() could tell little more than the quartet does
    Quartet quartet;
  };

  /// A flight's outline, if it is at hand. A later outline() may put another body's in its place.
  const Outline* known_outline(std::uint32_t body, std::uint32_t start) const {
    const Outline& known = outlines_[body & slot_mask_];
    return known.window == window_ && known.body == body && known.start == start ? &known : nullptr;
  }
  const Outline& outline(const WindowFrame& frame, const Named& named);

  /// A periodic image of a second body, and the part of a mask from meet_quartets() that meets it.
  struct MetImage {
    Vec3 boxes;
    std::uint32_t met;
  };
  /// Splits such a mask by images, for near outlines. The list lasts until the next call.
  std::span<const MetImage> images_of(const WindowFrame& frame, const Named& a, const Named& b,
                                      Vec3 inverse_period, std::uint32_t met);

  /// The pairs of pieces in a mask from meet_quartets(), for whole outlines. As meet() lists them.
  std::span<const std::uint32_t> pieces_of(const WholeFlight& a, const WholeFlight& b,
                                           std::uint32_t met);

  /// The pairs of pieces, as pack_ends() names them, that may touch between two times of the window
  /// if b is moved by `shift`. `met` is their mask from meet_quartets(), or 0 if there is none. The
  /// list lasts until the next call.
  std::span<const std::uint32_t> meet(const WindowFrame& frame, const Named& a, const Named& b,
                                      Vec3 shift, double from, double until, std::uint32_t met);

 private:
  /// Four spheres in straight flight, relative to their body's centre.
  struct Flying {
    std::array<Floats, 3> place;
    std::array<Floats, 3> travel;
    Floats radius;
  };
  /// The straight flights of a body's three axes, over a stretch that runs from -1/2 to 1/2.
  struct alignas(64) Sweep {
    std::uint64_t window = 0;
    std::uint32_t body = 0;
    std::uint32_t start = 0;
    Flying root;
    const SiteGroup* tree = nullptr;
    float blur = 0;  ///< about how much its spheres are widened, in radii of the smallest
    std::array<Floats, 3> axes;
    std::array<Floats, 3> turns;
    Floats sags;  ///< the most that each axis strays

    Flying fly(const SiteGroup& group) const;
  };
  /// Two sweeps over one stretch, of which only the part from `from` to `until` counts.
  struct Encounter {
    std::array<const Sweep*, 2> sweeps;
    Floats place;  ///< of the first centre less the second
    Floats travel;
    float from;
    float until;
    float margin;

    /// As meet_quartets(), for the first `count` spheres of `a`.
    std::uint32_t meet(const Flying& a, std::uint32_t count, const Flying& b) const;
  };

  /// Sets `sweep` to hold between `from` and `until`, in a stretch of this middle and length.
  void make_sweep(Sweep& sweep, const WholeFlight& body, double middle, double length, double from,
                  double until) const;
  const Sweep& sweep_of(const WindowFrame& frame, const Named& named, const Sweep* in_use);
  void meet_sweeps(const Sweep& a, const Sweep& b, Vec3 place, Vec3 travel, float from, float until,
                   std::uint32_t met = 0);
  /// Finds the pieces within the pairs of spheres that `met`.
  void descend(const Encounter& encounter, const SiteGroup& a, const SiteGroup& b,
               std::uint32_t met);
  void meet_in_stretches(const WholeFlight& a, const WholeFlight& b, Vec3 shift, double from,
                         double until);

  double inverse_unit_;
  std::vector<std::vector<SiteGroup>> trees_;  ///< by species
  std::vector<float> inverse_radii_;           ///< by species, of the smallest sphere
  std::vector<Sweep> sweeps_;                  ///< by the low bits of a body's index
  std::vector<Outline> outlines_;              ///< likewise
  std::size_t slot_mask_ = 0;
  std::array<Sweep, 2> spare_;
  std::uint64_t window_ = 1;
  std::vector<std::uint32_t> found_;
  std::vector<MetImage> images_;
};

}  // namespace rotorgas
