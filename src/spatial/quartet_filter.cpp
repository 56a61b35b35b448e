// All sixteen pairs of two quartets' spheres at once, with no branch.

#include "spatial/quartet_filter.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/quartet_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {

void find_quartets(const Quartet& own, std::span<const Quartet* const> others,
                   const std::array<float, 3>& step, float from, float until, std::uint16_t* met) {
  namespace simd = hwy::HWY_NAMESPACE;
  const simd::CappedTag<float, 16> tag;
  constexpr std::size_t width = simd::MaxLanes(tag);
  // Lane 4i + j has sphere i of `own` and sphere j of the other.
  alignas(64) float spread[7][16];
  for (std::size_t lane = 0; lane < 16; ++lane) {
    for (std::size_t k = 0; k < 3; ++k) {
      spread[k][lane] = own.place[k][lane / 4];
      spread[3 + k][lane] = own.travel[k][lane / 4] + own.centre.travel[k];
    }
    spread[6][lane] = own.radius[lane / 4];
  }
  for (const Quartet* other : others) {
    unsigned pairs = 0;
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < 16; lane += width) {
      decltype(simd::Zero(tag)) place[3];
      decltype(simd::Zero(tag)) travel[3];
#pragma GCC unroll 3
      for (std::size_t k = 0; k < 3; ++k) {
        const auto steps = static_cast<std::int32_t>(own.centre.place[k] - other->centre.place[k]);
        place[k] =
            simd::Set(tag, static_cast<float>(steps) * step[k]) +
            (simd::Load(tag, spread[k] + lane) - simd::LoadDup128(tag, &other->place[k][lane % 4]));
        travel[k] = simd::Load(tag, spread[3 + k] + lane) -
                    (simd::LoadDup128(tag, &other->travel[k][lane % 4]) +
                     simd::Set(tag, other->centre.travel[k]));
      }
      auto opening = simd::Zero(tag);
      auto square = simd::Set(tag, -1e-30F);
      for (std::size_t k = 0; k < 3; ++k) {
        opening = simd::MulAdd(place[k], travel[k], opening);
        square = simd::NegMulAdd(travel[k], travel[k], square);
      }
      const auto time =
          simd::Min(simd::Max(opening / square, simd::Set(tag, from)), simd::Set(tag, until));
      const auto reach =
          simd::Load(tag, spread[6] + lane) + simd::LoadDup128(tag, &other->radius[lane % 4]);
      auto room = reach * reach;
      for (std::size_t k = 0; k < 3; ++k) {
        const auto nearest = simd::MulAdd(travel[k], time, place[k]);
        room = simd::NegMulAdd(nearest, nearest, room);
      }
      std::uint8_t bits[8]{};
      simd::StoreMaskBits(tag, room >= simd::Zero(tag), bits);
      pairs |= (bits[0] + 256U * bits[1]) << lane;
    }
    *met++ = static_cast<std::uint16_t>(pairs);
  }
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(find_quartets);

void meet_quartets(const Quartet& own, std::span<const Quartet* const> others,
                   const std::array<float, 3>& step, float from, float until, std::uint16_t* met) {
  HWY_DYNAMIC_DISPATCH(find_quartets)(own, others, step, from, until, met);
}

}  // namespace rotorgas
#endif
