// From a batch of balls to the pairs that lie near each other, in a gridless sieve. A face is a
// byte that wraps with the box. So two boxes overlap along an axis if the way from the low face of
// one up to the high face of the other is no longer than their two sides.

#include <bit>
#include <cstring>
#include <utility>

#include "spatial/sieve.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/sift_all.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

#include "spatial/passes.inl"

constexpr std::size_t group_size = Sieve::Located::size;

/// Works out the boxes of a vector of balls at a time. Rounding keeps the order of faces.
void measure(Sieve& sieve, const BallBatch& balls) {
  const Floats f;
  const Words w;
  const auto nearest = [&](hn::Vec<Floats> step)
                           HWY_ATTR { return hn::BitCast(w, step + hn::Set(f, 0x1.8p23F)); };
  const auto repeated = [&](hn::Vec<Words> byte) HWY_ATTR { return byte * hn::Set(w, 0x01010101); };
  for (std::size_t k = 0; k < 3; ++k) {
    const SieveLevel::Axis axis = sieve.levels[0].axes[k];
    hn::StoreU(hn::Zero(f), f, &balls.centre[k][balls.size]);
    hn::StoreU(hn::Zero(f), f, &balls.half[k][balls.size]);
    // A box that spans the period meets every other, and an axis that is left out is all box.
    const float scale = axis.width > 0 ? 256 / axis.width : 0;
    const float margin = axis.width > 0 ? axis.rounding * scale : 128;
    for (std::size_t at = 0; at < balls.size; at += lane_count) {
      const auto middle = hn::LoadU(f, &balls.centre[k][at]) * hn::Set(f, 256);
      const auto half = hn::Min(
          hn::MulAdd(hn::LoadU(f, &balls.half[k][at]), hn::Set(f, scale), hn::Set(f, margin)),
          hn::Set(f, 128));
      const auto low = nearest(middle - half);
      const auto side = hn::Min(nearest(middle + half) - low, hn::Set(w, 255));
      Sieve::Measured& out = sieve.measured[at / group_size];
      hn::Store(repeated(hn::And(low, hn::Set(w, 255))), w, &out.low_face[k][at % group_size]);
      hn::Store(repeated(side), w, &out.side[k][at % group_size]);
    }
  }
}

/// Gives the turns' balls the first free slots, where they stay hidden for now.
void file(Sieve& sieve, const BallBatch& balls, std::span<const SieveTurn> turns) {
  // Bytes may alias anything, so all that the loop reads of the sieve is held apart.
  const Sieve::Measured* const measured = sieve.measured.data();
  const Quad* const places = balls.place.data();
  const Quad* const motions = balls.motion.data();
  std::size_t cell = 0;
  std::uint32_t taken = sieve.cells[0].bits[1];
  Proxy* proxies = sieve.proxies.data();
  BoxPage* pages = sieve.pages.data();
  for (const SieveTurn& turn : turns) {
    Homes homes = turn.homes;
    if (homes[0] != 0) continue;
    const std::size_t end =
        turn.first_ball + std::size_t{homes[0] = turn.balls} * BallBatch::stride;
    for (std::size_t ball = turn.first_ball; ball < end; ball += BallBatch::stride) {
      while (taken == ~0U) {
        sieve.cells[cell].bits[1] = taken;
        if (HWY_UNLIKELY(++cell == 2 * sieve.pages.size())) sieve.add_page();
        taken = sieve.cells[cell].bits[1];
        proxies = sieve.proxies.data();
        pages = sieve.pages.data();
      }
      const std::size_t slot = cell * SieveCell::slots + std::countr_one(taken);
      taken |= taken + 1;
      *++homes = static_cast<std::uint32_t>(slot);
      hwy::CopyBytes<sizeof(Quad)>(&places[ball], &proxies[slot].place);
      hwy::CopyBytes<sizeof(Quad)>(&motions[ball], &proxies[slot].motion);
      BoxPage& page = pages[slot / BoxPage::slots];
      const Sieve::Measured& box = measured[ball / group_size];
      for (std::size_t k = 0; k < 3; ++k) {
        const std::uint32_t side = box.side[k][ball % group_size];
        const std::uint32_t high_face = box.low_face[k][ball % group_size] + side;
        page.high_face[k][slot % BoxPage::slots] = static_cast<std::uint8_t>(high_face);
        page.side[k][slot % BoxPage::slots] = static_cast<std::uint8_t>(side);
      }
    }
  }
  sieve.cells[cell].bits[1] = taken;
}

/// A ball's box, to be compared with others.
struct Probe {
  using Bytes = hn::CappedTag<std::uint8_t, BoxPage::slots>;

  hn::Vec<Bytes> low_face[3], side[3];

  HWY_INLINE void load(const Sieve::Measured& boxes, std::size_t lane) {
    const auto spread = [](std::uint32_t word) HWY_ATTR {
#if HWY_TARGET == HWY_SCALAR
      return hn::Set(Bytes(), static_cast<std::uint8_t>(word));
#else
      return hn::BitCast(Bytes(), hn::Set(hn::Repartition<std::uint32_t, Bytes>(), word));
#endif
    };
#pragma GCC unroll 3
    for (std::size_t k = 0; k < 3; ++k) {
      low_face[k] = spread(boxes.low_face[k][lane]);
      side[k] = spread(boxes.side[k][lane]);
    }
  }

