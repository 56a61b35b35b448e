#include <gmock/gmock.h>

#include "run/small_run.hpp"

namespace rotorgas {
namespace {

using Refusals = SmallRun;

TEST_F(Refusals, AnOutputThatExistsIsRefusedWithTypedRemedies) {
  run_gas();
  EXPECT_THAT(remedies_of([&] { run_gas(); }),
              testing::ElementsAre(Remedy::replace, Remedy::resume, Remedy::output));
  EXPECT_THAT(remedies_of([&] { copy_run(file, file); }),
              testing::ElementsAre(Remedy::replace, Remedy::output));
}

TEST(Remedies, AFrontEndPutsItsOwnWords) {
  const Advised<RunError> error({"stopped: ", Remedy::resume, " carries on"});
  EXPECT_STREQ(error.what(), "stopped: resuming carries on");
  EXPECT_EQ(error.worded([](Remedy) { return "resume=True"; }), "stopped: resume=True carries on");
}

}  // namespace
}  // namespace rotorgas
