// Several proxies in SIMD lanes. It is compiled once for each target, so it has no guard and is
// included inside their namespace.

#include "spatial/packing.inl"

using Lanes = hn::Vec<Floats>;

HWY_INLINE Lanes all(float value) { return hn::Set(Floats(), value); }

/// The quad at `at(lane)`, and those of every fourth lane after it.
template <class Tag, class At>
HWY_INLINE hn::Vec<Tag> quads(Tag tag, const At& at, std::size_t lane) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (hn::MaxLanes(Tag()) > 4) {
    const hn::Half<Tag> half;
    return hn::Combine(tag, quads(half, at, lane + hn::MaxLanes(half)), quads(half, at, lane));
  }
#endif
  return hn::Load(tag, at(lane).data());
}

/// How many vectors a quad for each lane is loaded into, before they are turned into Fields.
constexpr std::size_t row_count = lane_count == 1 ? 1 : 4;

/// One quad for each lane, as a vector for each field.
struct Fields {
  Lanes field[4];

  Fields() = default;
  template <class At>
  HWY_INLINE explicit Fields(const At& at) {
#pragma GCC unroll 4
    for (std::size_t row = 0; row < row_count; ++row) load_row(at, row);
    transpose();
  }

  template <class At>
  HWY_INLINE void load_row(const At& at, std::size_t row) {
#if HWY_TARGET == HWY_SCALAR
    for (std::size_t k = 0; k < 4; ++k) field[k] = hn::Load(Floats(), &at(row)[k]);
#else
    field[row] = quads(Floats(), at, row);
#endif
  }

  HWY_INLINE void transpose() {
#if HWY_TARGET != HWY_SCALAR
    const Floats f;
    const hn::Repartition<std::uint64_t, Floats> duos;
    const auto low_01 = hn::BitCast(duos, hn::InterleaveLower(f, field[0], field[1]));
    const auto low_23 = hn::BitCast(duos, hn::InterleaveLower(f, field[2], field[3]));
    const auto high_01 = hn::BitCast(duos, hn::InterleaveUpper(f, field[0], field[1]));
    const auto high_23 = hn::BitCast(duos, hn::InterleaveUpper(f, field[2], field[3]));
    field[0] = hn::BitCast(f, hn::InterleaveLower(duos, low_01, low_23));
    field[1] = hn::BitCast(f, hn::InterleaveUpper(duos, low_01, low_23));
    field[2] = hn::BitCast(f, hn::InterleaveLower(duos, high_01, high_23));
    field[3] = hn::BitCast(f, hn::InterleaveUpper(duos, high_01, high_23));
#endif
  }

  HWY_INLINE Lanes operator[](std::size_t k) const { return field[k]; }
  HWY_INLINE hn::Vec<Words> word() const { return hn::BitCast(Words(), field[3]); }
  /// Of a Proxy's place: the error of its velocity.
  HWY_INLINE Lanes drift() const {
    return hn::BitCast(Floats(), hn::ShiftRight<1>(hn::ShiftLeft<20>(word())));
  }
};

/// Takes an offset at `time`, and its velocity, to the nearest image along an edge that changes.
HWY_INLINE void follow_edge(const FlightFilter::Edge& edge, Lanes time, Lanes& offset,
                            Lanes& velocity) {
  const Lanes boxes = hn::Round(offset * all(edge.inverse));
  offset = hn::NegMulAdd(boxes, hn::MulAdd(time, all(edge.growth), all(edge.length)), offset);
  velocity = hn::NegMulAdd(boxes, all(edge.growth), velocity);
}

/// A bucket's number, rounded down. It is 0 for a negative one, and must be under 2^22.
HWY_INLINE hn::Vec<Words> whole_part(Lanes bucket) {
  const Lanes shifted = hn::Max(bucket - all(0.5F), all(0)) + all(0x1p23F);
  return hn::And(hn::BitCast(Words(), shifted), hn::Set(Words(), 0x7fffff));
}
