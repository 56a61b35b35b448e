#include "spatial/point_hash.hpp"

#include <gtest/gtest.h>

#include "numerics/random.hpp"

namespace rotorgas {
namespace {

TEST(PointHash, FindsWhatTryingEveryPointAndImageFinds) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed, 0, Purpose::test, 0);
    Box box;
    for (std::size_t k = 0; k < 3; ++k) {
      box.size[k] = 1 + 12 * random.uniform();
      box.periodic[k] = random.uniform() < 0.6;
    }
    std::vector<Vec3> points(150);
    for (Vec3& point : points) {
      for (std::size_t k = 0; k < 3; ++k) point[k] = box.size[k] * (1.2 * random.uniform() - 0.1);
    }
    const double range = 0.3 + 1.5 * random.uniform();
    const PointHash hash(box, points, range * (0.5 + random.uniform()));
    const auto images = [&](std::size_t k) { return box.periodic[k] ? 3 : 0; };
    for (const Vec3& place : std::span(points).first(10)) {
      std::vector<int> found(points.size());
      hash.for_each_near(place, range, [&](std::uint32_t index, Vec3) { ++found[index]; });
      std::vector<int> expected(points.size());
      for (int x = -images(0); x <= images(0); ++x) {
        for (int y = -images(1); y <= images(1); ++y) {
          for (int z = -images(2); z <= images(2); ++z) {
            const Vec3 shift{x * box.size.x, y * box.size.y, z * box.size.z};
            for (std::size_t i = 0; i < points.size(); ++i) {
              expected[i] += norm(points[i] + shift - place) < range ? 1 : 0;
            }
          }
        }
      }
      ASSERT_EQ(found, expected) << "seed " << seed;
    }
  }
}

TEST(Grid, RangesOverEveryCellWhereACoordinateIsTooVastToTellThemApart) {
  const Grid grid({{10, 10, 10}, {true, false, false}}, 1, 1000);
  for (const double place : {1e17, -1e17, 6e21, -1e300}) {
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const CellRange range = grid.range(axis, place - 1, place + 1);
      EXPECT_EQ(range.first, 0) << place;
      EXPECT_EQ(range.count, 10) << place;
    }
  }
}

TEST(Grid, HasCellsForTheBodiesRatherThanTheVolume) {
  EXPECT_LE(Grid({{1e6, 1e6, 1e6}, {true, false, true}}, 1, 1000).cell_count(), 1000);
}

}  // namespace
}  // namespace rotorgas
