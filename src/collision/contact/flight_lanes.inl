// Several flights in SIMD lanes, for the searches. Like them, it is compiled once for each target,
// so it has no guard and is included inside their namespace.

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, most_searches>;
using Lanes = hn::Vec<Doubles>;
constexpr std::size_t lane_count = hn::MaxLanes(Doubles());

HWY_INLINE Lanes all(double value) { return hn::Set(Doubles(), value); }

struct Lanes3 {
  Lanes x, y, z;
};

HWY_INLINE Lanes3 operator+(const Lanes3& a, const Lanes3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HWY_INLINE Lanes3 operator-(const Lanes3& a, const Lanes3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HWY_INLINE Lanes3 operator*(const Lanes3& a, Lanes s) { return {a.x * s, a.y * s, a.z * s}; }
HWY_INLINE Lanes dot(const Lanes3& a, const Lanes3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HWY_INLINE Lanes3 cross(const Lanes3& a, const Lanes3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// The two doubles at `at(lane)`, and those of every second lane after it.
template <class Tag, class At>
HWY_INLINE hn::Vec<Tag> duos(Tag tag, const At& at, std::size_t lane) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (hn::MaxLanes(Tag()) > 2) {
    const hn::Half<Tag> half;
    return hn::Combine(tag, duos(half, at, lane + hn::MaxLanes(half)), duos(half, at, lane));
  }
#endif
  return hn::Load(tag, at(lane));
}

/// The first eight doubles of one record for each lane, as a vector for each field.
struct Record {
  Lanes field[8];

  template <class Tag, class Address>
  HWY_INLINE Record(Tag tag, Address&& address) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < 8; k += 2) {
      const auto at = [&](std::size_t lane) {
        return reinterpret_cast<const double*>(address(lane)) + k;
      };
#if HWY_TARGET == HWY_SCALAR
      field[k] = hn::Load(tag, at(0));
      field[k + 1] = hn::Load(tag, at(0) + 1);
#else
      const Lanes rows[2]{duos(tag, at, 0), duos(tag, at, 1)};
      field[k] = hn::InterleaveLower(tag, rows[0], rows[1]);
      field[k + 1] = hn::InterleaveUpper(tag, rows[0], rows[1]);
#endif
    }
  }

  HWY_INLINE Lanes number(std::size_t offset) const { return field[offset / 8]; }
  HWY_INLINE Lanes3 vector(std::size_t offset) const {
    return {field[offset / 8], field[offset / 8 + 1], field[offset / 8 + 2]};
  }
};

/// The reverse of loading a Record, for the first `count` lanes.
template <class Address>
HWY_INLINE void store_records(const Lanes (&field)[8], std::size_t count, Address&& address) {
#pragma GCC unroll 4
  for (std::size_t k = 0; k < 8; k += 2) {
    double rows[2][lane_count];
#if HWY_TARGET == HWY_SCALAR
    hn::StoreU(field[k], Doubles(), rows[0]);
    hn::StoreU(field[k + 1], Doubles(), rows[1]);
    std::memcpy(reinterpret_cast<char*>(address(count - 1)) + 8 * k, rows, 16);
#else
    hn::StoreU(hn::InterleaveLower(Doubles(), field[k], field[k + 1]), Doubles(), rows[0]);
    hn::StoreU(hn::InterleaveUpper(Doubles(), field[k], field[k + 1]), Doubles(), rows[1]);
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      if (lane >= count) break;
      std::memcpy(reinterpret_cast<char*>(address(lane)) + 8 * k, &rows[lane % 2][lane / 2 * 2],
                  16);
    }
#endif
  }
}

HWY_INLINE Lanes series(const std::array<double, 11>& c, Lanes q) {
  const Lanes q2 = q * q;
  const Lanes q4 = q2 * q2;
  const Lanes head = (all(c[0]) + all(c[1]) * q) + (all(c[2]) + all(c[3]) * q) * q2;
  const Lanes middle = (all(c[4]) + all(c[5]) * q) + (all(c[6]) + all(c[7]) * q) * q2;
  const Lanes tail = (all(c[8]) + all(c[9]) * q) + all(c[10]) * q2;
  return (head + middle * q4) + tail * (q4 * q4);
}

/// An end: a point in straight flight, and a circle about that point.
struct Path {
  Lanes3 centre;  ///< at the start of the search
  Lanes3 drift;
  Lanes3 start;
  Lanes3 quarter;
  Lanes age;
  Lanes half_turn_rate;
  Lanes rate;
  Lanes radius;
  Lanes sine;
  Lanes cosine;

  /// Returns the circle's centre less the body's.
  HWY_INLINE Lanes3 load(const Record& motion, const Record& rotation, Lanes arm, Lanes time) {
    drift = motion.vector(offsetof(Motion, velocity));
    age = time - motion.number(offsetof(Motion, birth));
    half_turn_rate = rotation.number(offsetof(Rotation, half_turn_rate));
    rate = half_turn_rate * all(std::numbers::pi);
    const Lanes3 rod = rotation.vector(offsetof(Rotation, axis)) * arm;
    const Lanes3 pole = rotation.vector(offsetof(Rotation, momentum)) *
                        rotation.number(offsetof(Rotation, inverse_momentum));
    const Lanes3 along = pole * dot(pole, rod);
    centre = motion.vector(offsetof(Motion, position)) + drift * age + along;
    start = rod - along;
    quarter = cross(pole, rod);
    radius = hn::Sqrt(dot(start, start));
    return along;
  }

