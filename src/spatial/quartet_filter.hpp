#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "spatial/proxy.hpp"

namespace rotorgas {

/// Four spheres in straight flight that together hold a body, relative to the proxy of its centre.
struct alignas(32) Quartet {
  Proxy centre;
  std::array<std::array<float, 4>, 3> place;
  std::array<std::array<float, 4>, 3> travel;
  std::array<float, 4> radius;
};

/// For each of `others`, sets bit 4i + j if sphere i of `own` meets its sphere j, between two times
/// on the proxies' scale. As with other filters only nearest images are tried. `step` is as in
/// Filter.
void meet_quartets(const Quartet& own, std::span<const Quartet* const> others,
                   const std::array<float, 3>& step, float from, float until, std::uint16_t* met);

}  // namespace rotorgas
