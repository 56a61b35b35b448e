#include "migrate/defaults.hpp"

#include <gtest/gtest.h>

#include "config/sample.hpp"

namespace rotorgas::migrate {
namespace {

TEST(Defaults, ARunKeepsThoseThatItBeganWith) {
  const Config wanted = sample_with({"thermostat.temperature=1"});
  const auto after = [&](const std::string& rate, const std::string& equilibration) {
    return as_stored(wanted, sample_with({"thermostat.temperature=1", "thermostat.rate=" + rate,
                                          "run.equilibration=" + equilibration}));
  };
  const auto rate_of = [](const Config& config) {
    return config.physics.thermostat.value_or(Thermostat{.rate = -1}).rate;
  };
  ASSERT_NE(rate_of(wanted), 0.1);
  EXPECT_EQ(rate_of(after("0.1", "0")), 0.1);
  EXPECT_EQ(after("0.1", "0").equilibration, 0);
  EXPECT_EQ(rate_of(after("0.2", "1")), rate_of(wanted));
  EXPECT_FALSE(after("0.2", "1").equilibration);
}

TEST(Defaults, APointKeepsItsPlainNames) {
  Config config = sample_with({}, "[species.\"a–b\"]\nshape = 'sphere'\ncount = 1\n");
  const Config stored = sample_with({}, "[species.a-b]\nshape = 'sphere'\ncount = 1\n");
  std::string key = "species.\"a–b\".mass";
  ASSERT_NE(resolved_text(config), resolved_text(stored));
  EXPECT_TRUE(point_as_stored(config, {&key}, stored));
  EXPECT_EQ(resolved_text(config), resolved_text(stored));
  EXPECT_EQ(key, "species.a-b.mass");
  EXPECT_FALSE(point_as_stored(config, {&key}, stored));
}

}  // namespace
}  // namespace rotorgas::migrate
