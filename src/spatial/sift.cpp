// From a batch of balls to the pairs that lie near each other. Each stage takes the whole batch,
// and has no branch that depends on a ball's neighbours.

#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "spatial/sieve.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/sift.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

#include "spatial/passes.inl"

using Located = Sieve::Located;

/// A byte counts so many steps across a cell, which begins at `first_step`. That leaves room for
/// the quarter of a cell by which its boxes may stand out.
constexpr float steps = 168;
constexpr float first_step = 44;

/// Works out the cells of a vector of balls at a time, and their places in them.
void locate(Sieve& sieve, std::size_t number, const BallBatch& balls) {
  const Floats f;
  const Integers i;
  const SieveLevel level = sieve.levels[number];
  const auto put = [&](hn::Vec<Integers> value, Located::Row& row, std::size_t at) HWY_ATTR {
    hn::Store(hn::BitCast(Words(), value), Words(), &row[at % Located::size]);
  };
  const auto byte = [&](hn::Vec<Floats> step) HWY_ATTR {  // to the nearest
    const auto held = hn::Min(hn::Max(step, hn::Zero(f)), hn::Set(f, 255));
    return hn::And(hn::BitCast(i, held + hn::Set(f, 0x1p23F)), hn::Set(i, 255));
  };
  const auto both = [&](hn::Vec<Integers> low, hn::Vec<Integers> high) HWY_ATTR {
    return hn::Or(low, hn::ShiftLeft<8>(hn::Xor(high, hn::Set(i, 255))));
  };
  const auto first_cell = static_cast<std::int32_t>(sieve.first_cells[number]);
  for (std::size_t at = 0; at < balls.size; at += lane_count) {
    Located& out = sieve.located[number][at / Located::size];
    hn::Vec<Integers> sides[3][2];
    std::int32_t stride = 1;
#pragma GCC unroll 3
    for (std::size_t k = 0; k < 3; ++k) {
      const SieveLevel::Axis& axis = level.axes[k];
      const auto cells = hn::Set(i, axis.cells);
      const auto place =
          hn::LoadU(f, &balls.centre[k][at]) * hn::Set(f, static_cast<float>(axis.cells));
      const auto home = hn::Min(hn::ConvertTo(i, place), cells - hn::Set(i, 1));
      const auto share = place - hn::ConvertTo(f, home);
      const auto side = hn::IfThenElse(share < hn::Set(f, 0.5F), hn::Set(f, -1), hn::Set(f, 1));
      const auto wrapped = [&](hn::Vec<Integers> cell) HWY_ATTR {
        return cell + hn::And(hn::BroadcastSignBit(cell), cells);
      };
      const auto stored = [&](hn::Vec<Integers> cell) HWY_ATTR {
        const auto kept = hn::Min(cell, hn::Set(i, axis.count - 1));
        return hn::And(kept, hn::Set(i, axis.mask)) * hn::Set(i, stride);
      };
      const auto local = wrapped(home - hn::Set(i, axis.first));
      sides[k][0] = stored(local);
      // Rounding keeps the order of faces, so it needs no margin. An axis that is left out is all
      // box.
      const auto half = axis.width > 0
                            ? (hn::LoadU(f, &balls.half[k][at]) + hn::Set(f, axis.rounding)) *
                                  hn::Set(f, steps / axis.width)
                            : hn::Set(f, 1e3F);
      // If nothing in the next cell can reach the ball, those corners fall to the empty cell.
      const auto to_next =
          (hn::Set(f, 0.5F) - hn::Abs(share - hn::Set(f, 0.5F))) * hn::Set(f, steps);
      const float reach = axis.width > 0 ? axis.reach * steps / axis.width : -HUGE_VALF;
      sides[k][1] = hn::IfThenElse(hn::RebindMask(i, to_next <= half + hn::Set(f, reach)),
                                   stored(wrapped(wrapped(local + hn::ConvertTo(i, side) - cells))),
                                   hn::Set(i, -(1 << 28)));
      for (std::size_t next = 0; next < 2; ++next) {
        const auto middle =
            hn::MulAdd(next == 0 ? share : share - side, hn::Set(f, steps), hn::Set(f, first_step));
        const auto low = byte(middle - half);
        const auto high = byte(middle + half);
        if (next == 0) put(both(low, high), out.box[k], at);
        const auto limits = both(high, low);
        put(hn::Or(limits, hn::ShiftLeft<16>(limits)), out.limits[k][next], at);
      }
      stride *= axis.stored();
    }
#pragma GCC unroll 8
    for (std::size_t c = 0; c < 8; ++c) {
      const auto cell =
          (sides[0][c % 2] + sides[1][c / 2 % 2]) + (sides[2][c / 4] + hn::Set(i, first_cell));
      put(hn::ShiftLeft<5>(hn::Max(cell, hn::Zero(i))), out.cell[c], at);
      put(hn::Zero(i), out.near[c], at);
    }
  }
}

