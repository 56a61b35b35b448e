// Seen from the body, the momentum's direction is (alpha cn u, beta sn u, gamma dn u) along axes a,
// b, c, with u linear in time. About the momentum, the body turns at a steady rate plus the
// argument of a theta function of u + iv. Landen's transformations reduce both to one sine and one
// cosine, with sums of terms of one sign only, so nothing is lost near the unstable axis.

#include "model/flight/top_flight.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numbers>
#include <utility>
#include <vector>

#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

/// The parts of `v` along the axes a, b, c; and back again.
Vec3 in_order(Vec3 v, bool swapped) { return swapped ? Vec3{v.z, -v.y, v.x} : v; }
Axes in_order(const Axes& v, bool swapped) { return swapped ? Axes{v.z, -v.y, v.x} : v; }

/// From bounds on each part of the angular velocity, and on its square, by Euler's equations.
Pulls pulls_of(Vec3 inverse_moments, Vec3 most, double most_square) {
  const Vec3 moments{1 / inverse_moments.x, 1 / inverse_moments.y, 1 / inverse_moments.z};
  Vec3 change;
  Pulls pulls;
#pragma GCC unroll 3
  for (std::size_t k = 0; k < 3; ++k) {
    const std::size_t i = (k + 1) % 3;
    const std::size_t j = (k + 2) % 3;
    const double unlike = moments[i] - moments[j];
    change[k] = unlike * inverse_moments[k] * most[i] * most[j];
    pulls.of_axes[k] = norm({most[i] * most[k] * (moments[k] - unlike) * inverse_moments[j],
                             most[j] * most[k] * (moments[k] + unlike) * inverse_moments[i],
                             std::min(most[i] * most[i] + most[j] * most[j], most_square)});
  }
  pulls.of_any = most_square + norm(change);
  return pulls;
}

}  // namespace

double Pulls::at(Vec3 offset) const {
  const Vec3 size{std::abs(offset.x), std::abs(offset.y), std::abs(offset.z)};
  return std::min(norm(offset) * of_any, dot(size, of_axes));
}

TopFlight::TopFlight(Vec3 inverse_moments, const TopPose& start)
    : start_(start), inverse_moments_(inverse_moments), size_(norm(start.momentum)) {
  if (!(size_ > 0)) return;
  Vec3 l = start.momentum / size_;
  fixed_.z = normalized(start.axes.to_world(l));
  const double spread = inverse_moments.z - inverse_moments.x;
  double weight_a = spread > 0 ? (inverse_moments.z - inverse_moments.y) / spread : 0;
  double weight_c = spread > 0 ? (inverse_moments.y - inverse_moments.x) / spread : 0;
  // The momentum circles the axis c.
  swapped_ = weight_a * l.z * l.z < weight_c * l.x * l.x;
  Vec3 rates = inverse_moments * size_;
  if (swapped_) {
    std::swap(weight_a, weight_c);
    std::swap(rates.x, rates.z);
  }
  l = in_order(l, swapped_);
  const double alpha2 = l.x * l.x + weight_a * l.y * l.y;
  const double gamma2 = l.z * l.z + weight_c * l.y * l.y;
  steady_ = std::min(alpha2, weight_a * gamma2) < 1e-200 || l.x * l.x + l.z * l.z < 1e-60;
  if (steady_) {
    const double rate = dot(l, each_times(rates, l));
    const auto swing = [&](Vec3 axis) { return rate * rate * norm(cross(axis, fixed_.z)); };
    precession_rate_ = rate * std::numbers::inv_pi;
    pulls_ = {{swing(start.axes.x), swing(start.axes.y), swing(start.axes.z)}, rate * rate};
    return;
  }

  const double root_a = std::sqrt(weight_a);
  const double alpha = std::sqrt(alpha2);
  amplitudes_ = {alpha, alpha / root_a, std::copysign(std::sqrt(gamma2), l.z)};
  const Vec3 functions{l.x / amplitudes_.x, l.y / amplitudes_.y, l.z / amplitudes_.z};
  const double scale = 1 / (weight_a * gamma2);
  const double complement2 = (weight_a * l.z * l.z - weight_c * l.x * l.x) * scale;
  // The two characteristics multiply to the squared modulus, so the smaller is at most 1.
  about_c_ = weight_c * gamma2 <= weight_a * alpha2;
  nutation_rate_ = amplitudes_.z * (swapped_ ? spread : -spread) * size_ * root_a;
  precession_rate_ = about_c_ ? rates.x : rates.z;
  descend(std::sqrt(weight_c * alpha2 * scale),
          std::max(std::sqrt(std::max(complement2, 0.0)), 1e-17 * functions.z),
          about_c_ ? weight_c / weight_a : alpha2 / gamma2, functions);

  const Phase first = phase_at(first_sine_, first_cosine_);
  const Axes abc = in_order(start.axes, swapped_);
  const Vec3 d = first.direction;
  const Vec3 node = abc.to_world(about_c_ ? Vec3{-d.y, d.x, 0} : Vec3{0, -d.z, d.y});
  fixed_ = Axes::of(fixed_.z, normalized(node * first.cosine - cross(fixed_.z, node) * first.sine));

  Vec3 most = each_times(rates, amplitudes_);
  most.z = std::abs(most.z);
  const double most_square =
      std::max(most.x * most.x + most.z * most.z, most.y * most.y + most.z * most.z * complement2);
  if (swapped_) std::swap(most.x, most.z);
  pulls_ = pulls_of(inverse_moments, most, most_square);
}

