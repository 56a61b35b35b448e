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

using Words = std::uint32_t __attribute__((vector_size(16)));
using SignedWords = std::int32_t __attribute__((vector_size(16)));

Floats narrowed(Vec3 a) {
  return Floats{static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z), 0};
}

float sum_of_three(Floats a) { return a[0] + a[1] + a[2]; }

Floats magnitudes(Floats a) { return std::bit_cast<Floats>(std::bit_cast<Words>(a) & 0x7fffffffU); }

/// A bit for each lane that is true.
unsigned lane_bits(SignedWords truth) {
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(truth & SignedWords{1, 2, 4, 8});
  const std::uint64_t both = halves[0] | halves[1];
  return static_cast<unsigned>(both | both >> 32U);
}

/// The bits of a mask from Encounter::meet() that stand for no spare lane.
std::uint32_t real_pairs(const SiteGroup& own, const SiteGroup& other) {
  return ((1U << other.count) - 1) * 0x1111U & ((1U << 4 * own.count) - 1);
}

}  // namespace

SiteFilter::SiteFilter(const EventRules& rules)
    : rules_(rules), inverse_unit_(1 / rules.diameter()), trees_(rules.physics().species.size()) {}

inline SiteFilter::Flying SiteFilter::Sweep::fly(const SiteGroup& group) const {
  const auto& [x, y, z] = group.place;
  Flying flying;
#pragma GCC unroll 3
  for (std::size_t k = 0; k < 3; ++k) {
    flying.place[k] = x * axes[0][k] + y * axes[1][k] + z * axes[2][k];
    flying.travel[k] = x * turns[0][k] + y * turns[1][k] + z * turns[2][k];
  }
  flying.radius = group.radius * widening +
                  (magnitudes(x) * sags[0] + magnitudes(y) * sags[1] + magnitudes(z) * sags[2]);
  return flying;
}

void SiteFilter::make_sweep(Sweep& sweep, const WholeFlight& body, double middle, double length) {
  const double half = length / 2;
  const double age = middle - body.motion.birth;
  const auto follow = [&](std::size_t k, Vec3 axis, Vec3 velocity, double pull) {
    const double sag = 0.5 * pull * half * half;
    // An axis that turns too far is anywhere on the unit sphere.
    const bool lost = !(sag < 1);
    sweep.axes[k] = lost ? Floats{} : narrowed(axis);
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
  const Species& species = rules_.physics().species[body.motion.species];
  Tree& tree = trees_[body.motion.species];
  if (tree.groups.empty()) {
    tree = {site_tree(species, rules_.diameter()),
            static_cast<float>(rules_.diameter() / species.smallest_radius())};
  }
  // The tree is that of the species, so the body's scale goes into its axes.
  const auto scale = static_cast<float>(body.shape.scale);
  for (std::size_t k = 0; k < 3 && scale != 1; ++k) {
    sweep.axes[k] *= scale;
    sweep.turns[k] *= scale;
    sweep.sags[k] *= scale;
  }
  sweep.widening = scale * (1 + site_rounding);
  sweep.tree = tree.groups.data();
  sweep.root = sweep.fly(sweep.tree[0]);
  const Floats wider = sweep.root.radius / scale - sweep.tree[0].radius;
  sweep.blur = std::max({wider[0], wider[1], wider[2], wider[3]}) * tree.inverse_radius;
}

namespace {

/// Which of four spheres come within reach of a point, as bits.
[[gnu::always_inline]] inline unsigned lanes_met(const std::array<Floats, 3>& place,
                                                 const std::array<Floats, 3>& travel, Floats reach,
                                                 Floats own_place, Floats own_travel) {
  constexpr float from = -0.501F;
  constexpr float until = 0.501F;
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
                     of_lane(a.place) + place, of_lane(a.travel) + travel)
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
    const SiteGroup& first = encounter.sweeps[0].tree[a.below[own]];
    const SiteGroup& second = encounter.sweeps[1].tree[b.below[other]];
    const std::uint32_t inner = encounter.meet(encounter.sweeps[0].fly(first), first.count,
                                               encounter.sweeps[1].fly(second));
    if ((inner & real_pairs(first, second)) != 0) descend(encounter, first, second, inner);
  }
}

std::span<const std::uint32_t> SiteFilter::meet(const WholeFlight& a, const WholeFlight& b,
                                                Vec3 shift, double from, double until) {
  found_.clear();
  const auto apart = [&](double time) { return a.motion.at(time) - b.motion.at(time) - shift; };
  const Vec3 velocity = a.motion.velocity - b.motion.velocity;
  const Passage near = passage(apart(from), velocity, (a.shape.reach + b.shape.reach) * 1.001);
  const double last = std::min(until, from + near.exit);
  double begin = from + near.entry;
  if (!(begin <= last)) return {};
  const double shortest = (last - begin) / 32;
  Encounter encounter;
  auto& [own, other] = encounter.sweeps;
  for (double end = last;;) {
    const double length = end - begin;
    const double middle = begin + length / 2;
    make_sweep(own, a, middle, length);
    make_sweep(other, b, middle, length);
    const bool divisible = length > shortest && middle > begin && middle < end;
    if (own.blur + other.blur > most_blur && divisible) {
      end = middle;
      continue;
    }
    encounter.place = narrowed(apart(middle) * inverse_unit_);
    encounter.travel = narrowed(velocity * (length * inverse_unit_));
    encounter.margin =
        site_rounding * sum_of_three(magnitudes(encounter.place) + magnitudes(encounter.travel));
    descend(encounter, *own.tree, *other.tree,
            encounter.meet(own.root, own.tree->count, other.root));
    if (end == last) break;
    begin = end;
    end = std::min(std::max(begin + length, std::nextafter(begin, never)), last);
  }
  std::ranges::sort(found_);
  found_.erase(std::unique(found_.begin(), found_.end()), found_.end());
  return found_;
}

}  // namespace rotorgas