/// A ball's column of the rows that locate() has filled.
struct Column {
  HWY_INLINE Column(const Buffer<Located>& level, std::size_t ball)
      : rows(level[ball / Located::size]), lane(ball % Located::size) {}

  HWY_INLINE SieveCell& cell(SieveCell* cells, std::size_t corner) const {
    return cells[rows.cell[corner][lane] / SieveCell::slots];
  }
  HWY_INLINE const CellBoxes& boxes(const CellBoxes* all, std::size_t corner) const {
    constexpr std::size_t bytes_per_slot = sizeof(CellBoxes) / SieveCell::slots;
    return *reinterpret_cast<const CellBoxes*>(reinterpret_cast<const char*>(all) +
                                               rows.cell[corner][lane] * bytes_per_slot);
  }

  Located& rows;
  std::size_t lane;
};

/// Gives the turns' balls their slots, where they stay hidden for now.
void file(Sieve& sieve, const BallBatch& balls, std::span<const SieveTurn> turns) {
  const bool one_level = sieve.levels.size() == 1;
  for (const SieveTurn& turn : turns) {
    Homes homes = turn.homes;
    if (homes[0] != 0) continue;
    const std::size_t end =
        turn.first_ball + std::size_t{homes[0] = turn.balls} * BallBatch::stride;
    for (std::size_t ball = turn.first_ball; ball < end; ball += BallBatch::stride) {
      const Column at(sieve.located[one_level ? 0 : static_cast<std::size_t>(balls.level[ball])],
                      ball);
      std::uint32_t index = at.rows.cell[0][at.lane] / SieveCell::slots;
      while (HWY_UNLIKELY(sieve.cells[index].bits[1] == ~0U)) index = sieve.spill(index);
      SieveCell& cell = sieve.cells[index];
      const std::uint32_t taken = cell.bits[1];
      const auto lane = static_cast<std::uint32_t>(std::countr_one(taken));
      const std::uint32_t slot = *++homes = index * SieveCell::slots + lane;
      cell.bits[1] = taken | (taken + 1);
      hwy::CopyBytes<sizeof(Quad)>(&balls.place[ball], &sieve.proxies[slot].place);
      hwy::CopyBytes<sizeof(Quad)>(&balls.motion[ball], &sieve.proxies[slot].motion);
      for (std::size_t axis = 0; axis < 3; ++axis) {
        sieve.boxes[index][axis][lane] = static_cast<std::uint16_t>(at.rows.box[axis][at.lane]);
      }
    }
  }
}

/// A ball, as each of its eight cells sees it.
struct Probe {
#if HWY_TARGET == HWY_SCALAR
  Column at;