void TopFlight::descend(double modulus, double complement, double characteristic, Vec3 functions) {
  auto [cn, sn, dn] = functions;
  double height = std::sqrt(characteristic);
  double gain = 0;  // the first level needs none
  for (;;) {
    const double shrink = 1 / (1 + complement);
    const double root = modulus * shrink;
    const double fall = 1 / (1 + dn);
    dn = std::sqrt(2 * (complement + dn) * shrink * fall);
    sn *= (1 + complement) * fall;
    cn *= 2 * fall / dn;
    modulus = root * root;
    levels_[depth_++] = {modulus, 2 * complement * shrink, gain};
    nutation_rate_ *= 0.5 * (1 + complement);
    complement = 2 * std::sqrt(complement) * shrink;
    height /= 1 + std::sqrt(1 + height * height);
    if (modulus * (modulus + height * height) < 0x1p-53 || depth_ == levels_.size()) break;
    height *= root;
    gain = 2 / root;
  }
  const double length = std::sqrt(sn * sn + cn * cn);
  first_sine_ = sn / length;
  first_cosine_ = cn / length;
  real_gain_ = std::sqrt(modulus + height * height);
  imaginary_gain_ = about_c_ == (amplitudes_.z > 0) ? height : -height;

  // At u = 0 the true rate of precession is known. Less that of the theta function, it is the mean.
  double w = 1;
  double w_rate = 0;
  double p = imaginary_gain_;
  double p_rate = real_gain_;
  for (std::size_t k = depth_; k-- > 0;) {
    const double next_rate = 2 * (w * w_rate + p * p_rate);
    p_rate = levels_[k].gain * (p_rate * w - p * w_rate);
    w_rate = next_rate;
    const double next = w * w - p * p;
    p *= levels_[k].gain * w;
    w = next;
  }
  precession_rate_ = (precession_rate_ - nutation_rate_ * w_rate / w) * std::numbers::inv_pi;
  nutation_rate_ *= std::numbers::inv_pi;
}

inline TopFlight::Phase TopFlight::phase_at(double sine, double cosine) const {
  // sn, cn and dn are s, c and d over w; theta_4 and theta_1 at u + iv are as x + iy to p + iq.
  double s = sine;
  double c = cosine;
  double d = 1;
  double w = 1;
  double x = 1;
  double y = 0;
  double p = real_gain_ * sine;
  double q = imaginary_gain_ * cosine;
  for (std::size_t k = depth_; k-- > 0;) {
    const auto [modulus, complement, gain] = levels_[k];
    const double next_d = complement * (w * w) + modulus * (c * c);
    const double next_w = w * w + modulus * (s * s);
    s *= (1 + modulus) * w;
    c *= d;
    d = next_d;
    w = next_w;
    const double next_x = (x * x - y * y) + (p * p - q * q);
    const double next_y = 2 * (x * y + p * q);
    const double next_p = gain * (p * x - q * y);
    q = gain * (p * y + q * x);
    p = next_p;
    x = next_x;
    y = next_y;
  }
  const double inverse = 1 / std::sqrt(x * x + y * y);
  return {each_times(amplitudes_, Vec3{c, s, d} * (1 / w)), x * inverse, y * inverse};
}

