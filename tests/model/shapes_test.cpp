#include <gmock/gmock.h>

#include <cmath>

#include "model/axes.hpp"
#include "model/shapes/cluster.hpp"
#include "model/shapes/inertia.hpp"
#include "numerics/random.hpp"
#include "rotorgas/model/errors.hpp"
#include "rotorgas/model/validate.hpp"

namespace rotorgas {
namespace {

/// A design of every kind there is, with random sizes.
std::vector<Design> random_designs(Random& random, bool flat) {
  std::vector<Design> designs;
  for (const ShapeKind& kind : shape_kinds()) {
    Design& design = designs.emplace_back(Design{kind.name});
    for (const ShapeKey& key : kind.keys) {
      std::vector<double> numbers = key.fallback;
      for (double& number : numbers) number *= 0.5 + random.uniform();
      for (int k = 0; k < 4 && key.form == ShapeKey::Form::spheres; ++k) {
        const Vec3 place = random.direction(flat) * random.uniform();
        numbers.insert(numbers.end(), {place.x, place.y, place.z, 0.2 + random.uniform() / 2, 1});
      }
      design.values[key.name] = numbers;
    }
  }
  return designs;
}

/// How far a point is from a stretch of the z axis.
double from_stretch(Vec3 point, double half_length) {
  return norm({point.x, point.y, std::max(std::abs(point.z) - half_length, 0.0)});
}

TEST(Shapes, EachAnswerIsThatOfItsParts) {
  Random random(6, 0, Purpose::test, 0);
  for (const bool flat : {false, true, false, true}) {
    for (const Design& design : random_designs(random, flat)) {
      SCOPED_TRACE(design.kind);
      const auto shape = make_shape(design, flat);
      ASSERT_EQ(shape->fault, "");
      Vec3 moment;
      double mass = 0;
      for (const Site& site : shape->sites) {
        moment += site.position * site.mass;
        mass += site.mass;
      }
      EXPECT_NEAR(mass, shape->mass, 1e-14);
      EXPECT_LT(norm(moment), 1e-14);
      EXPECT_EQ(shape->bonds.size() + 1, shape->sites.size());

      constexpr int darts = 40000;
      const double side = 2.2 * shape->reach;
      double share = 0;
      double furthest = 0;
      for (int dart = 0; dart < darts; ++dart) {
        // A flat body lies in its own plane x = 0.
        const Vec3 point = Vec3{flat ? 0 : random.uniform() - 0.5, random.uniform() - 0.5,
                                random.uniform() - 0.5} *
                           side;
        const auto holds = [&](const Shape::Part& part) {
          return from_stretch(point - part.centre, part.half_length) < part.radius;
        };
        if (std::ranges::none_of(shape->parts, holds)) continue;
        share += 1.0 / darts;
        furthest = std::max(furthest, norm(point));
        const auto [radius, length, middle] = shape->hull;
        ASSERT_LE(from_stretch(point - Vec3{0, 0, middle}, length / 2), radius);
      }
      EXPECT_NEAR(shape->volume / std::pow(side, flat ? 2 : 3), share,
                  4 * std::sqrt(share * (1 - share) / darts));
      EXPECT_THAT(furthest / shape->reach, testing::AllOf(testing::Gt(0.9), testing::Le(1)));
    }
  }
}

TEST(Shapes, AQuaternionTurnsTheSpheresAsTheyWereGiven) {
  Random random(7, 0, Purpose::test, 0);
  for (const Design& design : random_designs(random, false)) {
    const Species kind{"", 1, make_shape(design)};
    const Quaternion turn =
        Axes::of(Quaternion{random.normal(), random.normal(), random.normal(), 1}).quaternion();
    Body body;
    set_orientation(kind, body, turn);
    for (std::size_t k = 0; k < 4; ++k) EXPECT_NEAR(orientation_of(kind, body)[k], turn[k], 1e-14);
    const std::vector<Site>& given = kind.shape->given;
    const Vec3 across = end_offset(kind, body, kind.ends() - 1) - end_offset(kind, body, 0);
    EXPECT_LT(norm(across - Axes::of(turn).to_world(given.back().position - given[0].position)),
              1e-14);
  }
}

TEST(Shapes, ADesignThatNoShapeHasIsRefused) {
  EXPECT_THROW(make_shape({"cube"}), InputError);
  EXPECT_THROW(make_shape({"sphere", {{"length", {1}}}}), InputError);
  EXPECT_THROW(make_shape({"rotor", {{"end_radius", {1}}}}), InputError);
  EXPECT_THROW(make_shape({"cluster", {{"spheres", {0, 0, 0, 1}}}}), InputError);
}

TEST(Shapes, ThoseOfSpaceAndOfThePlaneDoNotMix) {
  for (const Species& kind :
       {Species::sphere("a", 1, 0.75), Species::rotor("a", 1), Species::capsule("a", 1),
        Species::cluster("a", 1, {{}, {{1, 0, 0}}, {{0, 1, 0}}})}) {
    Physics plane{{{9, 9, 9}}};
    plane.flatten();
    plane.species = {kind};
    EXPECT_THROW(validate(plane), InputError);
    plane.flatten();
    EXPECT_NO_THROW(validate(plane));
    EXPECT_THROW(validate({{{9, 9, 9}}, plane.species}), InputError);
  }
}

TEST(Cluster, TwoSpheresAreARotor) {
  for (const double bond : {0.1, 0.3, 0.7, 0.95, 2.0}) {
    const Species rotor = Species::rotor("", 1, {0.6, 0.35}, {1.2, 0.3}, bond);
    const Vec3 far{3, -1, 2};
    const Species pair =
        Species::cluster("", 1, {{far + normalized({1, 2, 3}) * bond, 0.6, 1.2}, {far, 0.35, 0.3}});
    EXPECT_FALSE(pair.is_top());
    EXPECT_NEAR(pair.volume(), rotor.volume(), 1e-13);
    EXPECT_NEAR(pair.arm(1), rotor.arm(1), 1e-14);
    EXPECT_LT(norm(pair.moments() - rotor.moments()), 1e-14);
  }
}

TEST(Cluster, VolumeIsThatOfTheUnion) {
  Random random(5, 0, Purpose::test, 0);
  const auto in_cube = [&] { return Vec3{random.uniform(), random.uniform(), random.uniform()}; };
  for (const std::size_t count : {3, 5, 12, 40}) {
    std::vector<Site> spheres(count);
    for (Site& site : spheres)
      site = {in_cube() * 0.9 + Vec3{0.55, 0.55, 0.55}, 0.25 + 0.3 * random.uniform()};
    spheres.push_back(spheres[0]);
    constexpr int darts = 100000;
    double share = 0;
    for (int dart = 0; dart < darts; ++dart) {
      const Vec3 point = in_cube() * 2;
      const auto holds = [&](const Site& site) {
        return norm(point - site.position) < site.radius;
      };
      share += std::ranges::any_of(spheres, holds) ? 1.0 / darts : 0;
    }
    const double volume = union_volume(spheres);
    EXPECT_NEAR(volume / 8, share, 4 * std::sqrt(share * (1 - share) / darts));
    const Axes turn = Axes::of(Quaternion{1, 2, 3, 4});
    for (Site& site : spheres) site.position = turn.to_world(site.position);
    EXPECT_NEAR(union_volume(spheres), volume, 1e-12);
  }
}

TEST(Cluster, FreedomDoesNotDependOnUnitsOrFrame) {
  for (const double unit : {1.0, 3e-10, 1e7}) {
    const auto freedom = [&](double bend) {
      const Axes turn = Axes::of(Quaternion{1, 2, 3, 4});
      std::vector<Site> spheres;
      for (const Vec3 place : {Vec3{0, 0, -1}, Vec3{bend, 0, 0.1}, Vec3{0, 0, 1}}) {
        spheres.push_back({turn.to_world(place * unit), unit / 2, unit * unit});
      }
      return Species::cluster("", 1, spheres, false).shape->smooth_freedom;
    };
    EXPECT_EQ(freedom(0), 2);
    EXPECT_EQ(freedom(1e-7), 3);
  }
}

}  // namespace
}  // namespace rotorgas
