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
using Chords = ChordFilter::Chords;
using Lanes = hn::Vec<Floats>;
using Mask = hn::Mask<Floats>;

constexpr auto rounding_share = static_cast<float>(SceneryGrid::rounding);

HWY_INLINE Lanes all(float value) { return hn::Set(Floats(), value); }
HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(Floats(), mask); }
HWY_INLINE Lanes squared(const Lanes (&v)[3]) {
  return hn::MulAdd(v[0], v[0], hn::MulAdd(v[1], v[1], v[2] * v[2]));
}

/// Cuts the paths of a vector of proxies into chords.
class Cutter {
 public:
  HWY_INLINE explicit Cutter(ChordFilter& filter) : filter_(filter), grid_(filter.grid) {}

  HWY_INLINE void cut(const BallBatch& balls, std::size_t first) {
    owner_ = hn::LoadU(Words(), &filter_.owners[first]);
    Mask active = hn::RebindMask(Floats(), owner_ != hn::Set(Words(), none));
    if (!any(active)) return;
    load(balls, first, active);
    active = hn::And(active, clip());
    if (!any(active)) return;
    const Lanes count = set_length();
    for (Lanes number = all(0); any(active); active = hn::And(active, number < count)) {
      place(hn::MulAdd(number, length_, from_), active);
      number = number + all(1);
    }
  }

  std::size_t listed = 0;

 private:
  HWY_INLINE Lanes place_at(std::size_t k, Lanes time) const {
    return hn::MulAdd(hn::MulAdd(all(filter_.gravity[k] / 2), time, velocity_[k]), time, place_[k]);
  }

  HWY_INLINE void load(const BallBatch& balls, std::size_t first, Mask active) {
    const Floats f;
    Lanes unused;
    Lanes spare;
    hn::LoadInterleaved4(f, balls.place[first].data(), place_[0], place_[1], place_[2], radius_);
    hn::LoadInterleaved4(f, balls.motion[first].data(), velocity_[0], velocity_[1], velocity_[2],
                         unused);
    hn::LoadInterleaved4(f, balls.span[first].data(), from_, length_, unused, spare);
    for (Lanes* value : {&radius_, &from_, &length_}) *value = hn::IfThenElseZero(active, *value);
    drift_ = hn::BitCast(f, hn::ShiftRight<1>(hn::ShiftLeft<20>(hn::BitCast(Words(), radius_))));
    const Lanes until = from_ + length_;
    Lanes lengths = all(filter_.extent) + radius_;
    Lanes speeds = all(filter_.weight) * until;
    for (std::size_t k = 0; k < 3; ++k) {
      place_[k] = hn::IfThenElseZero(active, place_[k]);
      velocity_[k] = hn::IfThenElseZero(active, velocity_[k]);
      lengths = lengths + hn::Abs(place_[k]);
      speeds = speeds + hn::Abs(velocity_[k]) + all(std::abs(filter_.velocity[k]));
      place_[k] = place_[k] + all(filter_.origin[k]);
      velocity_[k] = velocity_[k] + all(filter_.velocity[k]);
    }
    rounding_ = hn::MulAdd(speeds, until, lengths) * all(rounding_share / 2);
    radius_ = radius_ + rounding_;
    early_ = until * all(rounding_share);
  }

  HWY_INLINE Lanes bulge() const { return length_ * length_ * all(filter_.weight / 8); }

