#pragma once

// The spatial hash of the engine. It holds balls: spheres that each hold part of a body for a
// stretch of its flight. A ball is filed once, in place, and nothing is ever sorted.
//
// A cell has 32 slots, with a byte for each face of the box that each ball sweeps. A ball is
// compared with the eight cells nearest to it, in five vector instructions a cell. The pairs that
// pass go on to a filter in floats, which follows their straight flights and bounds the time at
// which they meet. docs/contributing/engine.md derives the margins. Like every filter, these decide
// no bit.
//
// A small box has so few cells that a ball would see most of them. There the sieve is *gridless*: a
// ball takes the first free slot wherever it is, and is compared with all the others.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "spatial/buffer.hpp"

namespace rotorgas {

struct alignas(16) Quad : std::array<float, 4> {};

/// A ball in straight flight, in the units of a FlightFilter.
struct alignas(32) Proxy {
  /// At time 0. The last word has its radius in the top 20 bits. The other 12 are the top of a
  /// float without its sign, which bounds the error of its velocity.
  Quad place;
  Quad motion;  ///< its velocity, and then the bits of its owner's handle
};

/// Balls that are to search, and perhaps to be filed.
struct BallBatch {
  /// The balls of one body lie this far apart.
  static constexpr std::uint32_t stride = 8;

  /// The balls that it had are lost.
  void resize(std::size_t count);

  std::size_t size = 0;
  Buffer<Quad> place, motion;  ///< as in a Proxy
  /// When its search starts, how long that is, and the start in buckets.
  Buffer<Quad> span;
  /// The box that it sweeps: its centre as shares of the periods, and half of its sides.
  std::array<Buffer<float>, 3> centre, half;
  Buffer<float> level;
};

/// One grid of a sieve. Balls of very different sizes have grids of their own, the finest first.
struct SieveLevel {
  struct Axis {
    std::int32_t cells = 1;  ///< in a period
    /// Only `count` cells from `first` on are kept apart, and their numbers are then cut by `mask`.
    /// Cells that share their slots only let more pairs through.
    std::int32_t first = 0;
    std::int32_t count = 1;
    std::int32_t mask = -1;
    float width = 0;     ///< of a cell; 0 if the axis is left out
    float rounding = 0;  ///< of a centre
    float reach = 0;     ///< no box of the level has a half side over this, with that rounding

    std::int32_t stored() const { return mask < 0 ? count : std::min(count, mask + 1); }
  };

  std::array<Axis, 3> axes;
  bool gridless = false;  ///< it is the only level, and each axis is one cell of any load
};

/// How proxies are compared.
struct FlightFilter {
  std::array<float, 3> period{1e30F, 1e30F, 1e30F};
  std::array<float, 3> per_period{};  ///< 0 along an axis with walls
  /// An edge of a box that resizes, at time 0. All is 0 along an axis with walls.
  struct Edge {
    float length, inverse, growth;
  };
  /// If so, `edges` give the nearest image. `period` is then the least, and `per_period` is 0.
  bool strained = false;
  std::array<Edge, 3> edges{};
  bool sheared = false;
  float slide = 0;  ///< of the image one box up in y, at time 0
  float slide_speed = 0;
  float slack_time = 0;  ///< no ball strays further than this times the error of its velocity
  float buckets_per_time = 0;
  std::uint32_t owner_bits = 0;  ///< those of a handle that tell one owner from another
};

/// Where an owner's balls are filed: their count, and then their slots.
using Homes = std::uint32_t*;

/// One owner's turn in the sieve.
struct SieveTurn {
  std::array<Homes, 2> retired;  ///< these are hidden first
  Homes homes;                   ///< its balls are filed, unless this has some already
  std::uint32_t first_ball;
  std::uint32_t balls;
  bool sees_hidden;
  bool shown;  ///< later turns see it
};

/// Pairs of balls that may meet, each with the first bucket in which they can.
struct SieveHits {
  std::size_t size = 0;
  Buffer<std::uint32_t> own, other, bucket;
};

struct alignas(16) SieveCell {
  static constexpr std::uint32_t slots = 32;

  std::array<std::uint32_t, 2> bits;  ///< of the slots that are shown, and of all that are taken
  std::uint32_t more;                 ///< the cell that this one spills into, or 0
};

/// The boxes in a cell, by axis and slot. The low byte is a box's low face, and the high byte is
/// 255 less its high face.
struct alignas(64) CellBoxes : std::array<std::array<std::uint16_t, SieveCell::slots>, 3> {};

/// The boxes in two cells of a gridless sieve, by axis and slot, in 256ths of the periods.
struct alignas(64) BoxPage {
  static constexpr std::uint32_t slots = 2 * SieveCell::slots;

