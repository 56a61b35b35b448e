// Several proxies in SIMD lanes, for the filters. Like them, it is compiled once for each target,
// so it has no guard and is included inside their namespace, which sets `most_lanes`.

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, most_lanes>;
using Integers = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;
using FloatLanes = hn::Vec<Floats>;
using WordLanes = hn::Vec<Words>;
constexpr std::size_t lane_count = hn::MaxLanes(Floats());

/// The lanes of `mask`, as bits.
HWY_INLINE std::uint32_t set_of(hn::Mask<Words> mask) {
  std::uint16_t bits[4];
  auto* bytes = reinterpret_cast<std::uint8_t*>(bits);
  hn::StoreMaskBits(Words(), mask, bytes);
  return lane_count > 8 ? bits[0] : bytes[0];
}

/// For each set of lanes, their numbers in order. Without an instruction for it, Highway's own
/// Compress copies its table to the stack at every call, which takes longer than all of a filter.
alignas(32) inline constexpr auto lanes_in_set = [] {
  std::array<std::array<std::uint32_t, 8>, 256> table{};
  for (std::size_t set = 0; set < table.size(); ++set) {
    for (std::size_t lane = 0, count = 0; lane < 8; ++lane) {
      if ((set >> lane) % 2 == 1) table[set][count++] = static_cast<std::uint32_t>(lane);
    }
  }
  return table;
}();

/// Stores a vector that starts with the `chosen` of `values`, and returns their count.
HWY_INLINE std::size_t store_chosen(hn::Mask<Words> chosen, WordLanes values, std::uint32_t* out) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  hn::StoreU(hn::Compress(values, chosen), Words(), out);
#else
  const auto lanes = hn::LoadU(Words(), lanes_in_set[set_of(chosen)].data());
  hn::StoreU(hn::TableLookupLanes(values, hn::IndicesFromVec(Words(), lanes)), Words(), out);
#endif
  return hn::CountTrue(Words(), chosen);
}

/// The same for values that count up from `first`, which need no shuffle.
HWY_INLINE std::size_t store_numbers(hn::Mask<Words> chosen, WordLanes first, std::uint32_t* out) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return store_chosen(chosen, first + hn::Iota(Words(), 0), out);
#else
  hn::StoreU(first + hn::LoadU(Words(), lanes_in_set[set_of(chosen)].data()), Words(), out);
  return hn::CountTrue(Words(), chosen);
#endif
}

/// One half of several proxies, a field in each vector.
struct Fields {
  FloatLanes x, y, z, last;

  HWY_INLINE FloatLanes operator[](std::size_t axis) const {
    return axis == 0 ? x : axis == 1 ? y : z;
  }
};

#if HWY_TARGET != HWY_SCALAR
/// From rows that hold four fields in each of their 128-bit blocks.
HWY_INLINE Fields transposed(FloatLanes a, FloatLanes b, FloatLanes c, FloatLanes d) {
  const Floats tag;
  const FloatLanes low_even = hn::InterleaveLower(tag, a, c);
  const FloatLanes low_odd = hn::InterleaveLower(tag, b, d);
  const FloatLanes high_even = hn::InterleaveUpper(tag, a, c);
  const FloatLanes high_odd = hn::InterleaveUpper(tag, b, d);
  return {hn::InterleaveLower(tag, low_even, low_odd), hn::InterleaveUpper(tag, low_even, low_odd),
          hn::InterleaveLower(tag, high_even, high_odd),
          hn::InterleaveUpper(tag, high_even, high_odd)};
}

/// The four floats at `at(lane)`, and those of every fourth lane after it.
template <class Tag, class At>
HWY_INLINE hn::Vec<Tag> quads(Tag tag, const At& at, std::size_t lane) {
  if constexpr (hn::MaxLanes(Tag()) <= 4) {
    return hn::Load(tag, at(lane));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, quads(half, at, lane + hn::MaxLanes(half)), quads(half, at, lane));
  }
}
#endif

/// Reads floats `first` to `first + 3` of the record at each address.
HWY_INLINE Fields fields_of(const void* const* records, std::size_t first) {
  const Floats tag;
  const auto at = [&](std::size_t lane) {
    return static_cast<const float*>(records[lane]) + first;
  };
#if HWY_TARGET == HWY_SCALAR
  return {hn::Load(tag, at(0)), hn::Load(tag, at(0) + 1), hn::Load(tag, at(0) + 2),
          hn::Load(tag, at(0) + 3)};
#else
  return transposed(quads(tag, at, 0), quads(tag, at, 1), quads(tag, at, 2), quads(tag, at, 3));
#endif
}

/// From `own` to each of `places`, along one axis.
HWY_INLINE FloatLanes offset(FloatLanes places, const Proxy& own, const Filter& filter,
                             std::size_t axis) {
  const auto steps = hn::BitCast(Words(), places) - hn::Set(Words(), own.place[axis]);
  return hn::ConvertTo(Floats(), hn::BitCast(Integers(), steps)) *
         hn::Set(Floats(), filter.step[axis]);
}

enum class Space { plain, narrow, leaning };

/// The offset and the travel of one proxy against several, along one axis.
struct Relative {
  FloatLanes offset, travel;
};

