#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "rotorgas/config/config.hpp"
#include "rotorgas/model/remedies.hpp"
#include "rotorgas/run/run.hpp"

namespace rotorgas {

/// A folder of its own for each test, and a gas that runs in a few milliseconds.
class SmallRun : public testing::Test {
 protected:
  SmallRun() { std::filesystem::create_directories(folder); }
  ~SmallRun() override { std::filesystem::remove_all(folder); }

  /// Runs the gas into `file`.
  void run_gas(const std::vector<std::string>& overrides = {}) const {
    run(parse_config(gas, "gas.toml", overrides), file);
  }

  static std::string contents(const std::filesystem::path& path) {
    std::ifstream stream(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
  }

  /// The remedies of the InputError that `action` throws, whose own words must name no flag.
  template <class Action>
  static std::vector<Remedy> remedies_of(const Action& action) {
    try {
      action();
    } catch (const InputError& error) {
      EXPECT_EQ(std::string(error.what()).find(" --"), std::string::npos) << error.what();
      if (const auto* advice = dynamic_cast<const Advice*>(&error)) return advice->remedies();
    }
    return {};
  }

  const std::string gas = R"(
run.time = 20.0
output.snapshot_interval = 10.0
box.size = 8.0
species.rotor = {shape = "rotor", count = 10}
species.sphere = {shape = "sphere", count = 15}
)";
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("rotorgas-run-" + std::to_string(getpid()));
  const std::filesystem::path file = folder / "gas.h5md";
};

}  // namespace rotorgas
