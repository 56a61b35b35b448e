// Regions stand in for locks: they are disjoint, and the assertions notice when they are not.

#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "engine/core.hpp"
#include "engine/gases.hpp"

namespace rotorgas::testing {
namespace {

/// An engine with a window sorted and ready to solve, on about 10 cells a side.
Engine sorted_engine() {
  const Gas gas = mixture(30, 0.01, true);
  Engine engine(gas.physics, gas.bodies);
  EngineCore& core = core_of(engine);
  core.broadphase.build({Grid(gas.physics.box, 1.5, 10000), 1, 0, 0.1}, false, core.workers);
  return engine;
}

std::set<Cell> slices_in(const Region& region) {
  std::set<Cell> slices;
  const auto along = [&](std::size_t k, std::uint32_t i) {
    return (region.extent[k].first + i) % region.period[k];
  };
  for (std::uint32_t x = 0; x < region.extent[0].count; ++x) {
    for (std::uint32_t y = 0; y < region.extent[1].count; ++y) {
      for (std::uint32_t z = 0; z < region.extent[2].count; ++z) {
        slices.insert({along(0, x), along(1, y), along(2, z)});
      }
    }
  }
  return slices;
}

TEST(Ownership, TilesFillSpaceAndOnlyNeighboursShareARegion) {
  Engine engine = sorted_engine();
  EngineCore& core = core_of(engine);
  for (const Cuts cuts : {Cuts{4, 1, 1}, Cuts{1, 1, 4}, Cuts{4, 4, 1}, Cuts{2, 4, 4}}) {
    core.tiling.lay_out(core.broadphase, cuts);
    const auto may_run_together = [&](std::size_t a, std::size_t b) {
      for (std::size_t k = 3; k-- > 0; a /= cuts[k], b /= cuts[k]) {
        if (cuts[k] == 4 && (a + 2) % 4 == b % 4) return true;
      }
      return false;
    };
    std::multiset<Cell> covered;
    for (std::size_t a = 0; a < core.tiling.size(); ++a) {
      const Tile tile = core.tiling.tile(a);
      covered.merge(slices_in(tile.own));
      EXPECT_TRUE(tile.region.holds(tile.own.extent));
      const std::set<Cell> slices = slices_in(tile.region);
      for (std::size_t b = 0; b < a; ++b) {
        if (!may_run_together(a, b)) continue;
        const Region other = core.tiling.tile(b).region;
        EXPECT_TRUE(std::ranges::none_of(slices, [&](Cell slice) { return other.holds(slice); }));
      }
    }
    const std::set<Cell> all = slices_in(Region::whole(core.broadphase.grid()));
    EXPECT_TRUE(std::ranges::equal(covered, all));
  }
}

#ifndef NDEBUG

class OwnershipDeathTest : public ::testing::Test {
 protected:
  OwnershipDeathTest() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    core.tiling.lay_out(core.broadphase, {4, 4, 1});
  }

  Engine engine = sorted_engine();
  EngineCore& core = core_of(engine);
};

TEST_F(OwnershipDeathTest, ARegionWidenedByOneCell) {
  std::vector<Tile> tiles = core.tiling.tiles();
  core.tiling.assert_regions_apart(tiles);
  ++tiles[5].region.extent[1].count;
  EXPECT_DEATH(core.tiling.assert_regions_apart(tiles), "regions overlap");
}

TEST_F(OwnershipDeathTest, ASolverThatLeavesItsRegion) {
  Tile tile = core.tiling.tile(0);
  tile.own = Region::whole(core.broadphase.grid());
  Solver solver(core.context);
  EXPECT_DEATH(solver.solve(tile), "owns");
}

TEST_F(OwnershipDeathTest, MoreScratchThanTheHistoryHas) {
  EXPECT_DEATH(core.history.scratch(std::size_t{1} << 30U), "too small");
}

#endif

}  // namespace
}  // namespace rotorgas::testing
