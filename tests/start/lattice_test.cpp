#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "config/sample.hpp"
#include "rotorgas/start/start.hpp"
#include "start/gaps.hpp"

namespace rotorgas {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Config crystal(const std::string& lattice, int spheres, int rotors, double packing,
               std::vector<std::string> more = {}) {
  more.insert(more.begin(), {"initial.lattice=" + lattice, "box.boundary=periodic",
                             "species.sphere.count=" + std::to_string(spheres),
                             "species.rotor.count=" + std::to_string(rotors)});
  if (packing > 0) more.push_back("box.packing_fraction=" + std::to_string(packing));
  return sample_with(more);
}

TEST(Lattice, HasTheTextbookNeighboursUpToClosePacking) {
  struct Case {
    const char* name;
    int count;
    int neighbours;
    double closest;
  };
  constexpr double pi = std::numbers::pi;
  for (const Case& known :
       {Case{"sc", 125, 6, pi / 6}, Case{"bcc", 128, 8, pi * std::sqrt(3) / 8},
        Case{"fcc", 256, 12, pi / std::sqrt(18)}, Case{"hcp", 180, 12, pi / std::sqrt(18)},
        Case{"hcp", 256, 12, pi / std::sqrt(18)}}) {
    SCOPED_TRACE(known.name);
    const Config config = crystal(known.name, known.count, 0, known.closest - 1e-5);
    EXPECT_THAT(config.warnings, IsEmpty());
    const std::vector<Body> bodies = initial_bodies(config);
    const double spacing = std::cbrt(known.closest / config.physics.packing_fraction());
    EXPECT_NEAR(least_gap(config.physics, bodies), spacing - 1, 1e-12);
    for (const Body& body : bodies) {
      const auto touches = [&](const Body& other) {
        return norm(nearest_image(config.physics.box, body.position - other.position)) < 1.001;
      };
      EXPECT_EQ(std::ranges::count_if(bodies, touches) - 1, known.neighbours);
    }
    EXPECT_THAT(refusal([&] { crystal(known.name, known.count, 0, known.closest + 1e-3); }),
                HasSubstr("would overlap"));
  }
}

TEST(Lattice, PacksRotorsAsCloselyAsSpheres) {
  for (const char* lattice : {"fcc", "hcp"}) {
    for (const double packing : {0.1, 0.5, 0.6, 0.74}) {
      const Config config = crystal(lattice, 0, 256, packing);
      EXPECT_THAT(config.warnings, IsEmpty());
      EXPECT_GT(least_gap(config.physics, initial_bodies(config)), 0) << lattice << packing;
    }
  }
  const Config fused = crystal("hcp", 0, 180, 0.77, {"species.rotor.bond_length=0.6"});
  EXPECT_GT(least_gap(fused.physics, initial_bodies(fused)), 0);
}

TEST(Lattice, HasNoOverlapAndReadsBackForAnyCountShapeAndWalls) {
  const std::vector<std::vector<std::string>> shapes{
      {"species.rotor.count=0"},
      {"species.sphere.count=0", "species.rotor.bond_length=0.3"},
      {"species.sphere.count=0", "species.rotor.bond_length=1.4"},
      {"species.sphere.count=0", "species.rotor.end_radius=[0.5,0.4]",
       "species.rotor.end_mass=[1,9]"},
      {"species.sphere.radius=0.45"}};
  int count = 61;
  for (const char* lattice : {"sc", "bcc", "fcc", "hcp"}) {
    for (const char* boundary : {"periodic", "wall", "[periodic,wall,periodic]"}) {
      for (std::vector<std::string> settings : shapes) {
        settings.push_back(std::string("box.boundary=") + boundary);
        SCOPED_TRACE(lattice + testing::PrintToString(settings) + std::to_string(++count));
        const Config config = crystal(lattice, count, count, 0.27, settings);
        const std::vector<Body> bodies = initial_bodies(config);
        EXPECT_GT(least_gap(config.physics, bodies), 0);
        EXPECT_NEAR(config.physics.packing_fraction(), 0.27, 1e-12);
        EXPECT_THAT(config.warnings, testing::Not(testing::Contains(HasSubstr("strains"))));
        EXPECT_EQ(initial_bodies(parse_config(resolved_text(config))), bodies);
      }
    }
  }
}

TEST(Lattice, MixesSpeciesAndPushesApartWhatDoesNotFit) {
  const Config config = crystal("fcc", 128, 128, 0.58);
  std::string note;
  const std::vector<Body> bodies = initial_bodies(config, [&](const auto& text) { note = text; });
  EXPECT_GT(least_gap(config.physics, bodies), 0);
  EXPECT_THAT(note, HasSubstr("moved"));
  for (std::size_t k = 0; k < 3; ++k) {
    const auto low_rotor = [&](const Body& body) {
      return body.species == 0 && body.position[k] < config.physics.box.size[k] / 2;
    };
    EXPECT_NEAR(std::ranges::count_if(bodies, low_rotor), 64, 16);  // 4 standard deviations
  }
}

TEST(Lattice, SpreadsVacanciesEvenlyAndNamesFullCounts) {
  const Config config = crystal("fcc", 2048 - 64, 0, 0.6);
  EXPECT_THAT(config.warnings, ElementsAre(AllOf(HasSubstr("64 of the 2048 sites"),
                                                 HasSubstr("are 1792 and 2048"))));
  std::array<int, 64> blocks{};
  for (const Body& body : initial_bodies(config)) {
    const Vec3 at = body.position * (4 / config.physics.box.size.x);
    ++blocks[static_cast<int>(at.x) + 4 * static_cast<int>(at.y) + 16 * static_cast<int>(at.z)];
  }
  EXPECT_THAT(blocks, testing::Each(31));
}

TEST(Lattice, NeverChangesAGivenSize) {
  EXPECT_THAT(crystal("fcc", 512, 0, 0, {"box.size=[6,6,12]"}).warnings, IsEmpty());
  const Config strained = crystal("fcc", 256, 0, 0, {"box.size=[6,6,6.3]"});
  EXPECT_EQ(strained.physics.box.size, (Vec3{6, 6, 6.3}));
  EXPECT_THAT(strained.warnings, ElementsAre(HasSubstr("strains it by 5%")));
  EXPECT_GT(least_gap(strained.physics, initial_bodies(strained)), 0);
  EXPECT_THAT(refusal([] { crystal("hcp", 256, 0, 0, {"box.size=5.7"}); }),
              HasSubstr("does not suit the lattice"));
  EXPECT_THAT(
      refusal([] { crystal("fcc", 1, 0, 0.1, {"body=[{species='sphere', position=[1,1,1]}]"}); }),
      HasSubstr("cannot go with given ones"));
}

}  // namespace
}  // namespace rotorgas
