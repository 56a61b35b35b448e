#include "engine/schedule/governor.hpp"

#include <gtest/gtest.h>

namespace rotorgas::testing {
namespace {

/// The share of a minute's windows that run on one thread, if all threads keep up `pace`.
double share_alone(Governor& governor, double pace) {
  constexpr int windows = 30000;
  int alone = 0;
  for (int window = 0; window < windows; ++window) {
    alone += governor.wants_one_thread() ? 1 : 0;
    governor.note(0.002 * (governor.wants_one_thread() ? 0.85 : pace), 0.002);
  }
  return 1.0 * alone / windows;
}

TEST(Governor, GivesUpThreadsWhileTheCoresAreTakenAndThenTakesThemBack) {
  Governor governor;
  EXPECT_EQ(share_alone(governor, 1.5), 0);
  EXPECT_GT(share_alone(governor, 0.8), 0.97);
  EXPECT_LT(share_alone(governor, 1.5), 0.11);
}

}  // namespace
}  // namespace rotorgas::testing
