// The commonest impact, a smooth and elastic one between two spheres or symmetric bodies, with one
// in each SIMD lane. It repeats the operations of restart() and apply_pair() in their order, so
// that the bits are theirs. The reference engine of the tests uses only those.

#include "collision/response/smooth_lanes.hpp"

#include <bit>
#include <cstddef>
#include <cstring>
#include <utility>

#include "collision/contact/contact.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/response/smooth_lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

#include "collision/turn_lanes.inl"

/// As std::max, also for zeros of either sign.
HWY_INLINE Lanes greater_of(Lanes a, Lanes b) { return hn::IfThenElse(a < b, b, a); }

using Site = SmoothImpacts::Site;

/// One body of each impact.
template <bool turns>
struct SideLanes {
  Lanes3 position, velocity, axis, momentum, roll, torque;
  Lanes label, rate;
  Lanes arm, radius, longest_arm, inverse_mass, inverse_inertia, axial_excess, freedom;
  Lanes spin_before;

  /// As restart(), but for wrapping.
  HWY_INLINE void load(const PairJob* const* jobs, const Site* const* sites, std::size_t side,
                       Lanes time) {
    const Doubles tag;
    const Record own(tag, [&](std::size_t k) { return sites[k]; });
    arm = own.number(offsetof(Site, arm));
    radius = own.number(offsetof(Site, radius));
    longest_arm = own.number(offsetof(Site, longest_arm));
    inverse_mass = own.number(offsetof(Site, inverse_mass));
    inverse_inertia = own.number(offsetof(Site, inverse_inertia));
    axial_excess = own.number(offsetof(Site, axial_excess));
    freedom = own.number(offsetof(Site, freedom));

    const Record motion(tag, [&](std::size_t k) { return &jobs[k]->sides[side]->motion; });
    const Lanes age = time - motion.number(offsetof(Motion, birth));
    velocity = motion.vector(offsetof(Motion, velocity));
    position = motion.vector(offsetof(Motion, position)) + velocity * age;
    label = motion.number(offsetof(Motion, id));

    if constexpr (turns) load_rotation(jobs, side, age);
  }

  HWY_INLINE void load_rotation(const PairJob* const* jobs, std::size_t side, Lanes age) {
    const Doubles tag;
    const Record rotation(tag, [&](std::size_t k) { return &jobs[k]->sides[side]->rotation; });
    axis = rotation.vector(offsetof(Rotation, axis));
    momentum = rotation.vector(offsetof(Rotation, momentum));
    rate = rotation.number(offsetof(Rotation, half_turn_rate));
    spin_before = spin_energy();
    double rolls[3][lane_count];
    for (std::size_t k = 0; k < lane_count; ++k) {
      for (std::size_t j = 0; j < 3; ++j) rolls[j][k] = jobs[k]->sides[side]->extras.roll_axis[j];
    }
    roll = {hn::LoadU(tag, rolls[0]), hn::LoadU(tag, rolls[1]), hn::LoadU(tag, rolls[2])};
    turn_axes(rotation, axial_excess, age, axis, roll);
  }

  /// As EventRules::spin_energy().
  HWY_INLINE Lanes spin_energy() const {
    const Lanes3 less = momentum - axis * dot(momentum, axis);
    const auto across = freedom == all(2);
    const Lanes3 live{hn::IfThenElse(across, less.x, momentum.x),
                      hn::IfThenElse(across, less.y, momentum.y),
                      hn::IfThenElse(across, less.z, momentum.z)};
    const Lanes3 spin = live * inverse_inertia + axis * (axial_excess * dot(live, axis));
    return hn::IfThenZeroElse(freedom == all(0), all(0.5) * dot(live, spin));
  }

