// The formulas here are recalled, but for the chance order, which is derived in its comment.

#include "theory/fluid.hpp"

#include <cmath>

namespace rotorgas {
namespace {

/// How much 1/S(k) exceeds 1/S(0) by Percus and Yevick, for spheres of unit diameter.
double percus_yevick_rise(double y, double k) {
  const double denominator = std::pow(1 - y, 4);
  const double a = (1 + 2 * y) * (1 + 2 * y) / denominator;
  const double b = -6 * y * (1 + y / 2) * (1 + y / 2) / denominator;
  constexpr int steps = 400;
  double sum = 0;
  for (int step = 0; step < steps && k > 0; ++step) {
    const double r = (step + 0.5) / steps;
    sum += r * r * (a + b * r + y * a / 2 * r * r * r) * (std::sin(k * r) / (k * r) - 1);
  }
  return 24 * y * sum / steps;
}

}  // namespace

Fluid::Result structure_factor(const Physics& physics, const Fluid& fluid, double wavenumber) {
  const Fluid::Result z = fluid.compressibility();
  if (!z) return std::nullopt;
  const Species* body = nullptr;
  for (const Species& species : physics.species) {
    if (species.count > 0 && body != nullptr) return std::nullopt;
    if (species.count > 0) body = &species;
  }
  if (body == nullptr || body->sizes) return std::nullopt;
  const double y = physics.packing_fraction();
  const auto slope = [y](const auto& state) {
    const double step = 1e-4 * y;
    return ((y + step) * state(y + step) - (y - step) * state(y - step)) / (2 * step);
  };
  const double length = 2 * body->reach();
  if (physics.box.flat()) {
    if (body->has_axis() || wavenumber * length > 0.5) return std::nullopt;
    return {{1 / slope(hard_disc_compressibility), "equation of state at k = 0"}};
  }
  if (!body->has_axis()) {
    // The two theories differ at k = 0. That difference must not reach the peak, where 1/S is
    // small.
    const double k = wavenumber * length;
    const double own = (1 + 2 * y) * (1 + 2 * y) / std::pow(1 - y, 4);
    const double mend = (slope(hard_sphere_compressibility) - own) * std::exp(-k * k / 8);
    return {{1 / (own + mend + percus_yevick_rise(y, k)), "equation of state and Percus-Yevick"}};
  }
  if (z->source != "Tildesley-Streett" || wavenumber * length > 0.7) return std::nullopt;
  const double bond = bond_in_diameters(*body);
  return {{1 / slope([bond](double at) { return rotor_compressibility(at, bond); }),
           "equation of state at k = 0"}};
}

// The order tensor has five Gaussian parts, whose squares add up to 3/2N. Its largest eigenvalue is
// the root of two thirds of that sum, which has the mean 0.9515/sqrt(N), times a cosine of mean
// 27/32.
double chance_nematic_order(double count) { return 0.9515 * 27 / 32 / std::sqrt(count); }

double sonine_kurtosis(double restitution, bool heated) {
  const double e = restitution;
  return 16 * (1 - e) * (1 - 2 * e * e) /
         (heated ? 241 - 177 * e + 30 * e * e * (1 - e) : 97 - 33 * e - 2 * e * e * (1 - e));
}

}  // namespace rotorgas
