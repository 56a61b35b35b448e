// A segment lasts until one of its balls may have gone a skin either way along some axis.
// For that long, each ball follows the tangent to its path there, and is widened by the most that
// it strays. All is worked out in doubles, a vector of segments at a time, and rounded to floats
// once. docs/contributing/engine.md derives the margins.

#include "engine/search/ball_maker.hpp"

#include <cstddef>
#include <cstring>
#include <utility>

#include "collision/contact/piece.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/search/ball_maker.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

#include "collision/contact/flight_lanes.inl"

using Floats = hn::Rebind<float, Doubles>;
using Words = hn::Rebind<std::uint32_t, Doubles>;

/// Covers all rounding in the filter, as a share of the lengths and speeds that go into it.
constexpr double filter_rounding = 0x1p-20;
/// No radius or error is taken for more than this, whose square is still a float.
constexpr double boundless = 1e12;
/// An axis that turns further than this in half a segment is better taken to be anywhere.
constexpr double most_turn = 1.2;

HWY_INLINE Lanes3 all(Vec3 a) { return {all(a.x), all(a.y), all(a.z)}; }
HWY_INLINE Lanes3 each_times(const Lanes3& a, const Lanes3& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
HWY_INLINE Lanes3 magnitudes(const Lanes3& a) { return {hn::Abs(a.x), hn::Abs(a.y), hn::Abs(a.z)}; }
HWY_INLINE Lanes taxicab(const Lanes3& a) { return hn::Abs(a.x) + hn::Abs(a.y) + hn::Abs(a.z); }
HWY_INLINE Lanes fraction(Lanes a) { return a - hn::Floor(a); }
HWY_INLINE hn::Vec<Floats> narrowed(Lanes a) { return hn::DemoteTo(Floats(), a); }

/// One of a body's axes over a segment.
struct Swing {
  Lanes3 middle;  ///< where it truly is half way
  Lanes3 place;   ///< where its straight flight is then
  Lanes3 velocity;
  Lanes slack;  ///< the most that those two are wrong by
  Lanes drift;
};

/// A vector of segments. `turns` says whether some ball lies off its body's centre, `tops`
/// whether a top's does, and `sizes` whether bodies have scales or axles.
template <bool turns, bool tops, bool sizes>
class Sweep {
 public:
  HWY_INLINE Sweep(const BallMaker& maker, QueryBatch& queries)
      : maker_(maker), plan_(maker.plan), queries_(queries) {}

  HWY_INLINE void load(std::size_t first) {
    first_ = first;
    const Doubles tag;
    const Segment* const* segments = &queries_.segment[first_];
    const Record motion(tag, [&](std::size_t k) { return &segments[k]->motion; });
    from_ = hn::LoadU(tag, &queries_.from[first_]);
    velocity_ = motion.vector(offsetof(Motion, velocity));
    place_ = motion.vector(offsetof(Motion, position)) +
             velocity_ * (from_ - motion.number(offsetof(Motion, birth)));
    arm_ = of_body(&BallMaker::BodyRow::arm);
    if constexpr (sizes) {
      double scales[lane_count];
      for (std::size_t k = 0; k < lane_count; ++k)
        scales[k] = maker_.rules.shape(segments[k]->motion).scale;
      scale_ = hn::LoadU(tag, scales);
      arm_ = arm_ * scale_;
      // A held body rises through the frame that falls.
      if (maker_.lifts) {
        lift_ = all(Vec3{} - maker_.rules.box().gravity) * of_body(&BallMaker::BodyRow::held);
        place_ = place_ + lift_ * (from_ * from_ * all(0.5));
        velocity_ = lift_ * from_ + velocity_;
      }
    }
    rim_ = all(0);
    if constexpr (turns) {
      const Record rotation(tag, [&](std::size_t k) { return &segments[k]->rotation; });
      along_ = path_.load(motion, rotation, all(1), from_);
      rim_ = arm_ * path_.rate;
      if (tops) bound_tops();
    }
    set_horizon();
  }

  HWY_INLINE void follow_axes() {
    if constexpr (turns) follow_axis(path_, along_);
    if constexpr (tops) follow_tops();
  }

  /// Writes `count` balls of each, from `at` on.
  HWY_INLINE void store(std::size_t count, BallBatch& balls, std::size_t at, std::int64_t bucket) {
    const Doubles tag;
    const GridFrame& grid = plan_.grid;
    const Lanes since = hn::LoadU(tag, &queries_.since[first_]);
    const Lanes per_time = all(plan_.unit_speed / plan_.unit_length);
    const auto start = narrowed((since - all(plan_.begin)) * per_time);
    const auto length = narrowed((from_ - since + (half_ + half_)) * per_time);
    const auto first_bucket = narrowed((since - all(plan_.begin)) * all(plan_.per_width) -
                                       all(static_cast<double>(bucket) + 0x1p-10));
    const Lanes3 per_period = all({1 / grid.period.x, 1 / grid.period.y, 1 / grid.period.z});
    Lanes3 extent = all(Vec3{});  // of all its balls, from its centre
    for (std::size_t ball = 0; ball < count; ++ball, at += BallBatch::stride) {
      const Lanes radius = of_ball(&BallMaker::BallRow::radius, ball);
      Swing swing = swing_of(ball);
      store_proxy(sizes && maker_.lifts ? lifted(swing) : swing, radius, ball, balls, at);
      hn::StoreInterleaved4(start, length, first_bucket, start, Floats(), balls.span[at].data());
      swing.middle.x = swing.middle.x - lean_ * swing.middle.y;
      const Lanes3 share = each_times(middle_ + swing.middle, per_period);
      hn::StoreU(narrowed(fraction(share.x)), Floats(), &balls.centre[0][at]);
      hn::StoreU(narrowed(fraction(share.y)), Floats(), &balls.centre[1][at]);
      hn::StoreU(narrowed(fraction(share.z)), Floats(), &balls.centre[2][at]);
      const Lanes3 half = half_box(swing, radius);
      const Lanes per_length = all(1 / plan_.unit_length);
      hn::StoreU(narrowed(half.x * per_length), Floats(), &balls.half[0][at]);
      hn::StoreU(narrowed(half.y * per_length), Floats(), &balls.half[1][at]);
      hn::StoreU(narrowed(half.z * per_length), Floats(), &balls.half[2][at]);
      hn::StoreU(narrowed(level_of(radius)), Floats(), &balls.level[at]);
      const Lanes3 size = magnitudes(swing.middle) + half;
      extent = {hn::Max(extent.x, size.x), hn::Max(extent.y, size.y), hn::Max(extent.z, size.z)};
    }
    if (plan_.partition.size() == 1) return;
    const Lanes3 centre = each_times(middle_, per_period);
    const Lanes3 half = each_times(extent, per_period);
    const auto put = [&](std::size_t k, Lanes share, Lanes size) HWY_ATTR {
      hn::StoreU(fraction(share), tag, &queries_.centre[k][first_]);
      hn::StoreU(size + all(filter_rounding), tag, &queries_.half[k][first_]);
    };
    put(0, centre.x, half.x);
    put(1, centre.y, half.y);
    put(2, centre.z, half.z);
  }

 private:
  template <class Value>
  HWY_INLINE Lanes by_species(const Value& value) const {
    if (maker_.body_rows.size() == 1) return all(value(0));
    double values[lane_count];
    for (std::size_t k = 0; k < lane_count; ++k) {
      values[k] = value(queries_.segment[first_ + k]->motion.species);
    }
    return hn::LoadU(Doubles(), values);
  }
  HWY_INLINE Lanes of_body(double BallMaker::BodyRow::*field) const {
    return by_species([&](std::size_t species) { return maker_.body_rows[species].*field; });
  }
  HWY_INLINE Lanes of_ball(double BallMaker::BallRow::*field, std::size_t ball) const {
    const Lanes length = by_species([&](std::size_t species) {
      return maker_.ball_rows[species * plan_.most_balls + ball].*field;
    });
    return sizes ? length * scale_ : length;
  }
  /// Of the sieve: the first whose balls are as large.
  HWY_INLINE Lanes level_of(Lanes radius) const {
    Lanes level = all(0);
    for (std::size_t k = 1; k < plan_.level_radii.size(); ++k) {
      level = level + hn::IfThenElseZero(radius > all(plan_.level_radii[k - 1]), all(1));
    }
    return level;
  }

  /// A top's spin changes in flight, but its energy bounds the speeds of its balls.
  void bound_tops() {
    double rims[lane_count];
    hn::StoreU(rim_, Doubles(), rims);
    for (std::size_t k = 0; k < lane_count; ++k) {
      const Segment& segment = *queries_.segment[first_ + k];
      const BodyShape& shape = maker_.rules.shape(segment.motion);
      if (!shape.top) continue;
      const Vec3 momentum = segment.rotation.momentum;
      rims[k] =
          maker_.body_rows[segment.motion.species].mobility *
          (shape.held
               ? shape.scale
               : std::sqrt(shape.inverse_mass /
                           maker_.rules.species_shape(segment.motion.species).inverse_mass)) *
          std::sqrt(rotorgas::dot(momentum, rotorgas::each_times(shape.inverse_moments, momentum)));
    }
    rim_ = hn::LoadU(Doubles(), rims);
  }

  HWY_INLINE void set_horizon() {
    const GridFrame& grid = plan_.grid;
    const Lanes3 fall = all(grid.fall);
    Lanes3 place =
        place_ + (fall * (from_ * all(0.5)) - all(grid.drift)) * from_ + all(grid.origin);
    Lanes3 velocity = velocity_ + fall * from_ - all(grid.drift);
    Lanes3 pull = fall;
    const Lanes rate = all(grid.lean_rate);
    const Lanes lean = all(grid.lean) + rate * from_;
    velocity.x = velocity.x - (lean * velocity.y + rate * place.y);
    place.x = place.x - lean * place.y;
    pull.x = pull.x - (rate + rate) * velocity.y;
    if (grid.strain > 0) {
      const Lanes3 strain_rate = all(grid.strain_rate);
      const Lanes3 size = all(Vec3{1, 1, 1}) + strain_rate * from_;
      place = {place.x / size.x, place.y / size.y, place.z / size.z};
      velocity = velocity - each_times(strain_rate, place);
    }
    rim_ = rim_ * all(grid.stretch) + hn::Abs(rate) * arm_;

    const Lanes skin = all(plan_.skin);
    const Lanes3 speeds = magnitudes(velocity);
    Lanes gained = all(plan_.skin / plan_.longest * 0x1p-20);
    if (grid.lean_rate != 0 || grid.fall != Vec3{}) {
      const Lanes gain = hn::Sqrt(dot(pull, pull)) * all(1.5);
      gained = gained + hn::Min(gain * all(plan_.longest / 2), hn::Sqrt(gain * skin));
    }
    const Lanes fastest = hn::Max(hn::Max(speeds.x, speeds.y), speeds.z);
    gained = gained + fastest * all(5 * grid.strain);
    const Lanes pace = fastest + gained;
    const Lanes across = arm_ * all(2 * grid.stretch);
    half_ = skin / (pace + rim_);
    if (turns) half_ = hn::Max(half_, (skin - across) / pace);
    half_ = hn::Min(half_, all(plan_.longest / 2));
    heading_ = velocity * half_;
    bow_ = gained * half_ + all(grid.swell);
    swing_ = hn::Min(rim_ * half_, across);
    if (sizes && maker_.lifts) pull = pull + lift_;
    middle_ = place + (velocity + pull * (half_ * all(0.5))) * half_;
    lean_ = lean + rate * half_;

    const hn::RebindToSigned<Doubles> bits;
    const Lanes next = hn::BitCast(Doubles(), hn::BitCast(bits, hn::Abs(from_)) + hn::Set(bits, 1));
    hn::StoreU(hn::Max(from_ + (half_ + half_), next), Doubles(), &queries_.due[first_]);
  }

  HWY_INLINE void follow_axis(Path& path, const Lanes3& along) {
    path.turn(half_);
    const Lanes angle = path.rate * half_;
    const auto lost = angle > all(most_turn);
    const Lanes bend = angle * angle * all(0.25);
    const Lanes3 circling = path.place();
    axes_[2] = {along + circling, along + circling * hn::IfThenZeroElse(lost, all(1) - bend),
                path.velocity() * hn::IfThenZeroElse(lost, all(1)),
                hn::IfThenElse(lost, all(1), bend + bend * angle * all(2.0 / 3)),
                path.rate * hn::IfThenElse(lost, all(1), angle)};
  }

  void follow_tops() {
    constexpr std::size_t fields = sizeof(Swing) / sizeof(Lanes);
    double halves[lane_count];
    hn::StoreU(half_, Doubles(), halves);
    const Lanes3 zero = all(Vec3{});
    axes_[0] = axes_[1] = {zero, zero, zero, zero.x, zero.x};
    double values[3][fields][lane_count];
    static_assert(sizeof values == sizeof axes_);
    hwy::CopyBytes<sizeof values>(axes_, values);
    for (std::size_t k = 0; k < lane_count && first_ + k < queries_.size; ++k) {
      const Segment& segment = *queries_.segment[first_ + k];
      const BodyShape& shape = maker_.rules.shape(segment.motion);
      if (!shape.top) continue;
      const double half = halves[k];
      const TopFlight& flight = top_flight(shape, segment.rotation, segment.extras.roll_axis);
      const auto [axes, momentum] = flight.at(segment.from - segment.motion.birth + half);
      const Vec3 spin = rotorgas::each_times(shape.inverse_moments, momentum);
      const auto follow = [&](std::size_t which, Vec3 axis, Vec3 velocity) {
        const double pull = flight.pulls().of_axes[which];
        const double sag = 0.5 * pull * half * half;
        const bool lost = !(sag < 1);
        for (std::size_t j = 0; j < 3; ++j) {
          values[which][j][k] = axis[j];
          values[which][3 + j][k] = lost ? 0 : axis[j];
          values[which][6 + j][k] = lost ? 0 : velocity[j];
        }
        values[which][9][k] = lost ? 1 : sag;
        values[which][10][k] = pull * half + (lost ? norm(velocity) : 0);
      };
      follow(0, axes.x, axes.y * spin.z - axes.z * spin.y);
      follow(1, axes.y, axes.z * spin.x - axes.x * spin.z);
      follow(2, axes.z, axes.x * spin.y - axes.y * spin.x);
    }
    hwy::CopyBytes<sizeof values>(values, axes_);
  }

  /// A ball's centre against its body's.
  HWY_INLINE Swing swing_of(std::size_t ball) const {
    const Lanes3 zero = all(Vec3{});
    Swing sum{zero, zero, zero, zero.x, zero.x};
    const auto add = [&](const Swing& axis, double BallMaker::BallRow::*field) HWY_ATTR {
      const Lanes arm = of_ball(field, ball);
      sum = {sum.middle + axis.middle * arm, sum.place + axis.place * arm,
             sum.velocity + axis.velocity * arm, sum.slack + axis.slack * hn::Abs(arm),
             sum.drift + axis.drift * hn::Abs(arm)};
    };
    if constexpr (turns) add(axes_[2], &BallMaker::BallRow::z);
    if constexpr (tops) {
      add(axes_[0], &BallMaker::BallRow::x);
      add(axes_[1], &BallMaker::BallRow::y);
    }
    return sum;
  }

  /// The same with the rise of a held body, which only its proxy has.
  HWY_INLINE Swing lifted(const Swing& swing) const {
    const Lanes gain = hn::Sqrt(dot(lift_, lift_)) * half_;
    const Lanes half = half_ * all(0.5);
    return {swing.middle, swing.place + lift_ * (half_ * half), swing.velocity + lift_ * half_,
            swing.slack + gain * half, swing.drift + gain};
  }

  /// Half the sides of the box that a ball sweeps about its middle.
  HWY_INLINE Lanes3 half_box(const Swing& swing, Lanes radius) const {
    const auto along = [&](Lanes heading, Lanes turning, bool leans) HWY_ATTR {
      Lanes travel = hn::Abs(heading);
      if constexpr (turns) {
        const Lanes tight = hn::Abs(heading + turning * half_) + (swing.slack + swing.slack);
        travel = leans ? travel + swing_ : hn::Min(travel + swing_, tight);
      }
      return travel + bow_ + (leans ? radius * all(plan_.grid.widening(0)) : radius);
    };
    return {along(heading_.x, swing.velocity.x, plan_.filter.sheared),
            along(heading_.y, swing.velocity.y, false), along(heading_.z, swing.velocity.z, false)};
  }

  HWY_INLINE void store_proxy(const Swing& swing, Lanes radius, std::size_t ball, BallBatch& balls,
                              std::size_t at) const {
    const GridFrame& grid = plan_.grid;
    const FlightFilter& filter = plan_.filter;
    const Lanes per_length = all(1 / plan_.unit_length);
    const Lanes per_speed = all(1 / plan_.unit_speed);
    const Lanes lapse = from_ - all(plan_.begin) + half_;
    const Lanes3 velocity = velocity_ + swing.velocity;
    const Lanes3 place = place_ + velocity_ * half_ + swing.place - velocity * lapse;

    Lanes speeds = taxicab(velocity);
    Lanes lengths = taxicab(place) + radius;
    if (filter.sheared) {
      const Lanes boxes =
          (hn::Abs(place.y) + speeds * (lapse + half_)) * all(1 / grid.period.y) + all(1);
      speeds = speeds + boxes * all(std::abs(filter.slide_speed) * plan_.unit_speed);
      lengths = lengths + boxes * all(std::abs(filter.slide) * plan_.unit_length);
    }
    if (filter.strained) {
      speeds = speeds + (lengths + speeds * (lapse + half_)) * all(norm(grid.strain_rate));
    }
    const Lanes slack = swing.slack + (lengths + speeds * (lapse + half_)) * all(filter_rounding);
    const Lanes reach = hn::Min((radius + slack) * per_length, all(boundless));
    const Lanes drift = hn::Max((swing.drift + speeds * all(filter_rounding)) * per_speed,
                                slack * all(1 / (plan_.unit_length * filter.slack_time))) +
                        of_body(&BallMaker::BodyRow::drift);

    const Words w;
    const auto top =
        hn::AndNot(hn::Set(w, 0xfff), hn::BitCast(w, narrowed(reach)) + hn::Set(w, 0x1000));
    const auto low = hn::ShiftRight<19>(hn::BitCast(w, narrowed(hn::Min(drift, all(boundless))))) +
                     hn::Set(w, 1);
    const auto handle =
        hn::Or(hn::LoadU(w, &queries_.handle[first_]),
               hn::Set(w, static_cast<std::uint32_t>(ball) << plan_.handles.ball_shift));
    hn::StoreInterleaved4(narrowed(place.x * per_length), narrowed(place.y * per_length),
                          narrowed(place.z * per_length), hn::BitCast(Floats(), hn::Or(top, low)),
                          Floats(), balls.place[at].data());
    hn::StoreInterleaved4(narrowed(velocity.x * per_speed), narrowed(velocity.y * per_speed),
                          narrowed(velocity.z * per_speed), hn::BitCast(Floats(), handle), Floats(),
                          balls.motion[at].data());
  }

  const BallMaker& maker_;
  const Plan& plan_;
  QueryBatch& queries_;
  std::size_t first_;
  Lanes from_, half_;
  Lanes3 place_, velocity_;  ///< of the centre at `from_`, in the epoch's frame
  Lanes3 lift_;              ///< its acceleration in that frame
  Lanes3 middle_;            ///< of the centre half way, on the grid
  Lanes lean_;               ///< of the grid then
  Path path_;                ///< of the axis
  Lanes3 along_;             ///< its part that stands still
  Lanes scale_, arm_;
  Lanes rim_;  ///< the greatest speed that turning gives a ball on the grid
  // In half of the segment, on the grid:
  Lanes3 heading_;  ///< how far the centre goes at its first velocity
  Lanes bow_;       ///< the most that its acceleration and a strain add
  Lanes swing_;     ///< and turning, for a ball
  Swing axes_[3];
};

template <bool turns, bool tops, bool sizes>
HWY_NOINLINE void sweep_all(const BallMaker& maker, QueryBatch& queries, BallBatch& balls,
                            std::int64_t bucket) {
  constexpr std::size_t stride = BallBatch::stride;
  for (std::size_t k = queries.size; k % stride != 0; ++k) {
    queries.segment[k] = queries.segment[k - 1];
    queries.from[k] = queries.since[k] = queries.from[k - 1];
    queries.handle[k] = 0;
  }
  std::size_t total = 0;
  std::array<std::size_t, QueryBatch::capacity / stride> counts;
  for (std::size_t block = 0; block < queries.size; block += stride) {
    std::size_t count = maker.plan.most_balls;
    if (maker.body_rows.size() > 1) {
      count = 0;
      for (std::size_t k = block; k < block + stride; ++k) {
        count = std::max<std::size_t>(count, maker.counts[queries.segment[k]->motion.species]);
      }
    }
    for (std::size_t k = 0; k < stride; ++k) {
      queries.first_ball[block + k] = static_cast<std::uint32_t>(total + k);
    }
    total += (counts[block / stride] = count) * stride;
  }
  balls.resize(total);
  // The stages take turns, since together they are one long chain of instructions.
  using Lanewise = Sweep<turns, tops, sizes>;
  Lanewise sweeps[]{Lanewise(maker, queries), Lanewise(maker, queries), Lanewise(maker, queries),
                    Lanewise(maker, queries)};
  const std::size_t padded = (queries.size + stride - 1) / stride * stride;
  for (std::size_t first = 0; first < padded; first += std::size(sweeps) * lane_count) {
    const std::size_t count = std::min(std::size(sweeps), (padded - first) / lane_count);
    for (std::size_t k = 0; k < count; ++k) sweeps[k].load(first + k * lane_count);
    for (std::size_t k = 0; k < count; ++k) sweeps[k].follow_axes();
    for (std::size_t k = 0, at = first; k < count; ++k, at += lane_count) {
      sweeps[k].store(counts[at / stride], balls, queries.first_ball[at], bucket);
    }
  }
}

template <bool sizes>
auto sweep_for(bool turns, bool tops) {
  return tops    ? sweep_all<true, true, sizes>
         : turns ? sweep_all<true, false, sizes>
                 : sweep_all<false, false, sizes>;
}

}  // namespace