  /// Narrows the stretch of time to where a path is near the grid. Returns whether it ever is.
  HWY_INLINE Mask clip() {
    Lanes first = all(0);
    Lanes last = all(1);
    const Lanes beyond = hn::Max(radius_ + bulge() - all(filter_.margin), all(0)) + rounding_;
    for (std::size_t k = 0; k < filter_.dimensions; ++k) {
      if (grid_.repeats[k]) continue;
      const Lanes start = place_at(k, from_);
      const Lanes travel = place_at(k, from_ + length_) - start;
      const Lanes low = hn::Neg(beyond + start);
      const Lanes high =
          all(filter_.width[k] * static_cast<float>(grid_.cells[k])) + beyond - start;
      const Mask misses = hn::Or(hn::Max(travel, all(0)) < low, hn::Min(travel, all(0)) > high);
      const Mask is_long = hn::Abs(travel) > all(filter_.margin);
      const Lanes per_travel = all(1) / hn::IfThenElse(is_long, travel, all(1));
      first =
          hn::Max(first, hn::IfThenElseZero(is_long, hn::Min(low * per_travel, high * per_travel)));
      last = hn::Min(last,
                     hn::IfThenElse(is_long, hn::Max(low * per_travel, high * per_travel), last));
      last = hn::IfThenElse(misses, all(-1), last);
    }
    from_ = hn::MulAdd(first, length_, from_);
    length_ = length_ * hn::Max(last - first, all(0));
    return first <= last;
  }

  /// Sets what all chords of a path share, and returns their count.
  HWY_INLINE Lanes set_length() {
    const Lanes middle = hn::MulAdd(length_, all(0.5F), from_);
    Lanes velocity[3];
    for (std::size_t k = 0; k < 3; ++k)
      velocity[k] = hn::MulAdd(all(filter_.gravity[k]), middle, velocity_[k]);
    const Lanes speed = hn::MulAdd(length_, all(filter_.weight / 2), hn::Sqrt(squared(velocity)));
    const Lanes room =
        hn::Max(all(filter_.margin) - radius_, hn::Max(radius_, all(filter_.margin)) * all(0.125F));
    const Lanes count = hn::Floor(speed * length_ / (room + room)) + all(1);
    length_ = length_ / count;
    const Lanes travel = speed * length_;
    radius_ = radius_ + bulge();
    excess_ = hn::Max(hn::MulAdd(travel, all(0.5F), radius_) - all(filter_.margin), all(0));
    const Lanes veering =
        drift_ + hn::MulAdd(length_, all(filter_.weight / 2), speed * all(4 * rounding_share));
    veer_ = hn::Min(hn::MulAdd(veering, length_, rounding_), all(1e12F));
    stray_ = hn::Min(
        (hn::MulAdd(drift_, all(filter_.slack_time), bulge()) + rounding_) * (travel + rounding_),
        all(1e24F));
    return count;
  }

  /// Adds the chord that begins at `from`, for each cell that it must look into.
  HWY_INLINE void place(Lanes from, Mask active) {
    Lanes first[3];
    Lanes last[3];
    for (std::size_t k = 0; k < 3; ++k) {
      start_[k] = place_at(k, from);
      travel_[k] = place_at(k, from + length_) - start_[k];
      const Lanes middle = hn::MulAdd(travel_[k], all(0.5F), start_[k]);
      first[k] = hn::Floor((middle - excess_) * all(filter_.per_width[k]));
      last[k] = hn::Floor((middle + excess_) * all(filter_.per_width[k]));
      if (grid_.repeats[k]) continue;
      first[k] = hn::Max(first[k], all(0));
      last[k] = hn::Min(last[k], all(static_cast<float>(grid_.cells[k] - 1)));
    }
    Lanes cell[3];
    const auto along = [&](std::size_t k, Mask outer, auto&& inner) HWY_ATTR {
      for (cell[k] = first[k];; cell[k] = cell[k] + all(1)) {
        const Mask within = hn::And(outer, cell[k] <= last[k]);
        if (!any(within)) return;
        inner(within);
      }
    };
    along(2, active, [&](Mask layer) HWY_ATTR {
      along(1, layer, [&](Mask row) HWY_ATTR {
        along(0, row, [&](Mask within) HWY_ATTR { add(cell, from, within); });
      });
    });
  }