  std::uint32_t near(const CellBoxes& boxes, std::size_t corner, std::uint32_t wanted) const {
    for (std::uint32_t rest = wanted; rest != 0; rest &= rest - 1) {
      bool apart = false;
      for (std::size_t k = 0; k < 3; ++k) {
        const std::uint32_t box = boxes[k][std::countr_zero(rest)];
        const std::uint32_t limits = at.rows.limits[k][corner >> k & 1U][at.lane];
        apart |= box % 256 > limits % 256 || box / 256 > limits >> 24U;
      }
      wanted ^= apart ? rest & (0 - rest) : 0;
    }
    return wanted;
  }
#else
  using Bytes = hn::CappedTag<std::uint8_t, 2 * SieveCell::slots>;
  using Slots = hn::Repartition<std::uint16_t, Bytes>;

  hn::Vec<Bytes> limits[3][2];

  HWY_INLINE explicit Probe(Column at) {
#pragma GCC unroll 6
    for (std::size_t k = 0; k < 6; ++k) {
      const std::uint32_t word = at.rows.limits[k / 2][k % 2][at.lane];
      limits[k / 2][k % 2] =
          hn::BitCast(Bytes(), hn::Set(hn::Repartition<std::uint32_t, Bytes>(), word));
    }
  }

  /// Those of the slots `wanted` whose boxes meet the ball's.
  HWY_INLINE std::uint32_t near(const CellBoxes& boxes, std::size_t corner,
                                std::uint32_t wanted) const {
    constexpr std::size_t width = hn::MaxLanes(Slots());
    std::uint32_t found = 0;
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < SieveCell::slots; lane += width) {
      const auto excess = [&](std::size_t k) HWY_ATTR {
        return hn::SaturatedSub(hn::BitCast(Bytes(), hn::Load(Slots(), &boxes[k][lane])),
                                limits[k][corner >> k & 1U]);
      };
      const auto any = hn::BitCast(Slots(), hn::Or(hn::Or(excess(0), excess(1)), excess(2)));
      std::uint8_t bytes[8]{};
      hn::StoreMaskBits(Slots(), any == hn::Zero(Slots()), bytes);
      std::uint32_t bits = 0;
      std::memcpy(&bits, bytes, width / 8);
      found |= bits << lane;
    }
    return found & wanted;
  }
#endif
};

/// Also gives back the cells that have emptied.
HWY_NOINLINE void sift_spilled(Sieve& sieve, Column at, std::uint32_t ball, std::size_t which) {
  const Probe probe{at};
  Sieve::Passes& passes = sieve.passes;
#pragma GCC unroll 8
  for (std::size_t corner = 0; corner < 8; ++corner) {
    for (std::uint32_t* link = &at.cell(sieve.cells.data(), corner).more; *link != 0;) {
      SieveCell& cell = sieve.cells[*link];
      if (cell.bits[1] == 0) {
        sieve.spare_cells.push_back(std::exchange(*link, std::exchange(cell.more, 0)));
        continue;
      }
      if (passes.size + 64 > passes.ball.size()) passes.reserve(passes.size + 64);
      const std::uint32_t bits = passes.bits[passes.size] =
          probe.near(sieve.boxes[*link], corner, cell.bits[which]);
      passes.first_slot[passes.size] = *link * SieveCell::slots;
      passes.ball[passes.size] = ball;
      passes.size += bits != 0 ? 1 : 0;
      link = &cell.more;
    }
  }
}

template <std::size_t corners>
HWY_INLINE void sift_ball(Sieve& sieve, Column at, std::uint32_t ball, std::size_t which) {
  const Probe probe{at};
  SieveCell* const cells = sieve.cells.data();
  const CellBoxes* const boxes = sieve.boxes.data();
  std::uint32_t more = 0;
#pragma GCC unroll 8
  for (std::size_t corner = 0; corner < corners; ++corner) {
    const SieveCell& cell = at.cell(cells, corner);
    at.rows.near[corner][at.lane] = probe.near(at.boxes(boxes, corner), corner, cell.bits[which]);
    more |= cell.more;
  }
  if (HWY_UNLIKELY(more != 0)) sift_spilled(sieve, at, ball, which);
}

