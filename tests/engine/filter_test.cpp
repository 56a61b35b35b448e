// The float filters drop no true contact. Pairs are built to graze, which leaves only the margins
// between a hit and a miss.

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <array>

#include "engine/gases.hpp"
#include "engine/search/window_frame.hpp"

namespace rotorgas::testing {
namespace {

struct FilterVerdict {
  bool bodies;  ///< the filter of whole bodies kept the pair
  bool ends;    ///< the sieve kept it, and the filter of ends kept the two that graze
};

/// Filters two bodies of which an end each pass at `gap`, at some time in the window. If they are
/// `driven`, the grid falls and leans, and they may meet across the sliding boundary.
FilterVerdict filter_graze(std::uint64_t seed, double gap, bool driven = false) {
  Random random(seed, 0, Purpose::test, 0);
  const double side = one_of(random, {200.0, 3000.0, 1e6});
  Box box{{side, side, side}, {true, true, true}};
  if (driven) {
    box.size.x *= one_of(random, {0.5, 1.0, 3.0});
    box.gravity.z = one_of(random, {0.0, -3.0});
    box.shear_rate = one_of(random, {0.0, 0.01, -0.3, 0.7});
    box.shear_offset = side * random.normal();
  }
  const EpochFrame epoch({.box = box}, 8);
  const WindowFrame frame(Grid(box, 2, 1000), driven ? 0.7 : 1, 5, 6, &epoch);
  const double time = 5 + one_of(random, {0.0, 1.0, random.uniform(), random.uniform()});
  const Vec3 normal = random.direction();
  const Vec3 place = Vec3{random.uniform(), random.uniform(), one_of(random, {0.0, 0.7})} * side;
  const double speed = one_of(random, {0.0, 0.1, 5.0});
  const double spin = one_of(random, {0.0, 0.05, 0.5, 5.0});

  std::array<Probe, 2> probes{};
  std::uint32_t pair_of_ends = 0;
  for (std::uint32_t k = 0; k < 2; ++k) {
    const BodyShape shape(
        one_of(random, {Species::sphere("ball", 1), Species::rotor("rotor", 1),
                        Species::rotor("pear", 1, {0.6, 0.35}, {1.2, 0.3}, 0.7)}));
    const std::uint32_t end = shape.turns ? one_of(random, {0U, 1U}) : 0;
    pair_of_ends += end << k;
    Rotation rotation{random.direction(), {}, 0, 0};
    rotation.set_momentum(shape, random.normal_vector() * (spin / shape.inverse_inertia));
    const Vec3 velocity =
        cross(normal, random.normal_vector()) * speed + box.flow(place) - epoch.falling(time);
    const Vec3 centre = place + normal * ((k == 0 ? 1 : -1) * (shape.radius_of(end) + gap / 2)) -
                        rotation.axis_at(time - 4) * shape.arm_of(end);
    const double layer = driven ? one_of(random, {0.0, 1.0, -2.0}) : 0;
    const Motion motion = epoch.slid(
        {4, centre - velocity * (time - 4) + Vec3{0, layer * side, 0}, velocity, k, 0}, layer);
    Probe& probe = probes[k];
    frame.proxy(shape, motion, k).store(probe.body);
    const double from = one_of(random, {frame.begin, time});
    frame.follow_ends(shape, {motion, rotation}, from, probe);
    probe.from = frame.moment(from);
    probe.until = one_of(random, {0.5F, frame.moment(time)});
    probe.entry = probe.skip = k;
  }

  const Filter filter{probes.data(),
                      {frame.step[0], frame.step[1], frame.step[2]},
                      false,
                      seed % 2 == 0 ? frame.upright : Lean{}};
  std::array<std::uint32_t, block_size> entries{1};
  std::array<std::uint8_t, 16> numbers{};
  const SlotBlocks blocks{entries.data(), numbers.data(), 1};
  std::array<std::uint32_t, 3 * block_size> owners{};
  std::array<std::uint32_t, 3 * block_size> masks{};
  const FilterHits hits{owners.data(), masks.data()};
  const std::array proxies{probes[0].body, probes[1].body};
  const bool bodies = meet_bodies(filter, proxies.data(), blocks, hits) == 1;

  std::array<std::array<std::uint32_t, 3 * block_size>, 3> places{};
  for (std::size_t k = 0; k < 3; ++k) places[k][1] = probes[1].body.place[k];
  std::array<float, 3 * block_size> radii{0, probes[1].swept_radius};
  const SweptSpheres spheres{{places[0].data(), places[1].data(), places[2].data()}, radii.data()};
  const EntryRun run{1, 2};
  const std::uint32_t stop = 1;
  std::array<std::uint32_t, 3 * block_size> kept{};
  SlotBlocks sifted{kept.data(), numbers.data(), 0};
  sifted.count = sift_bodies(filter, spheres, {&run, &stop, 1}, sifted);
  const std::array ends{probes[0].ends[0], probes[0].ends[1], probes[1].ends[0], probes[1].ends[1]};
  return {bodies,
          meet_ends(filter, ends.data(), sifted, hits) == 1 && (masks[0] >> pair_of_ends) % 2 == 1};
}

TEST(Filters, KeepEveryGrazeAndDropClearMisses) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    int grazes_dropped = 0;
    int misses_kept = 0;
    for (std::uint64_t seed = 0; seed < 4000; ++seed) {
      const FilterVerdict graze = filter_graze(seed, 0);
      grazes_dropped += graze.bodies && graze.ends ? 0 : 1;
      const FilterVerdict driven = filter_graze(seed, 0, true);
      grazes_dropped += driven.bodies && driven.ends ? 0 : 1;
      const FilterVerdict miss = filter_graze(seed, 4);
      misses_kept += miss.bodies || miss.ends ? 1 : 0;
    }
    EXPECT_EQ(grazes_dropped, 0) << hwy::TargetName(target);
    EXPECT_EQ(misses_kept, 0) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace rotorgas::testing
