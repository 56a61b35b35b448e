// Walls that fall and vibrate, against the gap in the world's frame at many times.

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "collision/contact/contact.hpp"
#include "numerics/random.hpp"

namespace rotorgas {
namespace {

/// A rotor in flight between two vibrating walls, under gravity.
struct ShakenRotor {
  explicit ShakenRotor(std::uint64_t seed) {
    Random random(seed, 0, Purpose::test, 0);
    physics.box = {{9, 9, 6}, {true, true, false}, random.normal_vector()};
    for (const std::size_t face : {4, 5}) {
      physics.walls[face].amplitude = seed % 3 == 0 ? 0 : 0.3 * random.uniform();
      physics.walls[face].frequency = 3 * random.uniform();
      physics.walls[face].phase = 5 * random.normal();
    }
    motion = {0.5, {1, 1, 3}, random.normal_vector() * 2, 0, 0};
    motion.position -= physics.box.gravity * (0.5 * motion.birth * motion.birth);
    rotation = {random.direction(), {}, 0, 0};
    rotation.set_momentum(shape, random.normal_vector() * (seed % 4 == 0 ? 0.0 : 1.0));
  }

  double gap(std::size_t face, double time) const {
    const Wall& wall = physics.walls[face];
    const double lift =
        wall.amplitude *
        std::sin(2 * std::numbers::pi * wall.frequency * (origin + time) + wall.phase);
    const double centre = motion.at(time).z + physics.box.gravity.z * time * time / 2;
    const double height = face == 4 ? centre - lift : 6 + lift - centre;
    return height - 0.5 - 0.5 * std::abs(rotation.axis_at(time - motion.birth).z);
  }

  static constexpr double origin = 64;
  Physics physics;
  BodyShape shape{Species::rotor("rotor", 1)};
  Motion motion{};
  Rotation rotation{};
};

TEST(MovingWalls, TheFirstContactIsFoundAndNeverFilteredOut) {
  int contacts = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    const ShakenRotor scene(seed);
    const EpochFrame frame(scene.physics, ShakenRotor::origin);
    for (const Face& wall : frame.faces()) {
      const std::size_t face = wall.index;
      const double time = wall_contact(scene.shape, {scene.motion, scene.rotation}, wall, 6).time;
      for (int k = 0; k < 200; ++k) {
        ASSERT_GT(scene.gap(face, 0.5 + (std::min(time, 6.0) - 0.5) * k / 200), 0) << seed;
      }
      if (time == never) continue;
      ++contacts;
      EXPECT_NEAR(scene.gap(face, time), 0, 1e-11) << seed;
      // The ends of this stretch may both be far from the wall, which the apex reaches.
      const double reach = scene.shape.reach + 1e-11;
      EXPECT_NE(frame.faces_near(scene.motion, 0.5, 2 * time - 0.5, reach) & 1U << (face - 4), 0U)
          << seed;
    }
  }
  EXPECT_GT(contacts, 400);
}

TEST(MovingWalls, PhasesAndSlidesKeepTheirDigitsInALongRun) {
  // 0.1 is 3602879701896397 / 2^55, so 3 * 2^40 of it leave this much of a whole number.
  const double time = 3 * 0x1p40;
  const double rest = static_cast<double>(3 * 3602879701896397LL % (1 << 15)) / (1 << 15);
  EXPECT_NEAR((Wall{.amplitude = 1, .frequency = 0.1}).displacement(time),
              std::sin(2 * std::numbers::pi * rest), 1e-15);
  EXPECT_EQ((Box{.size = {1, 1, 1}, .shear_rate = 0.1}).slide(time), std::remainder(rest, 1));
}

}  // namespace
}  // namespace rotorgas