  HWY_INLINE void add(const Lanes (&cell)[3], Lanes from, Mask active) {
    const Floats f;
    const Integers i;
    const Words w;
    filter_.chords.ensure_size(used_ / Chords::size + 1,
                               used_ / Chords::size + (used_ % Chords::size > 0 ? 1 : 0));
    filter_.listed.ensure_size(listed + 2 * lane_count, listed);
    Chords& out = filter_.chords[used_ / Chords::size];
    const std::size_t at = used_ % Chords::size;
    auto number = hn::Zero(i);
    for (std::size_t k = 3; k-- > 0;) {
      const auto cells = static_cast<float>(grid_.cells[k]);
      const Lanes image = hn::Floor((cell[k] + all(0.5F)) * all(1 / cells));
      const Lanes local =
          hn::Min(hn::Max(hn::NegMulAdd(image, all(cells), cell[k]), all(0)), all(cells - 1));
      number =
          number * hn::Set(i, static_cast<std::int32_t>(grid_.cells[k])) + hn::ConvertTo(i, local);
      hn::Store(hn::ConvertTo(i, image), i, &out.image[k][at]);
      hn::Store(hn::NegMulAdd(cell[k] + all(0.5F), all(filter_.width[k]), start_[k]), f,
                &out.start[k][at]);
      hn::Store(travel_[k], f, &out.travel[k][at]);
    }
    number = hn::IfThenElseZero(hn::RebindMask(i, active), number);
    const auto first_page = hn::GatherIndex(w, grid_.first_pages.data(), number);
    const auto last_page = hn::GatherIndex(w, grid_.first_pages.data() + 1, number);
    const auto kept = hn::And(hn::RebindMask(w, active), first_page != last_page);
    if (hn::AllFalse(w, kept)) return;
    const Lanes square = squared(travel_);
    hn::Store(hn::IfThenElseZero(square > all(1e-20F), all(1) / square), f, &out.per_squared[at]);
    hn::Store(radius_, f, &out.radius[at]);
    hn::Store(veer_, f, &out.veer[at]);
    hn::Store(stray_, f, &out.stray[at]);
    hn::Store(from - early_, f, &out.from[at]);
    hn::Store(length_, f, &out.length[at]);
    hn::Store(first_page, w, &out.first_page[at]);
    hn::Store(last_page, w, &out.last_page[at]);
    hn::Store(owner_, w, &out.owner[at]);
    listed = pack<1>(kept, {hn::Iota(w, 0) + hn::Set(w, used_)}, {filter_.listed.data()}, listed);
    used_ += lane_count;
  }

  ChordFilter& filter_;
  const SceneryGrid& grid_;
  std::uint32_t used_ = 0;  ///< of the chords
  hn::Vec<Words> owner_;
  Lanes place_[3], velocity_[3];  ///< in the world at time 0, from the grid's corner
  Lanes radius_, drift_;          ///< as the proxy has them, and then with all that adds to them
  Lanes rounding_, early_;        ///< of its places, and of its times
  Lanes from_, length_;
  Lanes excess_;  ///< by which a chord reaches beyond the margin
  Lanes veer_, stray_;
  Lanes start_[3], travel_[3];
};

