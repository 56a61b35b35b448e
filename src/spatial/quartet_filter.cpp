// All sixteen pairs of two quartets' spheres at once, with no branch.

#include "spatial/proxy.hpp"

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
  const simd::RebindToUnsigned<decltype(tag)> words;
  const simd::RebindToSigned<decltype(tag)> integers;
  constexpr std::size_t width = simd::MaxLanes(tag);
  // Lane 4i + j has sphere i of `own` and sphere j of the other.
  alignas(64) std::uint32_t places[3][16];
  alignas(64) float travels[3][16];
  alignas(64) float radii[16];
  for (std::size_t lane = 0; lane < 16; ++lane) {
    for (std::size_t k = 0; k < 3; ++k) {
      places[k][lane] = own.place[k][lane / 4];
      travels[k][lane] = own.travel[k][lane / 4];
    }
    radii[lane] = own.radius[lane / 4];
  }
  for (const Quartet* other : others) {
    unsigned pairs = 0;
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < 16; lane += width) {
      decltype(simd::Zero(tag)) place[3];
      decltype(simd::Zero(tag)) travel[3];
#pragma GCC unroll 3
      for (std::size_t k = 0; k < 3; ++k) {
        const auto steps = simd::Load(words, places[k] + lane) -
                           simd::LoadDup128(words, &other->place[k][lane % 4]);
        place[k] = simd::ConvertTo(tag, simd::BitCast(integers, steps)) * simd::Set(tag, step[k]);
        travel[k] =
            simd::Load(tag, travels[k] + lane) - simd::LoadDup128(tag, &other->travel[k][lane % 4]);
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
          simd::Load(tag, radii + lane) + simd::LoadDup128(tag, &other->radius[lane % 4]);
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