/// The same along all three, and the sums of their radii.
struct Encounter {
  FloatLanes dx, dy, dz, wx, wy, wz, radii;
};

/// A proxy in each lane.
struct ProxyLanes {
  Fields place;   ///< and the radius
  Fields travel;  ///< and the owner

  HWY_INLINE ProxyLanes(const Fields& first, const Fields& second) : place(first), travel(second) {}
  template <class Address>
  HWY_INLINE explicit ProxyLanes(const Address& of_lane) {
    const void* addresses[lane_count];
#pragma GCC unroll 16
    for (std::size_t k = 0; k < lane_count; ++k) addresses[k] = of_lane(k);
    place = fields_of(addresses, 0);
    travel = fields_of(addresses, 4);
  }

  HWY_INLINE WordLanes owners() const { return hn::BitCast(Words(), travel.last); }

  HWY_INLINE hn::Mask<Words> owned_by(std::uint32_t owner) const {
    return owners() == hn::Set(Words(), owner);
  }

  HWY_INLINE hn::Mask<Words> visible() const {
    return hn::RebindMask(Words(), place.last > hn::Zero(Floats()));
  }

  /// The lanes against `own` along one axis: nothing, if a second image is in reach along it.
  template <Space space>
  HWY_INLINE Relative along(std::size_t axis, const Proxy& own, FloatLanes radii,
                            const Filter& filter) const {
    const Floats tag;
    const FloatLanes d = offset(place[axis], own, filter, axis);
    const FloatLanes w = hn::Set(tag, own.travel[axis]) - travel[axis];
    if constexpr (space != Space::narrow) return {d, w};
    const FloatLanes reach = hn::MulAdd(hn::Abs(w), hn::Set(tag, 0.5F), hn::Abs(d) + radii);
    const auto one_image = reach < hn::Set(tag, filter.step[axis] * 0x1.ffp31F);
    return {hn::IfThenElseZero(one_image, d), hn::IfThenElseZero(one_image, w)};
  }

  template <Space space>
  HWY_INLINE Encounter against(const Proxy& own, const Filter& filter) const {
    const Floats tag;
    FloatLanes radii = place.last + hn::Set(tag, own.radius);
    auto [dx, wx] = along<space>(0, own, radii, filter);
    const auto [dy, wy] = along<space>(1, own, radii, filter);
    const auto [dz, wz] = along<space>(2, own, radii, filter);
    if constexpr (space == Space::leaning) {
      dx = hn::MulAdd(dy, hn::Set(tag, filter.lean.slope), dx);
      wx = hn::MulAdd(wy, hn::Set(tag, filter.lean.slope), wx);
      radii = hn::MulSub(radii, hn::Set(tag, filter.lean.scale), hn::Set(tag, filter.lean.excess));
    }
    return {dx, dy, dz, wx, wy, wz, radii};
  }

  /// The lanes that meet `own` at some time in the window, with no division. The excess of the
  /// squared distance at t is c - 2bt + at^2, which is least at b / a or at an end of the window.
  template <Space space>
  HWY_INLINE hn::Mask<Words> may_meet(const Proxy& own, const Filter& filter) const {
    const Floats tag;
    const auto [dx, dy, dz, wx, wy, wz, radii] = against<space>(own, filter);
    const FloatLanes a = hn::MulAdd(wx, wx, hn::MulAdd(wy, wy, wz * wz));
    const FloatLanes b = hn::Abs(hn::MulAdd(dx, wx, hn::MulAdd(dy, wy, dz * wz)));
    // Shrinking the distance covers what cancels below.
    const FloatLanes c = hn::MulSub(hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, dz * dz)),
                                    hn::Set(tag, 1 - 0x1p-18F), radii * radii);
    const auto within = hn::And(b + b < a, a * c <= b * b);
    return hn::RebindMask(Words(), hn::Or(within, hn::MulAdd(a, hn::Set(tag, 0.25F), c) <= b));
  }

  /// The lanes whose closest approach to `own`, between two moments, is within the two radii.
  template <Space space>
  HWY_INLINE hn::Mask<Words> meet(const Proxy& own, float from, float until,
                                  const Filter& filter) const {
    const Floats tag;
    const auto [dx, dy, dz, wx, wy, wz, radii] = against<space>(own, filter);
    const FloatLanes closing = hn::MulAdd(dx, wx, hn::MulAdd(dy, wy, dz * wz));
    const FloatLanes speed_squared =
        hn::MulAdd(wx, wx, hn::MulAdd(wy, wy, hn::MulAdd(wz, wz, hn::Set(tag, 1e-18F))));
    const FloatLanes when =
        hn::Min(hn::Max(closing / speed_squared, hn::Set(tag, from)), hn::Set(tag, until));
    const FloatLanes x = hn::NegMulAdd(wx, when, dx);
    const FloatLanes y = hn::NegMulAdd(wy, when, dy);
    const FloatLanes z = hn::NegMulAdd(wz, when, dz);
    return hn::RebindMask(Words(), hn::MulAdd(x, x, hn::MulAdd(y, y, z * z)) <= radii * radii);
  }
};
