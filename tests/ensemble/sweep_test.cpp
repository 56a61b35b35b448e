#include "rotorgas/ensemble/sweep.hpp"

#include <gmock/gmock.h>

#include "config/sample.hpp"
#include "ensemble/sweep_source.hpp"

namespace rotorgas {
namespace {

using testing::HasSubstr;

const std::string two_keys =
    "[sweep]\n\"box.packing_fraction\" = [0.1, 0.2]\nimpact.restitution = [1, 0.5, 1.0]\n";

Sweep sweep_with(const std::string& more, const std::vector<std::string>& settings = {}) {
  return Sweep::parse(sample_config + more, "gas.toml", settings);
}

TEST(Sweep, HasEveryCombinationOnce) {
  const Sweep sweep = sweep_with(two_keys, {"ensemble.replicas=1e1"});
  EXPECT_EQ(sweep.replicas(), 10U);
  ASSERT_EQ(sweep.points().size(), 4U);
  const SweepPoint& point = sweep.points()[1];
  EXPECT_EQ(point.parameters[0].key, "box.packing_fraction");
  EXPECT_EQ(point.parameters[1].toml, "0.5");
  EXPECT_NEAR(point.config.physics.packing_fraction(), 0.1, 1e-15);
  EXPECT_EQ(point.config.physics.law.restitution, 0.5);
  EXPECT_EQ(point.config.snapshot_interval, 0);
  EXPECT_EQ(sweep_with(two_keys, {"impact.restitution=0.7"}).points().size(), 2U);
  EXPECT_EQ(sweep_with(two_keys, {"sweep.box.packing_fraction=[0.1,0.2,0.3]"}).points().size(), 6U);
  EXPECT_THAT(refusal([] { sweep_with("[sweep]\n'impact.restitution' = [1,\n2]"); }),
              HasSubstr("line 13: impact.restitution: must be from 0 to 1"));
}

TEST(Sweep, APointKeepsItsIdentityWhateverSurroundsIt) {
  const SweepPoint swept = sweep_with(two_keys).points()[2];
  const SweepPoint alone =
      sweep_with("", {"box.packing_fraction=0.2", "run.time=5", "output.sample_interval=1"})
          .points()[0];
  EXPECT_EQ(swept.id, alone.id);
  EXPECT_EQ(swept.stream(3), alone.stream(3));
  EXPECT_NE(swept.stream(3), swept.stream(4));
  EXPECT_NE(swept.stream(3), sweep_with(two_keys).points()[3].stream(3));
  // Finished ensembles depend on these values.
  EXPECT_EQ(swept.id, "160c865d1f96b613");
  EXPECT_EQ(swept.stream(3), 264832779853298734U);

  const Sweep times = sweep_with("[sweep]\n'run.time' = [1, 2]");
  EXPECT_NE(times.points()[0].id, times.points()[1].id);
  EXPECT_EQ(times.points()[0].stream(0), times.points()[1].stream(0));
}

TEST(Sweep, TellsOtherPhysicsFromADroppedPoint) {
  const SweepPoint old = sweep_with("[sweep]\n'box.packing_fraction' = [0.3]").points()[0];
  EXPECT_FALSE(foreign_physics(sweep_with(two_keys), old));
  const auto found = foreign_physics(sweep_with(two_keys, {"species.sphere.mass=2"}), old);
  EXPECT_EQ(found.value_or(Difference{}).key, "species.sphere.mass");
}

}  // namespace
}  // namespace rotorgas
