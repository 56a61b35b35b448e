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

/// The part of a window to search, and the length of one step of a GridPoint along each axis.
struct Sweep {
  std::array<float, 3> step;
  float from;
  float until;
};

/// The filters read and write this far past the ends of their lists.
inline constexpr std::size_t filter_slack = 8;

/// Writes to `owners` the owner of each of the `count` proxies in `list` that meets `probe`, but
/// for the probe's own, and returns their number. Past `count`, `list` holds the probe's own index.
/// Only nearest images are tried, which is all there is to try while each finite proxy keeps within
/// a quarter period of its place.
std::size_t filter_proxies(const Proxy* proxies, const std::uint32_t* list, std::size_t count,
                           const Proxy& probe, const Sweep& sweep, std::uint32_t* owners);

/// The same for bodies with two proxies each, at 2i and 2i + 1 for each i in `list`, of which
/// either may meet either of two `probes`. `owners` may be `list` itself.
std::size_t filter_proxy_pairs(const Proxy* proxies, const std::uint32_t* list, std::size_t count,
                               const Proxy* probes, const Sweep& sweep, std::uint32_t* owners);

}  // namespace rotorgas