  HWY_INLINE void store_rotation(const PairJob* const* jobs, std::size_t count,
                                 std::size_t side) const {
    const Lanes size = hn::Sqrt(dot(momentum, momentum));
    store_records({axis.x, axis.y, axis.z, momentum.x, momentum.y, momentum.z,
                   size * (inverse_inertia * all(std::numbers::inv_pi)),
                   hn::IfThenElseZero(size > all(0), all(1) / size)},
                  count, [&](std::size_t k) { return &jobs[k]->sides[side]->rotation; });
    double values[5][lane_count];
    std::size_t row = 0;
    for (const Lanes& value : {roll.x, roll.y, roll.z, spin_before, spin_energy()}) {
      hn::StoreU(value, Doubles(), values[row++]);
    }
    for (std::size_t k = 0; k < count; ++k) {
      jobs[k]->sides[side]->extras.roll_axis = {values[0][k], values[1][k], values[2][k]};
      jobs[k]->spin->before[side] = values[3][k];
      jobs[k]->spin->after[side] = values[4][k];
    }
  }

  HWY_INLINE void store_motion(const PairJob* const* jobs, std::size_t count, std::size_t side,
                               Lanes time, const Box& box) const {
    store_records(
        {time, position.x, position.y, position.z, velocity.x, velocity.y, velocity.z, label},
        count, [&](std::size_t k) { return &jobs[k]->sides[side]->motion; });
    const Lanes lowest = hn::Min(position.x, hn::Min(position.y, position.z));
    const Lanes rest = hn::Min(all(box.size.x) - position.x,
                               hn::Min(all(box.size.y) - position.y, all(box.size.z) - position.z));
    std::uint8_t outside[8]{};
    hn::StoreMaskBits(Doubles(), hn::Or(lowest < all(0), rest <= all(0)), outside);
    for (unsigned bits = outside[0] & ((1U << count) - 1); bits != 0; bits &= bits - 1) {
      HeldState& state = *jobs[std::countr_zero(bits)]->sides[side];
      wrap_across(box, state.motion.position, state.image);
    }
  }
};

