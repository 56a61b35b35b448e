// Windows that fail and are tried again end as if they never had.

#include <gtest/gtest.h>

#include "engine/core.hpp"
#include "engine/gases.hpp"

namespace rotorgas::testing {
namespace {

std::int64_t windows_abandoned(Engine& engine, WindowFailure::Kind kind) {
  return core_of(engine).abandoned[static_cast<std::size_t>(kind)];
}

TEST(Retry, FullHistoryAndFullGuestListsChangeNoBit) {
  // Kicks fill the history, and rotors too large for their cells fill the guest lists.
  Gas gas = mixture(150, 0.1, true);
  gas.physics.thermostat = {.temperature = 1, .rate = 200};
  gas.time = 0.1;
  Engine calm(gas.physics, gas.bodies, {.window = 0.005, .tiles = 1, .cell = 2.5});
  calm.advance_to(gas.time);
  ASSERT_EQ(core_of(calm).abandoned, decltype(core_of(calm).abandoned){});

  for (const int tiles : {1, 8}) {
    Engine engine(gas.physics, gas.bodies, {.window = gas.time, .tiles = tiles, .cell = 1.1});
    engine.advance_to(gas.time);
    EXPECT_GT(windows_abandoned(engine, WindowFailure::Kind::guest_lists_full), 0) << tiles;
    EXPECT_GT(windows_abandoned(engine, WindowFailure::Kind::history_full), 0) << tiles;
    EXPECT_GT(core_of(engine).windows, 1);
    EXPECT_EQ(engine.counts(), calm.counts());
    EXPECT_EQ(engine.bodies(), calm.bodies());
  }
}

}  // namespace
}  // namespace rotorgas::testing