HWY_INLINE void fetch_cells(const Sieve& sieve, const SieveTurn& turn, std::size_t corners) {
  for (std::uint32_t k = 0, ball = turn.first_ball; k < turn.balls;
       ++k, ball += BallBatch::stride) {
    const Column at(sieve.located[0], ball);
    for (std::size_t corner = 0; corner < corners; ++corner) {
      prefetch(&at.cell(sieve.cells.data(), corner));
      for (const auto& row : at.boxes(sieve.boxes.data(), corner)) prefetch(&row);
    }
  }
}

template <std::size_t corners>
HWY_NOINLINE void sift(Sieve& sieve, const BallBatch& balls, std::span<const SieveTurn> turns) {
  const std::size_t levels = sieve.levels.size();
  for (const SieveTurn& turn : turns) {
    if (sieve.cold && &turn + 4 <= &turns.back()) fetch_cells(sieve, *(&turn + 4), corners);
    sieve.hide(turn.retired[0]);
    sieve.hide(turn.retired[1]);
    const std::size_t which = turn.sees_hidden ? 1 : 0;
    const std::uint32_t end = turn.first_ball + turn.balls * BallBatch::stride;
    for (std::uint32_t ball = turn.first_ball; ball < end; ball += BallBatch::stride) {
      for (std::size_t level = 0; level < levels; ++level) {
        if (HWY_UNLIKELY(levels > 1) && static_cast<float>(level) < balls.level[ball]) {
          sieve.pass_widely(level, balls, ball, turn.sees_hidden);
        } else {
          sift_ball<corners>(sieve, {sieve.located[level], ball}, ball, which);
        }
      }
    }
    if (turn.shown) sieve.show(turn.homes);
  }
}

/// Adds the sets of slots that are not empty to the passes, and turns all those into pairs.
HWY_NOINLINE std::size_t list_pairs(Sieve& sieve, const BallBatch& balls) {
  const Words w;
  const std::size_t corners = sieve.corners;
  Sieve::Passes& passes = sieve.passes;
  passes.reserve(passes.size + corners * balls.size * sieve.levels.size());
  const std::array lists{passes.bits.data(), passes.first_slot.data(), passes.ball.data()};
  std::size_t left = passes.size;
  for (const Buffer<Located>& level : sieve.located) {
    for (std::size_t first = 0; first < balls.size; first += lane_count) {
      const Column at(level, first);
      const auto ball = hn::Iota(w, 0) + hn::Set(w, static_cast<std::uint32_t>(first));
      for (std::size_t corner = 0; corner < corners; ++corner) {
        const auto bits = hn::Load(w, &at.rows.near[corner][at.lane]);
        left = pack<3>(bits != hn::Zero(w),
                       {bits, hn::Load(w, &at.rows.cell[corner][at.lane]), ball}, lists, left);
      }
    }
  }
  return split_passes(sieve, left);
}

}  // namespace

std::size_t sift_batch(Sieve& sieve, const BallBatch& balls, std::span<const SieveTurn> turns) {
  for (std::size_t k = 0; k < 3; ++k) {
    hn::StoreU(hn::Zero(Floats()), Floats(), &balls.centre[k][balls.size]);
    hn::StoreU(hn::Zero(Floats()), Floats(), &balls.half[k][balls.size]);
  }
  for (std::size_t level = 0; level < sieve.levels.size(); ++level) locate(sieve, level, balls);
  if (sieve.cold) {
    for (const SieveTurn& turn : turns) fetch_cells(sieve, turn, 1);
  }
  file(sieve, balls, turns);
  sieve.passes.size = 0;
  (sieve.corners == 8 ? sift<8> : sift<4>)(sieve, balls, turns);
  return list_pairs(sieve, balls);
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(sift_batch);

std::size_t sift_balls(Sieve& sieve, const BallBatch& balls, std::span<const SieveTurn> turns) {
  return HWY_DYNAMIC_DISPATCH(sift_batch)(sieve, balls, turns);
}

}  // namespace rotorgas
#endif
