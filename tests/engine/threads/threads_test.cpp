// Short runs on several threads: a program of its own, so that scripts/sanitize threads builds
// little.

#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <atomic>

#include "engine/core.hpp"
#include "engine/gases.hpp"

namespace rotorgas::testing {
namespace {

TEST(Threads, DomainsSideBySideGiveTheBitsOfOne) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 4);
  Effort stats;
  for (const bool periodic : {true, false}) {
    const Gas gas = mixture(1000, 0.1, periodic, {.restitution = 0.8});
    Engine whole(gas.physics, gas.bodies, {.tiles = 1});
    tbb::task_arena(1).execute([&] { whole.advance_to(1); });
    for (const int tiles : {4, 8, 32}) {
      Engine engine(gas.physics, gas.bodies, {.window = 0.25, .tiles = tiles});
      std::atomic<std::int64_t> seen = 0;
      tbb::task_arena(4).execute([&] {
        engine.advance_to(1, [&](std::span<const Impact> impacts) { seen += std::ssize(impacts); });
        EXPECT_EQ(engine.state_hash(), whole.state_hash());
      });
      EXPECT_EQ(core_of(engine).workers.threads(), 4U);
      EXPECT_GT(core_of(engine).domains.size(), 2U);
      EXPECT_EQ(seen.load(), whole.counts().impacts + whole.counts().wall_impacts);
      stats += core_of(engine).effort;
    }
  }
  EXPECT_GT(stats.undone, 50);
  EXPECT_GT(stats.cancelled, 50);
  EXPECT_GT(stats.letters, 50);
}

}  // namespace
}  // namespace rotorgas::testing