TopPose TopFlight::at(double age) const {
  if (age == 0) return start_;
  const auto both =
      elementary::sin_cos_pi_of<TwinBits>(Twin{precession_rate_, nutation_rate_} * age);
  const elementary::SineCosine turn{both.sine[0], both.cosine[0]};
  const elementary::SineCosine nod{both.sine[1], both.cosine[1]};
  if (steady_) {
    const auto turned = [&](Vec3 axis) {
      const Vec3 centre = fixed_.z * dot(fixed_.z, axis);
      return centre + ((axis - centre) * turn.cosine + cross(fixed_.z, axis) * turn.sine);
    };
    return {{turned(start_.axes.x), turned(start_.axes.y), turned(start_.axes.z)}, start_.momentum};
  }
  const Phase phase = phase_at(first_sine_ * nod.cosine + first_cosine_ * nod.sine,
                               first_cosine_ * nod.cosine - first_sine_ * nod.sine);
  const double cosine = turn.cosine * phase.cosine - turn.sine * phase.sine;
  const double sine = turn.sine * phase.cosine + turn.cosine * phase.sine;
  const Vec3 node = fixed_.x * cosine + fixed_.y * sine;
  const Vec3 rising = fixed_.y * cosine - fixed_.x * sine;

  // The momentum's direction, with the pole last.
  const Vec3 d = phase.direction;
  const Vec3 l = about_c_ ? d : Vec3{d.y, d.z, d.x};
  const double across = std::sqrt(l.x * l.x + l.y * l.y);
  const double first = l.x * (1 / across);
  const double second = l.y * (1 / across);
  const Vec3 outward = fixed_.z * across - rising * l.z;
  const Axes own{outward * first - node * second, outward * second + node * first,
                 fixed_.z * l.z + rising * across};
  return {in_order(about_c_ ? own : Axes{own.z, own.x, own.y}, swapped_),
          in_order(d, swapped_) * size_};
}

const TopFlight& TopFlight::of(Vec3 inverse_moments, const TopPose& start) {
  // Two flights to a set, of which the one that was used last is never replaced.
  struct Set {
    std::array<std::uint64_t, 2> hashes{};
    std::size_t last = 0;
  };
  constexpr unsigned set_bits = 12;
  thread_local std::vector<Set> sets(1U << set_bits);
  thread_local std::vector<TopFlight> flights(2U << set_bits);

  std::uint64_t hash = 0;
  for (const double part : {start.momentum.x, start.momentum.y, start.axes.x.y, start.axes.z.x}) {
    hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint64_t>(part)) * 0x9e3779b97f4a7c15;
  }
  const std::size_t index = hash >> (64 - set_bits);
  Set& set = sets[index];
  for (std::size_t way = 0; way < 2; ++way) {
    if (set.hashes[way] != hash) continue;
    const TopFlight& known = flights[2 * index + way];
    // A flight is seldom in the nearer caches, and its later levels are seldom used.
    for (std::size_t byte = 0; byte < sizeof known - 9 * sizeof(Level); byte += 64) {
      __builtin_prefetch(reinterpret_cast<const char*>(&known) + byte);
    }
    // Bit for bit, since even the sign of a zero may show in the result.
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    if (std::memcmp(&known.start_, &start, sizeof start) != 0) continue;
    if (known.inverse_moments_ != inverse_moments) continue;
    set.last = way;
    return known;
  }
  set.last = 1 - set.last;
  set.hashes[set.last] = hash;
  return flights[2 * index + set.last] = TopFlight(inverse_moments, start);
}

}  // namespace rotorgas
