#include "rotorgas/export/export.hpp"

#include <gmock/gmock.h>

#include "run/small_run.hpp"

namespace rotorgas {
namespace {

using testing::ElementsAre;
using Exports = SmallRun;

TEST_F(Exports, EachEndIsAParticleAndEachRotorABond) {
  run_gas();
  const StoredRun stored(file);
  EXPECT_EQ(exported_text(export_run(stored, folder / "all.gsd")),
            "35 particles, 10 bonds, 3 frames");
  EXPECT_EQ(exported_text(export_run(stored, folder / "gas.psf")), "35 particles, 10 bonds");
  EXPECT_EQ(export_run(stored, folder / "last.EXTXYZ", {.frames = "last"}).frames, 1U);
  EXPECT_THAT(contents(folder / "last.EXTXYZ"),
              testing::AllOf(testing::StartsWith("35\n"), testing::HasSubstr("Time=20 ")));
}

TEST_F(Exports, ARefusalNamesItsRemedyAndChangesNoFile) {
  run_gas();
  const StoredRun stored(file);
  const auto own = folder / "own.xyz";
  const auto gsd = folder / "gas.gsd";
  std::ofstream(own) << "notes";
  EXPECT_THAT(remedies_of([&] { export_run(stored, own); }), ElementsAre(Remedy::replace));
  EXPECT_THAT(remedies_of([&] { export_run(stored, gsd, {.frames = "7"}); }),
              ElementsAre(Remedy::frames));
  EXPECT_THAT(remedies_of([&] { export_run(stored, gsd, {.unwrap = true}); }),
              ElementsAre(Remedy::unwrap));
  EXPECT_EQ(contents(own), "notes");
  EXPECT_FALSE(std::filesystem::exists(gsd));
}

}  // namespace
}  // namespace rotorgas
