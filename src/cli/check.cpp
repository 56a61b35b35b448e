#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "cli/command.hpp"
#include "rotorgas/setup/cost.hpp"
#include "rotorgas/setup/sweep.hpp"
#include "setup/limits.hpp"
#include "setup/text.hpp"

namespace rotorgas::cli {
namespace {

std::string core_time_text(double seconds) {
  if (seconds < 1) return "under a second";
  if (seconds < 100) return fmt::format("about {:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("about {:.0f} min", seconds / 60);
  if (seconds < 200000) return fmt::format("about {:.0f} h", seconds / 3600);
  return fmt::format("about {:.3g} days", seconds / 86400);
}

/// As comments, so that all that `check` prints is a config.
void print_estimates(const Cost& cost) {
  fmt::print("# impacts  about {:.2g}\n", cost.impacts);
  fmt::print("# time     {} on one core\n", core_time_text(cost.seconds));
  fmt::print("# memory   about {}\n", bytes_text(cost.memory));
  fmt::print("# disk     about {} ({:.0f} frames, {:.0f} samples)\n", bytes_text(cost.disk),
             cost.frames, cost.samples);
}

/// The output may be meant for another disk, so this one's lack of room is only a warning.
void check_room(const Cost& cost) {
  require_room({.memory = cost.memory}, ".");
  try {
    require_room(cost, ".");
  } catch (const InputError& error) {
    fmt::print(stderr, "rotorgas: warning: {}\n", error.what());
  }
}

/// Only placing the bodies shows whether they jam. That is quick unless there are very many.
void try_placing(const Config& config) {
  if (config.physics.body_count() <= 20000) initial_bodies(config);
}

void check_run(const Config& config) {
  const Cost cost = estimate_cost(config);
  check_room(cost);
  try_placing(config);
  fmt::print("{}\n# Estimates for {} bodies:\n", resolved_text(config),
             config.physics.body_count());
  print_estimates(cost);
}

void check_ensemble(const Sweep& sweep) {
  const auto& points = sweep.points();
  const auto replicas = static_cast<double>(sweep.replicas());
  Cost total;
  for (const SweepPoint& point : points) {
    const Cost cost = estimate_cost(point.config);
    for (const auto sum :
         {&Cost::impacts, &Cost::seconds, &Cost::frames, &Cost::samples, &Cost::disk}) {
      total.*sum += replicas * cost.*sum;
    }
    total.memory = std::max(total.memory, cost.memory);
  }
  check_room(total);
  const auto packing = [](const SweepPoint& point) {
    return point.config.physics.packing_fraction();
  };
  try_placing(std::ranges::max_element(points, {}, packing)->config);
  fmt::print("# The first point:\n{}\n", resolved_text(points[0].config));
  fmt::print("# {} points of {} replicas:\n", points.size(), sweep.replicas());
  for (std::size_t p = 0; p < std::min<std::size_t>(points.size(), 100); ++p) {
    fmt::print("#   {}", points[p].id);
    for (const Parameter& parameter : points[p].parameters) {
      fmt::print("  {} = {}", parameter.key, parameter.toml);
    }
    fmt::print("\n");
  }
  if (points.size() > 100) fmt::print("#   ...\n");
  fmt::print("\n# Estimates for all runs; memory is for the largest one:\n");
  print_estimates(total);
}

Status check(const Arguments& arguments) {
  const std::string file = arguments.text("CONFIG");
  const std::string text = read_bytes(file, limits::config_bytes);
  const Sweep sweep = Sweep::parse(text, file, arguments.list("--set"));
  for (const std::string& warning : sweep.warnings()) {
    fmt::print(stderr, "rotorgas: warning: {}\n", warning);
  }
  if (sweep.declared()) {
    check_ensemble(sweep);
  } else {
    check_run(parse_config(text, file, arguments.list("--set")));
  }
  return Status::done;
}

}  // namespace

Command check_command() {
  return {"check",
          "Validate a config, and print it in full with estimates of what it will cost",
          {"rotorgas check configs/mixture.toml",
           "rotorgas check configs/mixture.toml --set species.rotor.count=1e4 > larger.toml"},
          {{"CONFIG", Option::Kind::required, "The TOML config"},
           {"--set", Option::Kind::repeated, "Override a key of the config", "KEY=VALUE"}},
          check};
}

}  // namespace rotorgas::cli
