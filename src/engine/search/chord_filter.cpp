#include "engine/search/chord_filter.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/search/chord_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

#include "spatial/packing.inl"

using Page = SceneryGrid::Page;

}  // namespace

void filter_chords_in_lanes(const SceneryGrid& grid, std::span<const Chord> chords,
                            ChordHits& hits) {
  const Floats f;
  const Words w;
  std::size_t room = 2 * lane_count;
  for (const Chord& chord : chords)
    room += std::size_t{chord.last_page - chord.first_page} * Page::slots;
  for (Buffer<std::uint32_t>* list : {&hits.chord, &hits.slot, &hits.share})
    list->ensure_size(room);
  const std::array lists{hits.chord.data(), hits.slot.data(), hits.share.data()};
  std::size_t size = 0;
  for (std::uint32_t number = 0; number < chords.size(); ++number) {
    const Chord& chord = chords[number];
    const auto [tx, ty, tz] = chord.travel;
    const float squared = tx * tx + ty * ty + tz * tz;
    const auto per_squared = hn::Set(f, squared > 1e-20F ? 1 / squared : 0);
    const std::uint32_t end = chord.last_page * Page::slots;
    for (std::uint32_t slot = chord.first_page * Page::slots; slot < end; slot += lane_count) {
      const Page& page = grid.pages[slot / Page::slots];
      const auto offset = [&](std::size_t k) HWY_ATTR {
        return hn::Load(f, &page.place[k][slot % Page::slots]) - hn::Set(f, chord.start[k]);
      };
      const auto x = offset(0);
      const auto y = offset(1);
      const auto z = offset(2);
      const auto missing = [&, travel = chord.travel](hn::Vec<Floats> share) HWY_ATTR {
        const auto a = hn::NegMulAdd(share, hn::Set(f, travel[0]), x);
        const auto b = hn::NegMulAdd(share, hn::Set(f, travel[1]), y);
        const auto c = hn::NegMulAdd(share, hn::Set(f, travel[2]), z);
        return hn::MulAdd(a, a, hn::MulAdd(b, b, c * c));
      };
      const auto radius = hn::Load(f, &page.radius[slot % Page::slots]);
      const auto reach = hn::Abs(radius) + hn::Set(f, chord.radius);
      const auto along =
          hn::MulAdd(x, hn::Set(f, tx), hn::MulAdd(y, hn::Set(f, ty), z * hn::Set(f, tz)));
      const auto nearest = along * per_squared;
      const auto meets =
          missing(hn::Min(hn::Max(nearest, hn::Zero(f)), hn::Set(f, 1))) <= reach * reach;
      const auto closes = hn::Or(
          radius < hn::Zero(f),
          hn::Neg(along) <= hn::MulAdd(reach, hn::Set(f, chord.veer), hn::Set(f, chord.stray)));
      const auto depth = hn::Max(reach * reach - missing(nearest), hn::Zero(f));
      const auto entry = hn::Max(nearest - hn::Sqrt(depth * per_squared), hn::Zero(f));
      size = pack<3>(hn::RebindMask(w, hn::And(meets, closes)),
                     {hn::Set(w, number), hn::Iota(w, 0) + hn::Set(w, slot), hn::BitCast(w, entry)},
                     lists, size);
    }
  }
  hits.size = size;
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(filter_chords_in_lanes);

void filter_chords(const SceneryGrid& grid, std::span<const Chord> chords, ChordHits& hits) {
  HWY_DYNAMIC_DISPATCH(filter_chords_in_lanes)(grid, chords, hits);
}

}  // namespace rotorgas
#endif
