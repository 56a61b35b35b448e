#include "engine/search/site_filter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace rotorgas {
namespace {

/// Covers all rounding to floats, as a share of the lengths that go into a test.
constexpr float site_rounding = 0x1p-18F;
/// Sweeps that are blurred by more radii than this let too much through.
constexpr float most_blur = 1.2F;
constexpr std::size_t most_sweeps = 8192;

Floats magnitudes(Floats a) { return std::bit_cast<Floats>(std::bit_cast<Words>(a) & 0x7fffffffU); }

/// A bit for each lane that is true.
unsigned lane_bits(SignedWords truth) {
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(truth & SignedWords{1, 2, 4, 8});
  const std::uint64_t both = halves[0] | halves[1];
  return static_cast<unsigned>(both | both >> 32U);
}

/// The bits of a mask from meet_quartets() that stand for no spare lane.
std::uint32_t real_pairs(const SiteGroup& own, const SiteGroup& other) {
  return ((1U << other.count) - 1) * 0x1111U & ((1U << 4 * own.count) - 1);
}

}  // namespace

SiteFilter::SiteFilter(const EventRules& rules, std::size_t bodies)
    : inverse_unit_(1 / rules.diameter()) {
  if (!rules.has_compound) return;
  sweeps_.resize(std::min(std::bit_ceil(bodies), most_sweeps));
  outlines_.resize(sweeps_.size());
  slot_mask_ = sweeps_.size() - 1;
  for (std::uint32_t s = 0; s < rules.physics().species.size(); ++s) {
    const Species& species = rules.physics().species[s];
    trees_.push_back(species.count > 0 ? site_tree(species, rules.diameter())
                                       : std::vector<SiteGroup>());
    inverse_radii_.push_back(static_cast<float>(rules.diameter() / species.smallest_radius()));
  }
}

inline SiteFilter::Flying SiteFilter::Sweep::fly(const SiteGroup& group) const {
  const auto& [x, y, z] = group.place;
  Flying flying;
#pragma GCC unroll 3
  for (std::size_t k = 0; k < 3; ++k) {
    flying.place[k] = x * axes[0][k] + y * axes[1][k] + z * axes[2][k];
    flying.travel[k] = x * turns[0][k] + y * turns[1][k] + z * turns[2][k];
  }
  flying.radius = group.radius * (1 + site_rounding) +
                  (magnitudes(x) * sags[0] + magnitudes(y) * sags[1] + magnitudes(z) * sags[2]);
  return flying;
}

void SiteFilter::make_sweep(Sweep& sweep, const WholeFlight& body, double middle, double length,
                            double from, double until) const {
  const double half = (until - from) / 2;
  const double age = from + half - body.motion.birth;
  const double lead = middle - (from + half);
  const auto follow = [&](std::size_t k, Vec3 axis, Vec3 velocity, double pull) {
    const double sag = 0.5 * pull * half * half;
    // An axis that turns too far is anywhere on the unit sphere.
    const bool lost = !(sag < 1);
    sweep.axes[k] = lost ? Floats{} : narrowed(axis + velocity * lead);
    sweep.turns[k] = lost ? Floats{} : narrowed(velocity * length);
    sweep.sags[k] = (lost ? 1 : static_cast<float>(sag)) +
                    site_rounding * (2 + 2 * sum_of_three(magnitudes(sweep.turns[k])));
  };
  sweep.axes = sweep.turns = {};
  sweep.sags = Floats{};
  if (body.shape.top) {
    const TopFlight& flight = body.top();
    const auto [axes, momentum] = flight.at(age);
    const Vec3 spin = each_times(body.shape.inverse_moments, momentum);
    follow(0, axes.x, axes.y * spin.z - axes.z * spin.y, flight.pulls().of_axes.x);
    follow(1, axes.y, axes.z * spin.x - axes.x * spin.z, flight.pulls().of_axes.y);
    follow(2, axes.z, axes.x * spin.y - axes.y * spin.x, flight.pulls().of_axes.z);
  } else if (body.shape.turns) {
    const Rotation& rotation = body.rotation;
    const Vec3 axis = rotation.axis_at(age);
    follow(2, axis, cross(rotation.momentum, axis) * body.shape.inverse_inertia,
           rotation.angular_rate() * rotation.angular_rate());
  }
  sweep.tree = trees_[body.motion.species].data();
  sweep.root = sweep.fly(sweep.tree[0]);
  const Floats wider = sweep.root.radius - sweep.tree[0].radius;
  sweep.blur =
      std::max({wider[0], wider[1], wider[2], wider[3]}) * inverse_radii_[body.motion.species];
}

inline const SiteFilter::Sweep& SiteFilter::sweep_of(const WindowFrame& frame, const Named& named,
                                                     const Sweep* in_use) {
  Sweep* sweep = &sweeps_[named.body & slot_mask_];
  if (sweep->window == window_ && sweep->body == named.body && sweep->start == named.start) {
    return *sweep;
  }
  if (sweep == in_use) sweep = spare_.data();
  make_sweep(*sweep, named.flight, frame.middle, frame.end - frame.begin,
             std::max(frame.begin, named.flight.motion.birth), frame.end);
  sweep->window = window_;
  sweep->body = named.body;
  sweep->start = named.start;
  return *sweep;
}