  /// The bits of the slots whose boxes meet it, and of some empty ones.
  HWY_INLINE std::uint64_t near(const BoxPage& page) const {
    constexpr std::size_t width = hn::MaxLanes(Bytes());
    std::uint64_t found = 0;
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < BoxPage::slots; lane += width) {
      const auto excess = [&](std::size_t k) HWY_ATTR {
        return hn::SaturatedSub(hn::Load(Bytes(), &page.high_face[k][lane]) - low_face[k],
                                hn::SaturatedAdd(side[k], hn::Load(Bytes(), &page.side[k][lane])));
      };
      const auto any = hn::Or(hn::Or(excess(0), excess(1)), excess(2));
      std::uint8_t bytes[8]{};
      hn::StoreMaskBits(Bytes(), any == hn::Zero(Bytes()), bytes);
      std::uint64_t bits = 0;
      std::memcpy(&bits, bytes, (width + 7) / 8);
      found |= bits << lane;
    }
    return found;
  }
};

/// Compares `count` balls of one body, which so share their loads, with so many pages. Each fills a
/// row with a word for each cell, and then its own number. Returns the next row.
template <std::size_t count>
HWY_INLINE std::uint32_t* sift_together(const Sieve& sieve, std::uint32_t ball, std::size_t pages,
                                        std::size_t which, std::uint32_t* row) {
  const BoxPage* const boxes = sieve.pages.data();
  const SieveCell* const cells = sieve.cells.data();
  const std::size_t width = 2 * pages + 1;
  Probe probes[count];
  for (std::size_t k = 0; k < count; ++k, ball += BallBatch::stride) {
    probes[k].load(sieve.measured[ball / group_size], ball % group_size);
    row[k * width + 2 * pages] = ball;
  }
  for (std::size_t page = 0; page < pages; ++page) {
    const std::uint64_t wanted =
        std::uint64_t{cells[2 * page + 1].bits[which]} << 32U | cells[2 * page].bits[which];
    std::uint64_t bits[count];
    for (std::size_t k = 0; k < count; ++k) bits[k] = probes[k].near(boxes[page]) & wanted;
    static_assert(std::endian::native == std::endian::little);
    for (std::size_t k = 0; k < count; ++k) std::memcpy(&row[k * width + 2 * page], &bits[k], 8);
  }
  return row + count * width;
}

/// Fills a row of `sieve.near` for each ball of the turns. Returns the count of their words.
HWY_NOINLINE std::size_t sift(Sieve& sieve, std::span<const SieveTurn> turns, std::size_t pages) {
  std::uint32_t* row = sieve.near.data();
  for (const SieveTurn& turn : turns) {
    sieve.hide(turn.retired[0]);
    sieve.hide(turn.retired[1]);
    const std::size_t which = turn.sees_hidden ? 1 : 0;
    std::uint32_t ball = turn.first_ball;
    for (std::uint32_t twos = turn.balls / 2; twos > 0; --twos, ball += 2 * BallBatch::stride) {
      row = sift_together<2>(sieve, ball, pages, which, row);
    }
    if (turn.balls % 2 == 1) row = sift_together<1>(sieve, ball, pages, which, row);
    if (turn.shown) sieve.show(turn.homes);
  }
  return static_cast<std::size_t>(row - sieve.near.data());
}

/// Makes passes of the sets of slots that are not empty, and turns those into pairs.
HWY_NOINLINE std::size_t list_pairs(Sieve& sieve, std::size_t words, std::size_t cells) {
  const Words w;
  Sieve::Passes& passes = sieve.passes;
  passes.reserve(words);
  const std::array lists{passes.bits.data(), passes.first_slot.data(), passes.ball.data()};
  std::size_t count = 0;
  for (std::size_t first = 0; first < cells; first += lane_count) {
    const auto used = hn::FirstN(w, std::min(cells - first, lane_count));
    const auto slots = hn::ShiftLeft<5>(hn::Iota(w, static_cast<std::uint32_t>(first)));
    for (const std::uint32_t *row = sieve.near.data(), *end = row + words; row < end;
         row += cells + 1) {
      const auto bits = hn::LoadU(w, row + first);
      count = pack<3>(hn::And(bits != hn::Zero(w), used), {bits, slots, hn::Set(w, row[cells])},
                      lists, count);
    }
  }
  return split_passes(sieve, count);
}

}  // namespace

std::size_t sift_all(Sieve& sieve, const BallBatch& balls, std::span<const SieveTurn> turns) {
  measure(sieve, balls);
  file(sieve, balls, turns);
  const auto taken = [&](std::size_t cell) { return sieve.cells[cell].bits[1]; };
  std::size_t pages = sieve.pages.size();
  while (pages > 1 && (taken(2 * pages - 2) | taken(2 * pages - 1)) == 0) --pages;
  sieve.near.ensure_size(balls.size * (2 * pages + 1) + lane_count);
  return list_pairs(sieve, sift(sieve, turns, pages), 2 * pages);
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(sift_all);

std::size_t sift_all_balls(Sieve& sieve, const BallBatch& balls, std::span<const SieveTurn> turns) {
  return HWY_DYNAMIC_DISPATCH(sift_all)(sieve, balls, turns);
}

}  // namespace rotorgas
#endif
