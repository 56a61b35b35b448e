#include "theory/impact_rate.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace rotorgas {
namespace {

/// The mean free time of one species at a packing fraction of 0.3 and kT = 1.
double free_time_of(const Species& species, bool flat) {
  Config config{.physics = {.box = {.size = {1, 1, 1}}, .species = {species}},
                .initial = {.temperature = {1}, .rotational_temperature = {1}}};
  if (flat) config.physics.flatten();
  const double side = std::pow(config.physics.packing_fraction() / 0.3, flat ? 1 / 2.0 : 1 / 3.0);
  config.physics.box.size = {side, side, flat ? 1 : side};
  return mean_free_time(config);
}

TEST(MeanFreeTime, IsEnskogsForSpheres) {
  const double density = 0.999 * 0.3 * 6 / std::numbers::pi;  // of a body's 999 partners
  const double contact = (1 - 0.3 / 2) / std::pow(1 - 0.3, 3);
  const double rate = 4 * density * contact * std::sqrt(std::numbers::pi);
  EXPECT_NEAR(free_time_of(Species::sphere("a", 1000), false) * rate, 1, 1e-12);
}

// These set the length of every run that is given in mean free times.
TEST(MeanFreeTime, KeepsItsValueForEveryShape) {
  struct Row {
    Species species;
    double in_space;
    double in_plane;
  };
  for (const auto& [species, in_space, in_plane] :
       {Row{Species::sphere("a", 1000), 0.0994379462568111, 0.41716669782755267},
        Row{Species::rotor("a", 1000, {0.5, 0.5}, {0.2, 0.8}), 0.06477163778621518,
            0.41552830840423577},
        Row{Species::capsule("a", 1000, 0.5, 3), 0.08058601052151132, 0.5299136379595032},
        Row{Species::cluster("a", 1000, {{{0, 0, 0}}, {{0.8, 0, 0}}, {{0, 0.8, 0}}}),
            0.1658050398219884, 0.9366873798230094}}) {
    SCOPED_TRACE(species.shape->design.kind);
    EXPECT_NEAR(free_time_of(species, false) / in_space, 1, 1e-12);
    EXPECT_NEAR(free_time_of(species, true) / in_plane, 1, 1e-12);
  }
}

}  // namespace
}  // namespace rotorgas
