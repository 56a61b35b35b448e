#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "spatial/grid.hpp"

namespace rotorgas {

/// A sphere in straight flight that holds a body, or one end of it, through a window of time. The
/// window runs from -1/2 to 1/2, and lengths are in a unit near a diameter.
struct alignas(32) Proxy {
  GridPoint place;              ///< in the middle of the window
  float radius;                 ///< negative to hide the proxy, infinite to meet every other
  std::array<float, 3> travel;  ///< over the whole window
  std::uint32_t owner;
};

/// A flight that is looking for others, during part of the window.
struct alignas(32) Probe {
  Proxy body;
  std::array<Proxy, 2> ends;
  float swept_radius;  ///< about the body's place, holding all its travel
  float from;
  float until;
  std::uint32_t entry;         ///< that stands for the probe itself
  std::uint32_t skip;          ///< an owner to leave out, as its own is
  std::uint32_t skipped_ends;  ///< if ends are followed, only these pairs of them are left out
};

/// Entries come in blocks of this many, and the filters write up to two blocks too far.
inline constexpr std::size_t block_size = 8;

/// The lists of several probes, end to end. Each is padded to whole blocks with an entry that
/// stands for the probe itself. One loop over all blocks has no branch to mispredict.
struct SlotBlocks {
  std::uint32_t* entries;
  std::uint8_t* probes;  ///< for each block
  std::size_t count;
};

/// Owners that a probe met. Each end mask is the probe's number times 16, plus bit i + 2j if its
/// end i met end j of the owner.
struct FilterHits {
  std::uint32_t* owners;
  std::uint32_t* end_masks;
};

/// How to stand a leaning grid upright, where proxies need not be as wide. A filter that ignores
/// this only keeps more pairs.
struct Lean {
  float slope = 0;   ///< x gains this much of y
  float scale = 1;   ///< of a sum of two radii
  float excess = 0;  ///< which then comes off it
};

/// What the filters share. They try only nearest images, which is all there is to try while each
/// finite proxy keeps within a quarter period of its place. If some may not, `narrow` has them
/// leave out, pair by pair, each axis along which another image is in reach.
struct Filter {
  const Probe* probes;
  std::array<float, 3> step;  ///< the length of one step of a GridPoint along each axis
  bool narrow = false;
  Lean lean{};
};

/// Finds which of the proxies that `blocks` lists meet their probe's body, and returns their count.
std::size_t meet_bodies(const Filter& filter, const Proxy* proxies, const SlotBlocks& blocks,
                        const FilterHits& hits);

/// Consecutive entries.
struct EntryRun {
  std::uint32_t begin;
  std::uint32_t end;
};

/// The runs of several probes, end to end.
struct ProbeRuns {
  const EntryRun* runs;
  const std::uint32_t* stops;  ///< for each probe, where its runs stop
  std::size_t count;           ///< of probes
};

/// For each entry, a sphere at rest that holds its body all through the window. The sieve reads,
/// and ignores, up to two blocks past the end of a run.
struct SweptSpheres {
  std::array<std::uint32_t*, 3> place;
  float* radius;  ///< NaN to hide the entry
};

/// Lists in blocks for meet_ends() the entries whose swept spheres overlap their probe's, and
/// returns the count of blocks.
std::size_t sift_bodies(const Filter& filter, const SweptSpheres& spheres, const ProbeRuns& lists,
                        const SlotBlocks& sifted);

/// Finds which ends meet, for the entries that `blocks` lists. Those of entry i are at 2i and 2i
/// + 1.
std::size_t meet_ends(const Filter& filter, const Proxy* ends, const SlotBlocks& blocks,
                      const FilterHits& hits);

/// Two owners whose proxies meet.
struct SweptPair {
  std::uint32_t first;
  std::uint32_t second;
};

/// The box that a proxy keeps within, at a byte for each axis. Centres go round a small torus that
/// fits the grid's a whole number of times. A fourth byte sets hidden proxies apart from the rest.
struct SweptBox {
  std::uint32_t centre;
  std::uint32_t half;
};

/// What a sweep reads, by entry.
struct Swept {
  const Proxy* proxies;
  SweptBox* boxes;
};

/// Sets the boxes of `run`, on a torus that fits `repeats` times along each axis.
void box_proxies(const Filter& filter, const Cell& repeats, const Swept& swept, EntryRun run);

/// How many entries this processor best sweeps together.
std::uint32_t sweep_group_size();

/// Tries `group` against `runs` of other entries and against
/// itself, over the whole window. Writes each pair of visible ones that meet, and returns their
/// count. The filter's probes are not read.
std::size_t sweep_group(const Filter& filter, const Swept& swept, EntryRun group,
                        std::span<const EntryRun> runs, SweptPair* pairs);

/// Four proxies that together hold a body, axis by axis.
struct alignas(16) Quartet {
  std::array<std::array<std::uint32_t, 4>, 3> place;
  std::array<std::array<float, 4>, 3> travel;
  std::array<float, 4> radius;
};

/// For each of `others`, sets bit 4i + j if sphere i of `own` meets its sphere j, between two times
/// on the proxies' scale. Each pair of spheres is tried at its own nearest image. `step` is as in
/// Filter.
void meet_quartets(const Quartet& own, std::span<const Quartet* const> others,
                   const std::array<float, 3>& step, float from, float until, std::uint16_t* met);

}  // namespace rotorgas