/// Compares one chord with the balls of its cell, and returns the new count of hits.
HWY_INLINE std::size_t scan(ChordFilter& filter, std::uint32_t number, std::size_t size) {
  const Floats f;
  const Words w;
  const Chords& chord = filter.chords[number / Chords::size];
  const std::size_t at = number % Chords::size;
  const std::uint32_t end = chord.last_page[at] * Page::slots;
  std::uint32_t slot = chord.first_page[at] * Page::slots;
  if (const std::size_t room = size + (end - slot) + lane_count;
      HWY_UNLIKELY(room > filter.hit_chords.size())) {
    for (auto* list : {&filter.hit_chords, &filter.hit_slots, &filter.hit_times})
      list->ensure_size(room, size);
  }
  const std::array lists{filter.hit_chords.data(), filter.hit_slots.data(),
                         filter.hit_times.data()};
  const Lanes travel[]{all(chord.travel[0][at]), all(chord.travel[1][at]),
                       all(chord.travel[2][at])};
  const Lanes per_squared = all(chord.per_squared[at]);
  for (; slot < end; slot += lane_count) {
    const Page& page = filter.grid.pages[slot / Page::slots];
    Lanes offset[3];
    for (std::size_t k = 0; k < 3; ++k)
      offset[k] = hn::Load(f, &page.place[k][slot % Page::slots]) - all(chord.start[k][at]);
    const auto missing = [&](Lanes share) HWY_ATTR {
      return squared({hn::NegMulAdd(share, travel[0], offset[0]),
                      hn::NegMulAdd(share, travel[1], offset[1]),
                      hn::NegMulAdd(share, travel[2], offset[2])});
    };
    const Lanes radius = hn::Load(f, &page.radius[slot % Page::slots]);
    const Lanes reach = hn::Abs(radius) + all(chord.radius[at]);
    const Lanes along =
        hn::MulAdd(offset[0], travel[0], hn::MulAdd(offset[1], travel[1], offset[2] * travel[2]));
    const Lanes nearest = along * per_squared;
    const Mask meets = missing(hn::Min(hn::Max(nearest, all(0)), all(1))) <= reach * reach;
    const Mask closes =
        hn::Or(radius < all(0),
               hn::Neg(along) <= hn::MulAdd(reach, all(chord.veer[at]), all(chord.stray[at])));
    const Lanes depth = hn::Max(reach * reach - missing(nearest), all(0));
    const Lanes entry = hn::Min(hn::Max(nearest - hn::Sqrt(depth * per_squared), all(0)), all(1));
    const Lanes time = hn::MulAdd(entry, all(chord.length[at]), all(chord.from[at]));
    size = pack<3>(hn::RebindMask(w, hn::And(meets, closes)),
                   {hn::Set(w, number), hn::Iota(w, 0) + hn::Set(w, slot), hn::BitCast(w, time)},
                   lists, size);
  }
  return size;
}

}  // namespace

[[gnu::flatten]] void filter_chords(ChordFilter& filter, const BallBatch& balls) {
  Cutter cutter(filter);
  for (std::size_t first = 0; first < balls.size; first += lane_count) cutter.cut(balls, first);
  constexpr std::size_t ahead = 6;
  std::size_t size = 0;
  for (std::size_t k = 0; k < cutter.listed; ++k) {
    const std::uint32_t soon = filter.listed[std::min(k + ahead, cutter.listed - 1)];
    const Page& page =
        filter.grid.pages[filter.chords[soon / Chords::size].first_page[soon % Chords::size]];
    for (const auto& row : page.place) prefetch(&row);
    prefetch(&page.radius);
    size = scan(filter, filter.listed[k], size);
  }
  filter.hit_count = size;
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(filter_chords);

ChordFilter::ChordFilter(const EventRules& rules, const Plan& plan, const SceneryGrid& scenery)
    : grid(scenery),
      weight(static_cast<float>(rules.gravity() * plan.unit_length /
                                (plan.unit_speed * plan.unit_speed))),
      margin(static_cast<float>(grid.margin / plan.unit_length)),
      slack_time(plan.filter.slack_time),
      extent(static_cast<float>((norm(grid.low) + norm(grid.width) + grid.margin +
                                 norm(rules.frame().fallen(plan.begin))) /
                                plan.unit_length)),
      dimensions(rules.box().dimensions) {
  for (std::size_t k = 0; k < dimensions; ++k) {
    origin[k] =
        static_cast<float>((rules.frame().fallen(plan.begin)[k] - grid.low[k]) / plan.unit_length);
    velocity[k] = static_cast<float>(rules.frame().falling(plan.begin)[k] / plan.unit_speed);
    gravity[k] = static_cast<float>(rules.box().gravity[k] * plan.unit_length /
                                    (plan.unit_speed * plan.unit_speed));
    width[k] = static_cast<float>(grid.width[k] / plan.unit_length);
    per_width[k] = static_cast<float>(grid.per_width[k] * plan.unit_length);
  }
}

void ChordFilter::filter(const BallBatch& balls) {
  HWY_DYNAMIC_DISPATCH(filter_chords)(*this, balls);
}

}  // namespace rotorgas
#endif
