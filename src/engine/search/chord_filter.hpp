#pragma once

// Which balls of the scenery a batch of proxies may meet. A proxy's path through the world is cut
// into *chords*, each short enough to look into one cell. All is in floats, a vector of chords or
// of balls at a time, and in the units of the plan's FlightFilter.

#include <array>
#include <cstdint>
#include <vector>

#include "engine/schedule/plan.hpp"
#include "engine/search/scenery_grid.hpp"
#include "spatial/buffer.hpp"

namespace rotorgas {

struct ChordFilter {
  using Floats3 = std::array<float, 3>;
  /// Sixteen chords, with a field in each row. Places are from the centres of their cells.
  struct alignas(64) Chords {
    static constexpr std::uint32_t size = 16;
    template <class T>
    using Row = std::array<T, size>;

    std::array<Row<float>, 3> start, travel;
    Row<float> per_squared;  ///< the inverse of the square of the travel
    Row<float> radius;
    /// The true sphere can close on a point at the offset d from `start`, and at the distance R,
    /// only if -d . travel is under R * `veer` + `stray`.
    Row<float> veer, stray;
    Row<float> from, length;  ///< in time; the first is rounded down
    Row<std::uint32_t> first_page, last_page;
    Row<std::uint32_t> owner;
    std::array<Row<std::int32_t>, 3> image;  ///< of the grid
  };

  ChordFilter(const EventRules& rules, const Plan& plan, const SceneryGrid& scenery);

  /// Finds the hits of those `balls` that have an owner.
  void filter(const BallBatch& balls);

  /// By ball, and for a vector more: any number but `none`, for those that are to look.
  std::vector<std::uint32_t> owners;

  std::size_t hit_count = 0;
  Buffer<std::uint32_t> hit_chords, hit_slots;
  Buffer<std::uint32_t> hit_times;  ///< the bits of floats, before which the two cannot meet
  Buffer<Chords> chords;

  // The rest is for the kernels.
  const SceneryGrid& grid;
  Floats3 origin{};    ///< of the flights' frame at the plan's beginning, from the grid's corner
  Floats3 velocity{};  ///< of that frame then
  Floats3 gravity{};
  Floats3 width{}, per_width{};
  float weight;
  float margin;
  float slack_time;
  float extent;  ///< the sum of the lengths that every chord's place is rounded with
  std::size_t dimensions;
  Buffer<std::uint32_t> listed;  ///< the chords whose cells have any balls
};

}  // namespace rotorgas
