#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "engine/search/scenery_grid.hpp"
#include "spatial/buffer.hpp"

namespace rotorgas {

/// A ball in straight flight past the pages of one cell, from that cell's centre and in diameters.
struct Chord {
  std::array<float, 3> start;
  std::array<float, 3> travel;
  float radius;
  /// The true sphere can close on a point at the offset d from `start`, and at the distance R, only
  /// if -d . travel is under R * `veer` + `stray`.
  float veer, stray;
  std::uint32_t first_page, last_page;
};

/// The balls that chords may meet.
struct ChordHits {
  std::size_t size = 0;
  Buffer<std::uint32_t> chord, slot;
  Buffer<std::uint32_t> share;  ///< the bits of a float: how far along the chord that is, at least
};

void filter_chords(const SceneryGrid& grid, std::span<const Chord> chords, ChordHits& hits);

}  // namespace rotorgas