void make_balls(const BallMaker& maker, QueryBatch& queries, BallBatch& balls,
                std::int64_t bucket) {
  // A batch pays only for the shapes that it has.
  bool turns = false;
  bool tops = false;
  for (std::size_t k = 0; k < (maker.body_rows.size() > 1 ? queries.size : 1); ++k) {
    const BallMaker::BodyRow& row = maker.body_rows[queries.segment[k]->motion.species];
    turns |= row.arm > 0;
    tops |= row.arm > 0 && row.top;
    queries.handle[k] |= row.mark;
  }
  const auto sweep = maker.rules.has_sizes || maker.lifts ? sweep_for<true>(turns, tops)
                                                          : sweep_for<false>(turns, tops);
  sweep(maker, queries, balls, bucket);
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(make_balls);

BallMaker::BallMaker(const EventRules& event_rules, const Plan& agreed)
    : rules(event_rules), plan(agreed), lifts(rules.has_axles && rules.box().has_gravity()) {
  for (std::uint32_t species = 0; species < plan.covers.size(); ++species) {
    const Cover& cover = plan.covers[species];
    const BodyShape& shape = rules.species_shape(species);
    BodyRow& row = body_rows.emplace_back(BodyRow{cover.arm, 0, cover.is_exact ? 0 : never,
                                                  shape.held ? 1.0 : 0.0,
                                                  cover.is_exact ? 0 : plan.whole_mark, shape.top});
    for (std::size_t k = 0; k < plan.most_balls; ++k) {
      const auto& [place, radius] = cover.balls[std::min(k, cover.balls.size() - 1)];
      ball_rows.push_back({place.x, place.y, place.z, radius});
      const Vec3 squares = each_times(place, place);
      const Vec3 levers{squares.y + squares.z, squares.x + squares.z, squares.x + squares.y};
      row.mobility = std::max(row.mobility, std::sqrt(dot(levers, shape.inverse_moments)));
    }
    counts.push_back(static_cast<std::uint32_t>(cover.balls.size()));
    turns |= cover.arm > 0;
  }
}

void BallMaker::make(QueryBatch& queries, BallBatch& balls, std::int64_t bucket) const {
  HWY_DYNAMIC_DISPATCH(make_balls)(*this, queries, balls, bucket);
}

}  // namespace rotorgas
#endif