template <bool turns>
HWY_NOINLINE void apply_vector(const SmoothImpacts& impacts, std::span<const PairJob> some) {
  const EventRules& rules = impacts.rules;
  const Doubles tag;
  const PairJob* jobs[lane_count];
  const Site* sites[2][lane_count];
  double keys[4][lane_count];
  for (std::size_t k = 0; k < lane_count; ++k) {
    const PairJob& job = *(jobs[k] = &some[std::min(k, some.size() - 1)]);
    const Vec3 shift = image_shift(rules.box(), job.key->image);
    keys[3][k] = job.key->time;
    for (std::size_t j = 0; j < 3; ++j) keys[j][k] = shift[j];
    for (std::size_t side = 0; side < 2; ++side) {
      const Motion& motion = job.sides[side]->motion;
      const std::uint32_t end = side == 0 ? first_end(job.key->ends) : second_end(job.key->ends);
      sites[side][k] = &impacts.sites[impacts.first_sites[motion.species] + end];
    }
  }
  Site scaled[2][lane_count];
  if (rules.has_sizes) [[unlikely]] {
    for (std::size_t k = 0; k < lane_count; ++k) {
      const std::array ends{first_end(jobs[k]->key->ends), second_end(jobs[k]->key->ends)};
      for (std::size_t side = 0; side < 2; ++side) {
        const Motion& motion = jobs[k]->sides[side]->motion;
        scaled[side][k] =
            Site::of(rules.shape(motion), ends[side], rules.spin_freedom(motion.species));
        sites[side][k] = &scaled[side][k];
      }
    }
  }
  const Lanes time = hn::LoadU(tag, keys[3]);
  SideLanes<turns> sides[2];
  for (std::size_t side = 0; side < 2; ++side) sides[side].load(jobs, sites[side], side, time);
  auto& [a, b] = sides;

  const Lanes3 separation =
      a.position - b.position -
      Lanes3{hn::LoadU(tag, keys[0]), hn::LoadU(tag, keys[1]), hn::LoadU(tag, keys[2])};
  const Lanes3 between =
      separation + (turns ? a.axis * a.arm - b.axis * b.arm : Lanes3{all(0), all(0), all(0)});
  const Lanes distance = hn::Sqrt(dot(between, between));
  const Lanes3 normal = between * (all(1) / distance);
  const Lanes overlap = ((a.radius + b.radius) - distance) / all(rules.diameter());

  Lanes speed = all(0);
  Lanes mobility = all(0);
  Lanes resolution = all(0);
#pragma GCC unroll 2
  for (std::size_t k = 0; k < 2; ++k) {
    auto& side = sides[k];
    const Lanes sign = all(k == 0 ? 1 : -1);
    const Lanes3& v = side.velocity;
    Lanes speeds = hn::Abs(v.x) + hn::Abs(v.y) + hn::Abs(v.z);
    speed = speed + sign * dot(v, normal);
    mobility = mobility + side.inverse_mass;
    if constexpr (turns) {
      speeds = speeds + side.longest_arm * (side.rate * all(std::numbers::pi));
      side.torque = cross(side.axis, normal) * (sign * side.arm);
      speed = speed + dot(side.momentum, side.torque) * side.inverse_inertia;
      mobility = mobility + dot(side.torque, side.torque) * side.inverse_inertia;
    }
    resolution = resolution + all(speed_rounding) * speeds;
  }
  const Lanes parting = greater_of(hn::Neg(speed), all(2) * resolution);
  const Lanes push = greater_of(parting - speed, all(0)) / mobility;
  for (std::size_t k = 0; k < 2; ++k) {
    auto& side = sides[k];
    side.velocity = side.velocity + normal * (all(k == 0 ? 1 : -1) * push * side.inverse_mass);
    side.store_motion(jobs, some.size(), k, time, rules.box());
    if constexpr (turns) {
      side.momentum = side.momentum + side.torque * push;
      side.store_rotation(jobs, some.size(), k);
    }
  }
  const Lanes3 impulse = normal * push;
  double values[7][lane_count];
  std::size_t row = 0;
  for (const Lanes& value :
       {impulse.x, impulse.y, impulse.z, separation.x, separation.y, separation.z, overlap}) {
    hn::StoreU(value, tag, values[row++]);
  }
  for (std::size_t k = 0; k < some.size(); ++k) {
    if (!turns) *some[k].spin = {};
    *some[k].outcome = {.impulse = {values[0][k], values[1][k], values[2][k]},
                        .separation = {values[3][k], values[4][k], values[5][k]},
                        .overlap = static_cast<float>(values[6][k])};
  }
}

}  // namespace

void apply_in_lanes(const SmoothImpacts& impacts) {
  for (const auto kind : {SmoothImpacts::sphere, SmoothImpacts::turning}) {
    for (std::span<const PairJob> rest = impacts.jobs[kind]; !rest.empty();) {
      const auto some = rest.first(std::min(lane_count, rest.size()));
      (kind == SmoothImpacts::turning ? apply_vector<true> : apply_vector<false>)(impacts, some);
      rest = rest.subspan(some.size());
    }
  }
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(apply_in_lanes);

SmoothImpacts::SmoothImpacts(const EventRules& event_rules) : rules(event_rules) {
  for (std::uint32_t species = 0; species < rules.physics().species.size(); ++species) {
    const BodyShape& shape = rules.species_shape(species);
    const int freedom = rules.spin_freedom(species);
    const bool fits = !rules.inelastic && !shape.held && !shape.top && !shape.rod &&
                      (shape.turns || freedom == 0);
    kinds.push_back(!fits ? other : shape.turns ? turning : sphere);
    first_sites.push_back(sites.size());
    for (std::uint32_t end = 0; fits && end < shape.end_count(); ++end) {
      sites.push_back(Site::of(shape, end, freedom));
    }
  }
}

void SmoothImpacts::apply() {
  if (jobs[sphere].empty() && jobs[turning].empty()) return;
  HWY_DYNAMIC_DISPATCH(apply_in_lanes)(*this);
  for (std::vector<PairJob>& list : jobs) list.clear();
}

}  // namespace rotorgas
#endif
