// Contact times against a fine scan of the gap, which knows nothing of the search's bounds.

#include "collision/contact.hpp"

#include <gtest/gtest.h>

#include "model/random.hpp"

namespace rotorgas {
namespace {

const Box room{{6, 6, 6}, {}};

struct Mover {
  Mover(const Species& species, const Body& body) : form(species) {
    launch(species, room, body, {motion, rotation, memo, image});
  }
  Flight flight() const { return {motion, rotation}; }
  Vec3 end(std::uint32_t which, double time) const {
    return motion.at(time) + rotation.axis_at(time - motion.birth) * form.arm[which];
  }

  Form form;
  Motion motion{};
  Rotation rotation{};
  Memo memo{};
  Image image{};
};

Mover random_mover(Random& random, double x) {
  Mover mover(Species::rotor("pear", 1, {0.6, 0.35}, {1.2, 0.3}, 0.3 + random.uniform()),
              {.position = {x, 3, 3},
               .velocity = random.normal_vector() * 0.5 + Vec3{3 - x, 0, 0},
               .angular_velocity = random.normal_vector() * 4,
               .axis = random.direction()});
  mover.motion.birth = 0.01 * random.uniform();
  return mover;
}

double contact(const Mover& a, const Mover& b, std::uint32_t ends, double horizon) {
  const EndPair pair(a.form, a.flight(), b.form, b.flight(), ends, {}, horizon, 0);
  std::array<double, 4> times{};
  end_contacts({&pair, 1}, times.data());
  return times[0];
}

/// Expects `gap` to be positive from `start` to `time`, or to the horizon, and zero at `time`.
template <class Gap>
void expect_first_zero(Gap&& gap, double start, double time, double horizon) {
  const double end = std::min(time, horizon);
  for (int k = 0; k < 1000; ++k) ASSERT_GT(gap(start + (end - start) * k / 1000), 0);
  if (time < horizon) {
    EXPECT_NEAR(gap(time), 0, 1e-12);
  }
}

TEST(Contact, OfTwoEndsIsTheFirstZeroOfTheirGap) {
  Random random(1, 0, Purpose::test, 0);
  int hits = 0;
  for (std::uint32_t trial = 0; trial < 1200; ++trial) {
    const Mover a = random_mover(random, 1.5);
    const Mover b = random_mover(random, 4.5);
    const std::uint32_t ends = trial % 4;
    const double time = contact(a, b, ends, 3);
    const auto gap = [&](double t) {
      return norm(a.end(ends % 2, t) - b.end(ends / 2, t)) - a.form.radius[ends % 2] -
             b.form.radius[ends / 2];
    };
    expect_first_zero(gap, std::max(a.motion.birth, b.motion.birth), time, 3);
    if (time == never) continue;
    ++hits;
    EXPECT_EQ(contact(b, a, ends / 2 + ends % 2 * 2, 3), time);
    EXPECT_EQ(contact(a, b, ends, std::nextafter(time, never)), time);
    EXPECT_EQ(contact(a, b, ends, time), never);
  }
  EXPECT_GT(hits, 300);
}

TEST(Contact, WithAWallIsTheFirstZeroOfEitherEndsHeight) {
  Random random(2, 0, Purpose::test, 0);
  int hits = 0;
  for (std::size_t trial = 0; trial < 600; ++trial) {
    const Mover a = random_mover(random, 3);
    const std::size_t face = trial % 6;
    const double time = wall_contact(a.form, a.flight(), room, face, 8).time;
    const auto height = [&](std::uint32_t end, double t) {
      return (face % 2 == 0 ? a.end(end, t)[face / 2] : 6 - a.end(end, t)[face / 2]) -
             a.form.radius[end];
    };
    expect_first_zero([&](double t) { return std::min(height(0, t), height(1, t)); },
                      a.motion.birth, time, 8);
    hits += time < 8 ? 1 : 0;
  }
  EXPECT_GT(hits, 100);
}

TEST(Contact, RotorsThatRestOrSpinOnEachOtherOrOnAWallNeverHit) {
  const Species rotor = Species::rotor("rotor", 2);
  for (const double spin : {0.0, 2.0}) {
    const Mover lower(
        rotor, {.position = {3, 3, 0.5}, .angular_velocity = {0, 0, spin}, .axis = {1, 0, 0}});
    const Mover upper(
        rotor, {.position = {3, 3, 1.5}, .angular_velocity = {0, 0, spin}, .axis = {1, 0, 0}});
    for (std::uint32_t ends = 0; ends < 4; ++ends)
      EXPECT_EQ(contact(lower, upper, ends, 20), never);
    EXPECT_EQ(wall_contact(lower.form, lower.flight(), room, 4, 20).time, never);
  }
}

TEST(Contact, OverlappedSpheresCollideAtOnceOnlyIfTheyClose) {
  const Species ball = Species::sphere("ball", 2);
  const Mover still(ball, {.position = {3, 3, 3}});
  const auto time = [&](Vec3 velocity) {
    const Mover other(ball, {.position = {2 + 1e-15, 3, 3}, .velocity = velocity});
    return sphere_contact(other.form, other.flight(), still.form, still.flight(), {});
  };
  EXPECT_EQ(time({1e-9, 1, 0}), 0);
  EXPECT_EQ(time({1e-16, 1, 0}), never);
  EXPECT_EQ(time({-1, 0, 0}), never);
  EXPECT_EQ(time({}), never);
}

}  // namespace
}  // namespace rotorgas