  std::array<std::array<std::uint8_t, slots>, 3> high_face, side;
};

class Sieve {
 public:
  Sieve(std::vector<SieveLevel> grids, const FlightFilter& flights);

  /// Takes the turns in order, so that each sees the others as they then were.
  SieveHits& search(const BallBatch& balls, std::span<const SieveTurn> turns);

  void show(const std::uint32_t* homes) {
    for (const std::uint32_t slot : slots_of(homes)) cell_of(slot).bits[0] |= bit_of(slot);
  }
  void hide(const std::uint32_t* homes) {
    for (const std::uint32_t slot : slots_of(homes)) cell_of(slot).bits[0] &= ~bit_of(slot);
  }
  void remove(Homes homes) {
    for (const std::uint32_t slot : slots_of(homes)) {
      for (std::uint32_t& bits : cell_of(slot).bits) bits &= ~bit_of(slot);
    }
    homes[0] = 0;
  }
  /// Starts to bring their cells into cache.
  void fetch(const std::uint32_t* homes) {
    for (const std::uint32_t slot : slots_of(homes)) prefetch(&cell_of(slot).bits);
  }

  /// How many pairs have gone on to the filter.
  std::int64_t passed = 0;

  // The rest is for the kernels, which are compiled once for each SIMD target.

  /// Where sixteen balls of a batch lie in one level.
  struct alignas(64) Located {
    static constexpr std::size_t size = 16;
    using Row = std::array<std::uint32_t, size>;

    std::array<Row, 8> cell;  ///< its first slot, by corner; the first corner holds the centre
    std::array<Row, 8> near;  ///< the bits of its slots that pass
    /// By axis, as seen from the ball's own cell and from the next: the greatest bytes of a box
    /// that meets its own, in both halves of the word.
    std::array<std::array<Row, 2>, 3> limits;
    std::array<Row, 3> box;  ///< its own, in its own cell
  };
  /// The same in a gridless sieve, by axis and in the units of a BoxPage. Every byte of a word is
  /// alike.
  struct alignas(64) Measured {
    std::array<Located::Row, 3> low_face, side;
  };
  /// Sets of slots, each of one cell, that have passed for one ball.
  struct Passes {
    void reserve(std::size_t count);

    std::size_t size = 0;
    Buffer<std::uint32_t> bits, first_slot, ball;
  };

  /// The cell that `cell` spills into, which is added if there is none.
  std::uint32_t spill(std::uint32_t cell);
  /// Gives a gridless sieve two more cells.
  void add_page();
  /// Passes every slot within reach of a ball that is too large for the cells of a level.
  void pass_widely(std::size_t level, const BallBatch& balls, std::uint32_t ball, bool hidden);

  std::vector<SieveLevel> levels;
  std::vector<std::uint32_t> first_cells;  ///< by level; cell 0 is always empty
  FlightFilter filter;
  Buffer<SieveCell> cells;
  Buffer<CellBoxes> boxes;  ///< by cell
  Buffer<Proxy> proxies;    ///< by slot
  std::vector<std::uint32_t> spare_cells;
  std::vector<Buffer<Located>> located;  ///< by level
  // In a gridless sieve, in place of `boxes` and `located`:
  std::vector<BoxPage> pages;
  Buffer<Measured> measured;
  Buffer<std::uint32_t> near;  ///< the bits of the slots that pass, by ball and then cell
  Passes passes;
  /// Where the two sides of each pair lie in their arrays, in units that an address can scale.
  Buffer<std::uint32_t> pair_balls, pair_slots;
  static constexpr std::size_t pair_scale = 8;
  SieveHits hits;
  std::size_t corners = 4;  ///< 8 unless the last axis is left out
  bool cold = false;        ///< it is too large for the cache

 private:
  static std::span<const std::uint32_t> slots_of(const std::uint32_t* homes) {
    return {homes + 1, homes[0]};
  }
  SieveCell& cell_of(std::uint32_t slot) { return cells[slot / SieveCell::slots]; }
  static std::uint32_t bit_of(std::uint32_t slot) { return 1U << slot % SieveCell::slots; }

  std::size_t cell_count_ = 1;
};

/// Files the turns' balls, and lists those that each passes. Returns the count of pairs.
std::size_t sift_balls(Sieve& sieve, const BallBatch& balls, std::span<const SieveTurn> turns);
/// The same for a gridless sieve.
std::size_t sift_all_balls(Sieve& sieve, const BallBatch& balls, std::span<const SieveTurn> turns);
/// Makes the sieve's hits of so many pairs.
void filter_flights(Sieve& sieve, const BallBatch& balls, std::size_t pairs);

}  // namespace rotorgas
