// Viscoelastic restitution. The overlap x of two bodies follows x'' = -(x^(3/2) + b x^(1/2) x')
// from x = 0 and x' = 1 until the force vanishes, and the restitution is -x' then. The damping b
// grows as the fifth root of the normal speed.
//
// With x = s^2, and a clock that runs 1/s times as fast, the equation is a polynomial one. It is
// integrated once, for a table against ln b.

#include "rotorgas/collision/restitution.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

// The table's range of ln b, and its points to each unit of that.
constexpr int least_damping = -22;
constexpr int most_damping = 12;
constexpr int density = 32;
constexpr int stencil = 6;  ///< points to interpolate between, for an error under 1e-10

double integrated_restitution(double b) {
  using State = std::array<double, 2>;  // s and x'
  const auto force = [b](State at) { return at[0] * at[0] + b * at[1]; };
  const auto slope = [&](State at) { return State{at[1] / 2, -at[0] * at[0] * force(at)}; };
  const auto moved = [](State at, State rate, double lapse) {
    return State{at[0] + rate[0] * lapse, at[1] + rate[1] * lapse};
  };
  State now{0, 1};
  const double first_step = 0.01 / elementary::cbrt(1 + b);
  // A step that goes past the end is halved, and tried again.
  for (double step = first_step; step > 0x1p-12 * first_step;) {
    const State k1 = slope(now);
    const State k2 = slope(moved(now, k1, step / 2));
    const State k3 = slope(moved(now, k2, step / 2));
    const State k4 = slope(moved(now, k3, step));
    const State next =
        moved(moved(moved(moved(now, k1, step / 6), k2, step / 3), k3, step / 3), k4, step / 6);
    if (force(next) > 0 && next[0] > 0) {
      now = next;
    } else {
      step /= 2;
    }
  }
  return -now[1];
}

/// The restitution at a damping of exp(`damping`).
double damped_restitution(double damping) {
  static const auto table = [] {
    std::array<double, (most_damping - least_damping) * density + stencil> values{};
    for (int k = 0; k < std::ssize(values); ++k) {
      values[k] = integrated_restitution(elementary::exp(least_damping + (k - 2.0) / density));
    }
    return values;
  }();
  // Past the table it falls as b^(-5/3). Short of it, it is 1 to within the integration's error.
  if (damping > most_damping) {
    return damped_restitution(most_damping) * elementary::exp((most_damping - damping) * 5 / 3);
  }
  if (!(damping > least_damping)) return 1;
  const double place = (damping - least_damping) * density;
  const auto first = static_cast<std::size_t>(place);
  const double t = place - static_cast<double>(first);
  const double* const e = &table[first];
  const double outer = (t + 2) * (t - 3);
  const double middle = (t + 1) * (t - 2);
  const double inner = t * (t - 1);
  return std::min(middle * inner * (e[5] * (t + 2) - e[0] * (t - 3)) * (1.0 / 120) +
                      outer * inner * (e[1] * (t - 2) - e[4] * (t + 1)) * (1.0 / 24) +
                      outer * middle * (e[3] * t - e[2] * (t - 1)) * (1.0 / 12),
                  1.0);
}

}  // namespace

Restitution::Restitution(const Law& law)
    : stated_(law.restitution),
      varies_(law.restitution_speed && law.kind != LawKind::sticky && stated_ > 0 && stated_ < 1) {
  if (!varies_) return;
  double low = least_damping;
  double high = 500;
  for (int halving = 0; halving < 64; ++halving) {
    const double tried = (low + high) / 2;
    (damped_restitution(tried) > stated_ ? low : high) = tried;
  }
  unit_damping_ = low - elementary::log(law.restitution_speed.value_or(1)) / 5;
}

double Restitution::viscoelastic(double closing_speed) const {
  if (!(closing_speed > 0)) return 1;
  return damped_restitution(unit_damping_ + elementary::log(closing_speed) * 0.2);
}

}  // namespace rotorgas
