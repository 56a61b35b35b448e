#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace rotorgas {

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
