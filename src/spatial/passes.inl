// The last stage of both sieves. It is compiled once for each target, so it has no guard and is
// included inside their namespace.

#include "spatial/packing.inl"

/// Turns the first `left` passes into pairs, by taking the lowest bit of each until none is left.
/// Returns the count of pairs.
HWY_INLINE std::size_t split_passes(Sieve& sieve, std::size_t left) {
  const Words w;
  Sieve::Passes& passes = sieve.passes;
  const std::array lists{passes.bits.data(), passes.first_slot.data(), passes.ball.data()};
  static_assert(sizeof(Quad) == 2 * Sieve::pair_scale && sizeof(Proxy) == 4 * Sieve::pair_scale);
  std::size_t pairs = 0;
  while (const std::size_t count = std::exchange(left, 0)) {
    sieve.pair_balls.ensure_size(pairs + count + 2 * lane_count, pairs);
    sieve.pair_slots.ensure_size(pairs + count + 2 * lane_count, pairs);
    std::uint32_t* const out_balls = &sieve.pair_balls[pairs];
    std::uint32_t* const out_slots = &sieve.pair_slots[pairs];
    for (std::size_t first = 0; first < count; first += lane_count) {
      const auto bits = hn::LoadU(w, lists[0] + first);
      const auto first_slot = hn::LoadU(w, lists[1] + first);
      const auto ball = hn::LoadU(w, lists[2] + first);
      const auto rest = hn::And(bits, bits - hn::Set(w, 1));
      // The number of a lone bit is the exponent of its value as a float.
      const auto lowest = hn::ConvertTo(Floats(), hn::BitCast(Integers(), hn::Xor(bits, rest)));
      const auto lane =
          hn::And(hn::ShiftRight<23>(hn::BitCast(w, lowest)) + hn::Set(w, 1), hn::Set(w, 31));
      hn::StoreU(hn::ShiftLeft<2>(first_slot + lane), w, out_slots + first);
      hn::StoreU(hn::ShiftLeft<1>(ball), w, out_balls + first);
      const auto used = hn::FirstN(w, std::min(count - first, lane_count));
      left = pack<3>(hn::And(rest != hn::Zero(w), used), {rest, first_slot, ball}, lists, left);
    }
    pairs += count;
  }
  return pairs;
}
