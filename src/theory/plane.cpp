// What theory says of a flat gas.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "theory/fluid.hpp"

namespace rotorgas {
namespace {

constexpr double densest_disc_fit = 0.68 * (1 + 1e-9);
constexpr double densest_dimer_series = 0.03 * (1 + 1e-9);
constexpr std::size_t fewest_flat_bodies = 32;

}  // namespace

double hard_disc_compressibility(double y) {
  // Of the powers 0 to 12 of x. The last term has the power 19.
  static constexpr std::array terms{
      1.0,           2.0,           1.12801775,    0.00181895291, -0.0526134737,
      0.0504951668,  -0.0325433846, 0.0133946531,  0.00174265604, -0.00944632202,
      0.00851111768, -0.0035963525, 0.000577345106};
  const double x = y / (1 - y);
  double z = -1.06399127e-7;
  for (std::size_t power = 19; power-- > 0;) z = z * x + (power < terms.size() ? terms[power] : 0);
  return z;
}

Fluid::Result Fluid::plane_compressibility() const {
  const Box& box = physics_.box;
  if (!equilibrium_ || physics_.body_count() < fewest_flat_bodies) return std::nullopt;
  const Species& first = physics_.species[present_[0]];
  if (!alike_ || first.shape->is_compound() || !box.periodic[0] || !box.periodic[1] ||
      std::min(box.size.x, box.size.y) < 6 * first.reach()) {
    return std::nullopt;
  }
  const double y = packing_;
  if (spheres_ && y <= densest_disc_fit) return {{hard_disc_compressibility(y), "Kolafa-Rottner"}};
  if (first.smallest_radius() != first.largest_radius() || bond_in_diameters(first) != 1 ||
      y > densest_dimer_series) {
    return std::nullopt;
  }
  return {{1 + y * (2.420 + 4.390 * y), "virial series"}};
}

// Z - 1 gives the density of pairs at contact, and so their flux. As in space, a body is not its
// own partner.
Fluid::Result Fluid::plane_impact_rate(std::size_t a, std::size_t b, double temperature) const {
  const Result z = plane_compressibility();
  if (!z || !spheres_) return std::nullopt;
  const Species& own = physics_.species[a];
  const Species& other = physics_.species[b];
  const double share = static_cast<double>(other.count - (a == b ? 1 : 0)) /
                       static_cast<double>(physics_.body_count() - 1);
  const double speed = std::sqrt(temperature * (1 / own.mass() + 1 / other.mass()) / 2);
  return {{share * 4 * (z->value - 1) * std::numbers::inv_sqrtpi * speed / (2 * own.reach()),
           "Enskog for discs"}};
}

}  // namespace rotorgas
