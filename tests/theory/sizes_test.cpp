// Theory for a spread of sizes and under a pressure.

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <numbers>

#include "theory/crowding.hpp"
#include "theory/fluid.hpp"
#include "theory/impact_rate.hpp"
#include "theory/pressure_state.hpp"

namespace rotorgas {
namespace {

Physics gas_of(std::vector<Species> species, double packing) {
  return at_packing({.box = {{1, 1, 1}, {true, true, true}}, .species = std::move(species)},
                    packing);
}

Species spread(Species species, SizeSpread::Kind kind, double width) {
  species.sizes = std::make_shared<Sizes>(SizeSpread{kind, width}, species.count, 3);
  return species;
}

TEST(SizeClasses, HaveTheMomentsOfTheScalesAndLieAmongThem) {
  const Species kind = spread(Species::sphere("a", 999), SizeSpread::Kind::lognormal, 0.5);
  for (const std::size_t ranges : {1, 4, 64}) {
    std::array<double, 4> moments{};
    for (const auto [scale, share] : size_classes(kind, ranges)) {
      EXPECT_GE(scale, kind.least_scale() * (1 - 1e-9));
      EXPECT_LE(scale, kind.greatest_scale() * (1 + 1e-9));
      for (std::size_t k = 0; k < 4; ++k) moments[k] += share * std::pow(scale, k);
    }
    for (std::size_t k = 0; k < 4; ++k) EXPECT_NEAR(moments[k], kind.sizes->moments[k], 1e-9);
  }
}

TEST(SpreadOfSizes, HasTheCompressibilityOfItsMoments) {
  const Species kind = spread(Species::sphere("a", 4000), SizeSpread::Kind::lognormal, 0.3);
  const auto [m0, m1, m2, m3] = kind.sizes->moments;
  for (const double y : {0.1, 0.4, 0.55}) {
    const double z = 1 / (1 - y) + 3 * m1 * m2 / m3 * y / std::pow(1 - y, 2) +
                     std::pow(m2, 3) / (m3 * m3) * y * y * (3 - y) / std::pow(1 - y, 3);
    EXPECT_NEAR(Fluid(gas_of({kind}, y)).compressibility().value_or(Prediction{}).value / z, 1,
                1e-9);
  }
  EXPECT_FALSE(Fluid(gas_of({kind}, 0.56)).compressibility());
}

TEST(SpreadOfSizes, HasTheRatesOfTheMixtureThatItIs) {
  std::vector<double> scales(1000, 1.0);
  std::fill_n(scales.begin(), 250, 2.0);
  Species pooled = Species::sphere("a", 1000);
  pooled.sizes = std::make_shared<Sizes>(scales, false, 3);
  const std::vector parts{Species::sphere("a", 750), Species::sphere("b", 250, 1, 8)};
  const auto value = [](const Fluid::Result& result) { return result ? result->value : NAN; };

  const Fluid one(gas_of({pooled}, 0.3));
  const Fluid two(gas_of(parts, 0.3));
  double rate = 0;
  for (const std::size_t b : {0, 1}) {
    rate += 0.75 * value(two.impact_rate(0, b, 2)) + 0.25 * value(two.impact_rate(1, b, 2));
  }
  // The two differ in which body is left out of its own partners, by less than 1/N.
  EXPECT_NEAR(value(one.impact_rate(0, 0, 2)) / rate, 1, 1e-3);
  EXPECT_NEAR(Pace(gas_of({pooled}, 0.3), 2).impacts / Pace(gas_of(parts, 0.3), 2).impacts, 1,
              1e-3);

  Physics walled = gas_of({pooled}, 0.005);
  Physics walled_parts = gas_of(parts, 0.005);
  walled.box.periodic = walled_parts.box.periodic = {};
  const Boundary wall = boundaries(walled)[0];
  const Fluid mixture(walled_parts);
  EXPECT_NEAR(value(Fluid(walled).wall_pressure(wall, 2)) / value(mixture.wall_pressure(wall, 2)),
              1, 1e-9);
  const double hits =
      0.75 * value(mixture.wall_impact_rate(0, 2)) + 0.25 * value(mixture.wall_impact_rate(1, 2));
  EXPECT_NEAR(value(Fluid(walled).wall_impact_rate(0, 2)) / hits, 1, 1e-9);
}

TEST(SpreadOfSizes, GetsNoTheoryOfOneSize) {
  const Physics spheres =
      gas_of({spread(Species::sphere("a", 500), SizeSpread::Kind::uniform, 0.1)}, 0.02);
  const Fluid fluid(spheres);
  EXPECT_FALSE(fluid.diffusion(1));
  EXPECT_FALSE(fluid.transport(1));
  EXPECT_FALSE(structure_factor(spheres, fluid, 0.1));
  for (const Species& kind : {Species::rotor("a", 500), Species::capsule("a", 500)}) {
    EXPECT_TRUE(Fluid(gas_of({kind}, 0.02)).compressibility());
    EXPECT_FALSE(
        Fluid(gas_of({spread(kind, SizeSpread::Kind::uniform, 0.1)}, 0.02)).compressibility());
  }
}

TEST(Viscoelastic, GetsNoTheoryOfOneRestitution) {
  for (const bool varies : {false, true}) {
    Physics gas = gas_of({Species::sphere("a", 500)}, 0.02);
    gas.law.restitution = 0.9;
    if (varies) gas.law.restitution_speed = 1;
    EXPECT_NE(Fluid(gas).cooling_time(1).has_value(), varies);
    EXPECT_EQ(loses_less_when_cold(gas), varies);
    Physics rough = gas;
    rough.law.kind = LawKind::rough;
    rough.law.tangential_restitution = 0.5;
    EXPECT_NE(Fluid(rough).cooling_ratio().has_value(), varies);
    EXPECT_FALSE(loses_less_when_cold(rough));
    gas.thermostat = Thermostat{.kind = ThermostatKind::noise, .strength = 1};
    EXPECT_NE(Fluid(gas).noise_temperature().has_value(), varies);
  }
}

// The exact values come from integrating the contact's equation of motion.
TEST(Viscoelastic, HasARoughRestitutionNearTheExactOne) {
  const Law law{.restitution = 0.9, .restitution_speed = 1};
  for (const auto& [speed, exact] : {std::pair{0.001, 0.973551}, {0.1, 0.935273}, {10, 0.847776}}) {
    EXPECT_NEAR((1 - rough_restitution(law, speed)) / (1 - exact), 1, 0.03);
  }
}

TEST(PressureState, SolvesTheEquationOfStateFromAnyStart) {
  const double density = 0.3 * 6 / std::numbers::pi;
  for (const double start : {0.01, 0.6}) {
    Physics gas = gas_of({Species::sphere("a", 500)}, start);
    gas.box.pressure = 2 * density * hard_sphere_compressibility(0.3);
    const PressureState held = pressure_state(gas, 2, false).value_or(PressureState{});
    EXPECT_NEAR(held.density / density, 1, 1e-8);
    // By Carnahan and Starling, 1/(yZ)' is (1 - y)^4 / (1 + 4y + 4y^2 - 4y^3 + y^4).
    EXPECT_NEAR(held.volume_variance * density * density / 500 / (0.2401 / 2.4601), 1, 0.01);
    EXPECT_NEAR(settled_gas(gas, Lattice::none, 2).packing_fraction(), 0.3, 0.003);
  }
}

TEST(PressureState, IsACrystalsAloneBeyondFreezing) {
  Physics gas = gas_of({Species::sphere("a", 500)}, 0.3);
  gas.box.pressure = 0.6 * 6 / std::numbers::pi * crystal_compressibility(0.6);
  EXPECT_FALSE(pressure_state(gas, 1, false));
  EXPECT_NEAR(pressure_state(gas, 1, true).value_or(PressureState{}).packing_fraction, 0.6, 1e-8);
  gas.box.pressure = 2;
  EXPECT_FALSE(pressure_state(gas, 1, true));
}

}  // namespace
}  // namespace rotorgas