const SiteFilter::Outline& SiteFilter::outline(const WindowFrame& frame, const Named& named) {
  const Sweep& sweep = sweep_of(frame, named, nullptr);
  const Motion& motion = named.flight.motion;
  const Floats travel = narrowed(motion.velocity * ((frame.end - frame.begin) * inverse_unit_));
  const float reach = frame.in_units(named.flight.shape.reach);
  const float margin =
      site_rounding * (reach + sum_of_three(magnitudes(travel))) + 2 * sum_of_three(frame.step);
  // Spare lanes repeat the first.
  const SignedWords used = SignedWords{0, 1, 2, 3} < static_cast<std::int32_t>(sweep.tree->count);
  const auto filled = [&](Floats lanes) { return used ? lanes : Floats{} + lanes[0]; };
  const GridPoint centre = frame.grid.point(motion.at(frame.middle));
  const Floats radius = filled(sweep.root.radius + margin);
  Outline& made = outlines_[named.body & slot_mask_];
  SignedWords near = ~SignedWords{};
  for (std::size_t k = 0; k < 3; ++k) {
    const Words places = frame.steps_along(k, filled(sweep.root.place[k])) + centre[k];
    const Floats travels = filled(sweep.root.travel[k]) + travel[k];
    made.quartet.place[k] = std::bit_cast<std::array<std::uint32_t, 4>>(places);
    made.quartet.travel[k] = std::bit_cast<std::array<float, 4>>(travels);
    near &= radius + magnitudes(travels) / 2 < frame.step[k] * (0.24F * 0x1p32F);
  }
  made.window = window_;
  made.body = named.body;
  made.start = named.start;
  made.birth = motion.birth;
  made.is_near = lane_bits(near) == 0b1111;
  made.is_whole =
      sweep.tree->is_lowest() && (named.flight.shape.rod || sweep.blur <= most_blur / 2);
  // Any other sphere could meet another through two images.
  made.quartet.radius =
      std::bit_cast<std::array<float, 4>>(made.is_near ? radius : Floats{} + HUGE_VALF);
  return made;
}

namespace {

/// Which of four spheres come within reach of a point, as bits.
[[gnu::always_inline]] inline unsigned lanes_met(const std::array<Floats, 3>& place,
                                                 const std::array<Floats, 3>& travel, Floats reach,
                                                 Floats own_place, Floats own_travel, float from,
                                                 float until) {
  const Floats x = place[0] - own_place[0];
  const Floats y = place[1] - own_place[1];
  const Floats z = place[2] - own_place[2];
  const Floats u = travel[0] - own_travel[0];
  const Floats v = travel[1] - own_travel[1];
  const Floats w = travel[2] - own_travel[2];
  Floats time = (x * u + y * v + z * w) / (-1e-30F - u * u - v * v - w * w);
  time = time > from ? time : Floats{} + from;
  time = time < until ? time : Floats{} + until;
  const Floats p = x + u * time;
  const Floats q = y + v * time;
  const Floats r = z + w * time;
  return lane_bits(p * p + q * q + r * r <= reach * reach);
}

}  // namespace

[[gnu::always_inline]] inline std::uint32_t SiteFilter::Encounter::meet(const Flying& a,
                                                                        std::uint32_t count,
                                                                        const Flying& b) const {
  std::uint32_t met = 0;
  for (std::uint32_t lane = 0; lane < count; ++lane) {
    const auto of_lane = [lane](const std::array<Floats, 3>& axes) {
      return Floats{axes[0][lane], axes[1][lane], axes[2][lane], 0};
    };
    met |= lanes_met(b.place, b.travel, b.radius + (a.radius[lane] + margin),
                     of_lane(a.place) + place, of_lane(a.travel) + travel, from, until)
           << (4 * lane);
  }
  return met;
}

void SiteFilter::descend(const Encounter& encounter, const SiteGroup& a, const SiteGroup& b,
                         std::uint32_t met) {
  for (met &= real_pairs(a, b); met != 0; met &= met - 1) {
    const int own = std::countr_zero(met) / 4;
    const int other = std::countr_zero(met) % 4;
    if (a.inside[own] < 0 && b.inside[other] < 0) {
      const std::uint32_t ends = pack_ends(~a.inside[own], ~b.inside[other]);
      if (found_.empty() || found_.back() != ends) found_.push_back(ends);
      continue;
    }
    const SiteGroup& first = encounter.sweeps[0]->tree[a.below[own]];
    const SiteGroup& second = encounter.sweeps[1]->tree[b.below[other]];
    const std::uint32_t inner = encounter.meet(encounter.sweeps[0]->fly(first), first.count,
                                               encounter.sweeps[1]->fly(second));
    if ((inner & real_pairs(first, second)) != 0) descend(encounter, first, second, inner);
  }
}

