#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "numerics/random.hpp"
#include "theory/energy_law.hpp"
#include "theory/fluid.hpp"

namespace rotorgas {
namespace {

using std::numbers::pi;

Species rotors(double bond, bool solid = true, std::size_t count = 1000) {
  return Species::rotor("rotor", count, {0.5, 0.5}, {0.5, 0.5}, bond, solid);
}

Physics periodic_gas(std::vector<Species> species, double packing) {
  Physics physics{.box = {{1, 1, 1}, {true, true, true}}, .species = std::move(species)};
  const double side = std::cbrt(physics.packing_fraction() / packing);
  physics.box.size = {side, side, side};
  return physics;
}

TEST(EquationOfState, MatchesTabulatedValues) {
  EXPECT_NEAR(hard_sphere_compressibility(pi / 12), 3.26941, 1e-5);
  EXPECT_NEAR(rotor_compressibility(0.1, 0.6), 1.5983, 1e-4);
  EXPECT_NEAR(rotor_compressibility(0.4, 0.6), 8.1961, 1e-4);
  EXPECT_NEAR(rotor_compressibility(0.4, 1.0), 11.1069, 1e-4);
}

TEST(EquationOfState, NearlyEqualSpheresGiveCarnahanStarling) {
  const double y = 0.3;
  const Fluid fluid(
      periodic_gas({Species::sphere("a", 300), Species::sphere("b", 700, 0.5000001)}, y));
  const Prediction z = fluid.compressibility().value_or(Prediction{});
  EXPECT_EQ(z.source, "BMCSL");
  EXPECT_NEAR(z.value, (1 + y + y * y - y * y * y) / std::pow(1 - y, 3), 1e-9);
}

// `reference_values rates`, and `virial parts=2`, give these within their errors.
TEST(ContactIntegrals, MatchTabulatedValues) {
  struct Row {
    double bond;
    bool solid;
    double virial, with_rotor, with_sphere;
  };
  for (const Row row :
       {Row{0.6, false, 4.4743, 15.325, 10.765}, Row{0.6, true, 4.4743, 13.532, 9.984},
        Row{1, false, 5.4439, 19.946, 12.454}, Row{1, true, 5.4439, 18.704, 11.965}}) {
    const Species rotor = rotors(row.bond, row.solid);
    const PairIntegrals pair = pair_integrals(rotor, rotor);
    EXPECT_NEAR(pair.second_virial / rotor.volume(), row.virial, 5e-4);
    EXPECT_NEAR(pair.rate, row.with_rotor, 2e-3);
    EXPECT_NEAR(pair_integrals(rotor, Species::sphere("s", 1)).rate, row.with_sphere, 2e-3);
  }
  const WallIntegrals wall = wall_integrals(rotors(1, false));
  EXPECT_NEAR(wall.rate * std::sqrt(2 * pi), 0.5 + pi / 4, 1e-6);
  EXPECT_NEAR(wall.clearance, 0.75, 1e-12);
}

TEST(ContactIntegrals, GiveTheExcludedVolumeOfUnequalRotors) {
  const Species a = Species::rotor("a", 1, {0.7, 0.3}, {0.2, 1}, 0.8);
  const Species b = Species::rotor("b", 1, {0.25, 0.5}, {1, 3}, 1.6);
  const double range = a.reach() + b.reach();
  Random random(1, 0, Purpose::test, 0);
  constexpr int tries = 400000;
  double overlaps = 0;
  for (int k = 0; k < tries; ++k) {
    const Vec3 apart = random.direction() * (range * std::cbrt(random.uniform()));
    const Vec3 first = random.direction();
    const Vec3 second = random.direction();
    bool overlap = false;
    for (const int i : {0, 1}) {
      for (const int j : {0, 1}) {
        overlap |= norm(apart + first * a.arm(i) - second * b.arm(j)) <
                   a.site(i).radius + b.site(j).radius;
      }
    }
    overlaps += overlap ? 1 : 0;
  }
  const double ball = 4 * pi / 3 * std::pow(range, 3);
  EXPECT_NEAR(2 * pair_integrals(a, b).second_virial, ball * overlaps / tries,
              4 * ball * std::sqrt(overlaps) / tries);
}

double value_of(const Fluid::Result& result) { return result ? result->value : NAN; }

TEST(Kinetics, MatchesTheFormulasForSpheres) {
  Physics physics = periodic_gas({Species::sphere("s", 1000)}, pi / 12);
  const double rate = 6 * 2.26941 / std::sqrt(pi);
  EXPECT_NEAR(value_of(Fluid(physics).impact_rate(0, 0, 4)), 2 * rate, 1e-4);
  physics.law.restitution = 0.9;
  EXPECT_NEAR(value_of(Fluid(physics).cooling_time(1)), 6 / (0.19 * rate), 1e-4);
  physics.law = {.kind = LawKind::rough};
  EXPECT_NEAR(value_of(Fluid(physics).relaxation_time(1)), 1.8375 / rate, 1e-5);
  physics.law = {.kind = LawKind::rough, .restitution = 0.9, .tangential_restitution = 0.5};
  EXPECT_NEAR(value_of(Fluid(physics).cooling_ratio()), 0.867, 1e-3);

  const double density = 1e-6;
  const Fluid thin(periodic_gas({Species::sphere("s", 1000)}, density * pi / 6));
  EXPECT_NEAR(value_of(thin.diffusion(1)) * density, 1.01895 * 3 / (8 * std::sqrt(pi)), 1e-6);
}

TEST(Fluid, IsSilentOutsideItsRange) {
  const Physics spheres = periodic_gas({Species::sphere("s", 1000)}, 0.3);
  ASSERT_TRUE(Fluid(spheres).compressibility());
  EXPECT_FALSE(Fluid(spheres).diffusion(1));
  Physics changed = spheres;
  changed.box.periodic[2] = false;
  EXPECT_FALSE(Fluid(changed).compressibility());
  EXPECT_FALSE(Fluid(changed).wall_pressure(boundaries(changed)[0], 1));
  changed = spheres;
  changed.law.restitution = 0.99;
  EXPECT_FALSE(Fluid(changed).compressibility());
  EXPECT_FALSE(Fluid(periodic_gas({Species::sphere("s", 1000)}, 0.52)).compressibility());
  EXPECT_FALSE(Fluid(periodic_gas({Species::sphere("s", 4)}, 0.01)).compressibility());
  EXPECT_FALSE(Fluid(periodic_gas({rotors(1.5)}, 0.2)).compressibility());
  EXPECT_FALSE(Fluid(periodic_gas({rotors(1)}, 0.2)).impact_rate(0, 0, 1));
}

TEST(EnergyLaw, HasTheClosedForms) {
  EXPECT_NEAR((EnergyLaw{2, 0, 3}.cdf(1.5)), 1 - std::exp(-0.5), 1e-12);
  EXPECT_NEAR((EnergyLaw{3, 0, 1}.cdf(2)),
              std::erf(std::sqrt(2)) - 2 * std::sqrt(2 / pi) * std::exp(-2), 1e-12);
  // Two of 15 terms, with the energy 7.5 in all.
  EXPECT_NEAR((EnergyLaw{2, 15, 1}.cdf(3)), 1 - std::pow(0.6, 6.5), 1e-12);
  EXPECT_EQ((EnergyLaw{2, 15, 1}.cdf(8)), 1);
  EXPECT_NEAR((EnergyLaw{5, 9e5, 1}.cdf(4)), (EnergyLaw{5, 0, 1}.cdf(4)), 1e-5);
  EXPECT_NEAR(kolmogorov_p_value(1.3581e-4, 1e8), 0.05, 1e-4);
}

TEST(EnergyLaw, CountsTheDegreesOfFreedom) {
  Physics physics{.box = {{9, 9, 9}}, .species = {rotors(1, true, 3)}};
  const auto law = [&](EnergyMode mode) {
    return energy_law(physics, Freedom(physics), 0, mode, 1).value_or(EnergyLaw{0, 0, 0});
  };
  EXPECT_EQ(law(EnergyMode::total).terms, 5);
  EXPECT_EQ(law(EnergyMode::total).all_terms, 15);
  physics.box.periodic = {true, true, true};
  EXPECT_EQ(law(EnergyMode::translational).all_terms, 12);
  EXPECT_NEAR(law(EnergyMode::translational).temperature, 2.0 / 3, 1e-15);
  EXPECT_FALSE(energy_law(physics, Freedom(physics), 0, EnergyMode::total, 1));
  physics.law.kind = LawKind::rough;
  physics.thermostat = Thermostat{};
  EXPECT_EQ(law(EnergyMode::total).terms, 6);
  EXPECT_EQ(law(EnergyMode::total).all_terms, 0);
  physics.box.periodic[0] = false;
  physics.walls[0].temperature = 2;
  EXPECT_FALSE(has_equilibrium(physics));
}

}  // namespace
}  // namespace rotorgas
