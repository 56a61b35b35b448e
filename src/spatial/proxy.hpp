#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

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
struct Blocks {
  std::uint32_t* entries;
  std::uint8_t* probes;  ///< for each block
  std::size_t count;
};

/// Owners that a probe met. Each note is the probe's number times 16, plus bit i + 2j if its end i
/// met end j of the owner.
struct Meetings {
  std::uint32_t* owners;
  std::uint32_t* notes;
};

/// What the filters share. They try only nearest images, which is all there is to try while each
/// finite proxy keeps within a quarter period of its place.
struct Filter {
  const Probe* probes;
  std::array<float, 3> step;  ///< the length of one step of a GridPoint along each axis
};

/// Finds which of the proxies that `blocks` lists meet their probe's body, and returns their count.
std::size_t meet_bodies(const Filter& filter, const Proxy* proxies, const Blocks& blocks,
                        const Meetings& met);

/// Lists in blocks for meet_ends() the entries whose swept spheres overlap their probe's, and
/// returns the count of blocks. These `proxies` have swept radii, and their travel is not read.
std::size_t sift_bodies(const Filter& filter, const Proxy* proxies, const Blocks& blocks,
                        const Blocks& sifted);

/// Finds which ends meet, for the entries that `blocks` lists. Those of entry i are at 2i and 2i
/// + 1.
std::size_t meet_ends(const Filter& filter, const Proxy* ends, const Blocks& blocks,
                      const Meetings& met);

}  // namespace rotorgas