inline void SiteFilter::meet_sweeps(const Sweep& a, const Sweep& b, Vec3 place, Vec3 travel,
                                    float from, float until, std::uint32_t met) {
  Encounter encounter{
      {&a, &b}, narrowed(place * inverse_unit_), narrowed(travel * inverse_unit_), from, until, 0};
  encounter.margin =
      site_rounding * sum_of_three(magnitudes(encounter.place) + magnitudes(encounter.travel));
  if (met == 0) met = encounter.meet(a.root, a.tree->count, b.root);
  descend(encounter, *a.tree, *b.tree, met);
}

void SiteFilter::meet_in_stretches(const WholeFlight& a, const WholeFlight& b, Vec3 shift,
                                   double from, double until) {
  const auto apart = [&](double time) { return a.motion.at(time) - b.motion.at(time) - shift; };
  const Vec3 velocity = a.motion.velocity - b.motion.velocity;
  const Passage near = passage(apart(from), velocity, (a.shape.reach + b.shape.reach) * 1.001);
  const double last = std::min(until, from + near.exit);
  double begin = from + near.entry;
  if (!(begin <= last)) return;
  const double shortest = (last - begin) / 32;
  for (double end = last;;) {
    const double length = end - begin;
    const double middle = begin + length / 2;
    make_sweep(spare_[0], a, middle, length, begin, end);
    make_sweep(spare_[1], b, middle, length, begin, end);
    const bool divisible = length > shortest && middle > begin && middle < end;
    if (spare_[0].blur + spare_[1].blur > most_blur && divisible) {
      end = middle;
      continue;
    }
    meet_sweeps(spare_[0], spare_[1], apart(middle), velocity * length, -0.501F, 0.501F);
    if (end == last) return;
    begin = end;
    end = std::min(std::max(begin + length, std::nextafter(begin, never)), last);
  }
}

std::span<const SiteFilter::MetImage> SiteFilter::images_of(const WindowFrame& frame,
                                                            const Named& a, const Named& b,
                                                            Vec3 inverse_period,
                                                            std::uint32_t met) {
  const Sweep& own = sweep_of(frame, a, nullptr);
  const Sweep& other = sweep_of(frame, b, &own);
  const Vec3 apart = a.flight.motion.at(frame.middle) - b.flight.motion.at(frame.middle);
  const double unit = 1 / inverse_unit_;
  images_.clear();
  for (met &= real_pairs(*own.tree, *other.tree); met != 0; met &= met - 1) {
    const int lane = std::countr_zero(met);
    Vec3 boxes;
    for (std::size_t k = 0; k < 3; ++k) {
      const double offset = own.root.place[k][lane / 4] - other.root.place[k][lane % 4];
      boxes[k] = elementary::nearest_integer((apart[k] + offset * unit) * inverse_period[k]);
    }
    const auto known = std::ranges::find(images_, boxes, &MetImage::boxes);
    (known != images_.end() ? *known : images_.emplace_back(MetImage{boxes, 0})).met |= 1U << lane;
  }
  return images_;
}

std::span<const std::uint32_t> SiteFilter::pieces_of(const WholeFlight& a, const WholeFlight& b,
                                                     std::uint32_t met) {
  static constexpr std::array<std::uint32_t, 1> only_pair{};
  if (a.shape.rod && b.shape.rod) return only_pair;
  const SiteGroup& own = trees_[a.motion.species][0];
  const SiteGroup& other = trees_[b.motion.species][0];
  met &= real_pairs(own, other);
  // All the spheres that cover a capsule are one piece.
  std::uint32_t pieces = 0;
  for (; met != 0; met &= met - 1) {
    const int lane = std::countr_zero(met);
    pieces |= 1U << (4 * ~own.inside[lane / 4] + ~other.inside[lane % 4]);
  }
  found_.clear();
  for (; pieces != 0; pieces &= pieces - 1) {
    found_.push_back(pack_ends(std::countr_zero(pieces) / 4, std::countr_zero(pieces) % 4));
  }
  return found_;
}

std::span<const std::uint32_t> SiteFilter::meet(const WindowFrame& frame, const Named& a,
                                                const Named& b, Vec3 shift, double from,
                                                double until, std::uint32_t met) {
  found_.clear();
  const Motion& first = a.flight.motion;
  const Motion& second = b.flight.motion;
  from = std::max(from, second.birth);
  const Sweep& own = sweep_of(frame, a, nullptr);
  const Sweep& other = sweep_of(frame, b, &own);
  if (own.blur + other.blur > most_blur) [[unlikely]] {
    meet_in_stretches(a.flight, b.flight, shift, from, until);
  } else {
    meet_sweeps(own, other, first.at(frame.middle) - second.at(frame.middle) - shift,
                (first.velocity - second.velocity) * (frame.end - frame.begin), frame.moment(from),
                frame.moment(until), met);
  }
  if (found_.size() > 1) {
    std::ranges::sort(found_);
    found_.erase(std::unique(found_.begin(), found_.end()), found_.end());
  }
  return found_;
}

}  // namespace rotorgas