  HWY_INLINE Lanes speed() const {
    return hn::Abs(drift.x) + hn::Abs(drift.y) + hn::Abs(drift.z) + radius * rate;
  }

  /// Sets the sine and cosine of the turn, `lapse` into the search.
  HWY_INLINE void turn(Lanes lapse) {
    const Lanes half_turns = (lapse + age) * half_turn_rate;
    const Lanes shifted = half_turns + all(elementary::rounding_shift);
    const Lanes x =
        (half_turns - (shifted - all(elementary::rounding_shift))) * all(std::numbers::pi);
    const hn::RebindToUnsigned<Doubles> bits;
    const Lanes odd = hn::BitCast(Doubles(), hn::ShiftLeft<63>(hn::BitCast(bits, shifted)));
    const Lanes q = x * x;
    sine = series(elementary::sine_series, q) * hn::Xor(x, odd);
    cosine = hn::Xor(series(elementary::cosine_series, q), odd);
  }

  HWY_INLINE Lanes3 place() const { return start * cosine + quarter * sine; }
  HWY_INLINE Lanes3 velocity() const { return quarter * (cosine * rate) - start * (sine * rate); }
};

/// The acceleration of a's centre against b's, in a search in which b is held.
struct Fall {
  Lanes3 gravity;
  Lanes weight;  ///< its size

  /// Takes the offset and the velocity at `start` from the falling frame into the world's. Returns
  /// the speed that this adds to their resolution.
  HWY_INLINE Lanes begin(Vec3 acceleration, Lanes start, Lanes3& d, Lanes3& w) {
    gravity = {all(acceleration.x), all(acceleration.y), all(acceleration.z)};
    weight = all(norm(acceleration));
    d = d + gravity * (all(0.5) * start * start);
    w = w + gravity * start;
    return weight * start;
  }

  /// A time before which the offset stays longer than `bound`, since a plane stays between.
  HWY_INLINE Lanes entry(const Lanes3& d, const Lanes3& w, Lanes bound) const {
    const Lanes distance = hn::Sqrt(dot(d, d));
    const Lanes gap = distance * (distance - bound);
    const Lanes closing = hn::Neg(dot(d, w));
    const Lanes bend = distance * weight;
    const Lanes root = hn::Sqrt(closing * closing + (bend + bend) * hn::Max(gap, all(0)));
    return hn::IfThenElseZero(
        gap > all(0), hn::IfThenElse(closing > all(0), (gap + gap) / (root + closing), (root - closing) / bend));
  }

  HWY_INLINE Lanes3 drop(Lanes lapse) const { return gravity * (all(0.5) * lapse * lapse); }
};

/// Runs a Search for each vector of `pairs`, `stretch` of them at a time, for at most `most_steps`.
/// They take each part of a step in turn: one alone is a single long chain of instructions.
template <class Search, std::size_t stretch, class Pair>
HWY_INLINE void search_batches(std::span<const Pair> pairs, std::size_t most_steps, double* times,
                               Vec3 gravity = {}) {
  Search searches[stretch];
  Search* active[stretch];
  for (std::size_t first = 0; first < pairs.size(); first += stretch * lane_count) {
    const std::size_t count =
        std::min(stretch, (pairs.size() - first + lane_count - 1) / lane_count);
    for (std::size_t i = 0; i < count; ++i) {
      const Pair* lanes[lane_count];
      for (std::size_t k = 0; k < lane_count; ++k) {
        lanes[k] = &pairs[std::min(first + i * lane_count + k, pairs.size() - 1)];
      }
      searches[i].load(lanes);
      if constexpr (Search::falling) searches[i].let_fall(gravity);
      active[i] = &searches[i];
    }
    if constexpr (requires { searches[0].bracket(); }) {
      for (std::size_t i = 0; i < count; ++i) searches[i].bracket();
    }
    for (std::size_t steps = 0, left = count; left > 0 && steps < most_steps; ++steps) {
      for (std::size_t i = 0; i < left; ++i) {
        active[i]->a.turn(active[i]->lapse);
        active[i]->b.turn(active[i]->lapse);
      }
      for (std::size_t i = 0; i < left; ++i) active[i]->measure();
      for (std::size_t i = 0; i < left; ++i) active[i]->step(steps);
      for (std::size_t i = 0, before = std::exchange(left, 0); i < before; ++i) {
        active[left] = active[i];
        left += hn::AllFalse(Doubles(), active[i]->searching) ? 0 : 1;
      }
    }
    for (std::size_t i = 0, at = first; i < count; ++i, at += lane_count) {
      searches[i].finish(pairs.subspan(at, std::min(lane_count, pairs.size() - at)), times + at);
    }
  }
}
