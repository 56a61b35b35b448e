// Contact times against a fine scan of the gap, which knows nothing of the search's bounds.

#include "collision/contact/contact.hpp"

#include <gtest/gtest.h>

#include "collision/contact/piece.hpp"
#include "numerics/random.hpp"

namespace rotorgas {
namespace {

const Box open_box{{6, 6, 6}, {}};

Face face_of(std::size_t index) { return {boundaries({open_box})[index], {}, 0}; }

struct Mover {
  Mover(const Species& species, const Body& body) : shape(species) {
    launch(species, shape, open_box, body, {motion, rotation, extras, image});
  }
  Flight flight() const { return {motion, rotation}; }
  WholeFlight whole() const { return {shape, motion, rotation, extras.roll_axis}; }
  Vec3 end(std::uint32_t which, double time) const {
    return motion.at(time) + rotation.axis_at(time - motion.birth) * shape.arm_of(which);
  }

  BodyShape shape;
  Motion motion{};
  Rotation rotation{};
  BodyExtras extras{};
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
  const EndPair pair(a.shape, a.flight(), b.shape, b.flight(), ends, {}, horizon, 0);
  std::array<double, most_searches> times{};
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

/// By ternary search along one rod, since the distance to the other is convex there.
double gap_of_rods(const Mover& a, const Mover& b, double time) {
  const std::array first{a.end(0, time), a.end(1, time)};
  const Vec3 foot = b.end(0, time);
  const Vec3 rod = b.end(1, time) - foot;
  const auto distance = [&](double share) {
    const Vec3 point = first[0] + (first[1] - first[0]) * share - foot;
    return norm(point - rod * std::clamp(dot(point, rod) / dot(rod, rod), 0.0, 1.0));
  };
  double low = 0;
  double high = 1;
  while (high - low > 1e-13) {
    const double third = (high - low) / 3;
    distance(low + third) < distance(high - third) ? high -= third : low += third;
  }
  return distance(low) - a.shape.radius_of(0) - b.shape.radius_of(0);
}

TEST(Contact, OfTwoCapsulesIsTheFirstZeroOfTheirGapInAnyCompany) {
  Random random(5, 0, Purpose::test, 0);
  std::vector<Mover> movers;
  for (std::uint32_t id = 0; id < 402; ++id) {
    const double x = id % 2 == 0 ? 1.5 : 4.5;
    // Some pairs start parallel, and some stay so.
    const bool parallel = id % 20 < 4;
    movers.emplace_back(Species::capsule("rod", 1, 0.3, 0.2 + 2 * random.uniform()),
                        Body{.position = {x, 3, 3},
                             .velocity = random.normal_vector() * 0.4 + Vec3{3 - x, 0, 0},
                             .angular_velocity = random.normal_vector() * (id % 20 < 2 ? 0 : 3),
                             .axis = parallel ? Vec3{0, 0, 1} : random.direction()});
    movers.back().motion.id = id;
    movers.back().motion.birth = 0.01 * random.uniform();
  }
  std::vector<RodPair> pairs;
  for (std::size_t k = 0; k < movers.size(); k += 2) {
    pairs.push_back(RodPair(movers[k].whole(), movers[k + 1].whole(), {}, 3, 0));
  }
  std::vector<double> times(pairs.size() + most_searches);
  rod_contacts(pairs, times.data());
  int hits = 0;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const Mover& a = movers[2 * k];
    const Mover& b = movers[2 * k + 1];
    expect_first_zero([&](double time) { return gap_of_rods(a, b, time); },
                      std::max(a.motion.birth, b.motion.birth), times[k], 3);
    EXPECT_EQ(piece_contact(b.whole(), a.whole(), 0, {}, 3), times[k]);
    EXPECT_EQ(piece_contact(a.whole(), b.whole(), 0, {}, std::min(times[k], 3.0)), never);
    hits += times[k] < 3 ? 1 : 0;
  }
  EXPECT_GT(hits, 80);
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
      return norm(a.end(ends % 2, t) - b.end(ends / 2, t)) - a.shape.radius_of(ends % 2) -
             b.shape.radius_of(ends / 2);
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
    const double time = wall_contact(a.shape, a.flight(), face_of(face), 8).time;
    const auto height = [&](std::uint32_t end, double t) {
      return (face % 2 == 0 ? a.end(end, t)[face / 2] : 6 - a.end(end, t)[face / 2]) -
             a.shape.radius_of(end);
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
    EXPECT_EQ(wall_contact(lower.shape, lower.flight(), face_of(4), 20).time, never);
  }
}

TEST(Contact, OverlappedSpheresCollideAtOnceOnlyIfTheyClose) {
  const Species ball = Species::sphere("ball", 2);
  const Mover still(ball, {.position = {3, 3, 3}});
  const auto time = [&](Vec3 velocity) {
    const Mover other(ball, {.position = {2 + 1e-15, 3, 3}, .velocity = velocity});
    return sphere_contact(other.shape, other.flight(), still.shape, still.flight(), {});
  };
  EXPECT_EQ(time({1e-9, 1, 0}), 0);
  EXPECT_EQ(time({1e-16, 1, 0}), never);
  EXPECT_EQ(time({-1, 0, 0}), never);
  EXPECT_EQ(time({}), never);
}

}  // namespace
}  // namespace rotorgas
