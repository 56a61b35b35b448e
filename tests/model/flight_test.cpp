#include "model/flight/flight.hpp"

#include <gtest/gtest.h>

#include "numerics/random.hpp"

namespace rotorgas {
namespace {

struct Flyer {
  Flyer(const Species& species, const Box& box, const Body& body) {
    launch(species, BodyShape(species), box, body, state());
  }
  BodyState state() { return {motion, rotation, extras, image}; }

  Motion motion{};
  Rotation rotation{};
  BodyExtras extras{};
  Image image{};
};

TEST(Flight, PrecessesAsEulersEquationsSay) {
  const Species pear = Species::rotor("pear", 1, {0.6, 0.35}, {1.2, 0.3}, 0.7);
  const Box box{{9, 9, 9}, {}};
  const Body start{.angular_velocity = {1.1, -0.7, 2.3},
                   .axis = normalized({1, 2, 2}),
                   .roll_axis = normalized({2, -1, 0})};
  Flyer flyer(pear, box, start);

  // Midpoint steps of d(vector)/dt = omega x vector, with the angular momentum fixed.
  const Vec3 along = start.axis * dot(start.angular_velocity, start.axis);
  const Vec3 momentum =
      (start.angular_velocity - along) * pear.inertia() + along * pear.axial_inertia();
  const auto spin = [&](Vec3 axis) {
    const Vec3 axial = axis * dot(momentum, axis);
    return (momentum - axial) / pear.inertia() + axial / pear.axial_inertia();
  };
  Vec3 axis = start.axis;
  Vec3 roll = start.roll_axis;
  constexpr double step = 1e-5;
  for (int k = 0; k < 300000; ++k) {
    const Vec3 half_axis = axis + cross(spin(axis), axis) * (step / 2);
    const Vec3 half_roll = roll + cross(spin(axis), roll) * (step / 2);
    axis += cross(spin(half_axis), half_axis) * step;
    roll += cross(spin(half_axis), half_roll) * step;
  }

  restart(BodyShape(pear), box, flyer.state(), 1.25);
  const Body end = evaluate(BodyShape(pear), box, flyer.state(), 3);
  EXPECT_LT(norm(end.axis - axis), 1e-8);
  EXPECT_LT(norm(end.roll_axis - roll), 1e-8);
  EXPECT_LT(norm(end.angular_velocity - spin(axis)), 1e-8);
  EXPECT_NEAR(rotational_energy(pear, end), rotational_energy(pear, start), 1e-14);
}

TEST(Flight, WrapsIntoTheBoxAndCountsImages) {
  const Box box{{3, 0.7, 5}, {true, true, false}};
  for (const double x : {-1e-20, 0.0, 3.0, -3.0, 2.9999999999999996, 1e6 + 0.1, -7.5}) {
    Vec3 position{x, x, x};
    Image image{};
    wrap(box, position, image);
    for (std::size_t k = 0; k < 2; ++k) {
      EXPECT_TRUE(position[k] >= 0 && position[k] < box.size[k]) << x;
      EXPECT_NEAR(position[k] + static_cast<double>(image[k]) * box.size[k], x,
                  1e-15 * (1 + std::abs(x)));
    }
    EXPECT_EQ(position.z, x);
  }
}

TEST(Species, VolumeIsThatOfTheUnionOfItsEnds) {
  Random random(1, 0, Purpose::test, 0);
  for (const double bond : {0.1, 0.7, 1.2}) {
    const Species pear = Species::rotor("pear", 1, {0.6, 0.35}, {1.2, 0.3}, bond);
    constexpr int darts = 200000;
    int inside = 0;
    for (int k = 0; k < darts; ++k) {
      const Vec3 dart{2.4 * random.uniform() - 0.6, 1.2 * random.uniform() - 0.6,
                      1.2 * random.uniform() - 0.6};
      inside += norm(dart) < 0.6 || norm(dart - Vec3{bond, 0, 0}) < 0.35 ? 1 : 0;
    }
    const double share = 1.0 * inside / darts;
    EXPECT_NEAR(pear.volume() / (2.4 * 1.2 * 1.2), share,
                4 * std::sqrt(share * (1 - share) / darts));
  }
}

}  // namespace
}  // namespace rotorgas
