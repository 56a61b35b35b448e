#include "rotorgas/config/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/reading.hpp"
#include "observe/register.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

void validate_start(const InitialConfig& start, std::size_t species) {
  const auto unknown = [&](const Body& body) { return body.species >= species; };
  if (std::ranges::any_of(start.bodies, unknown)) {
    throw InputError(fmt::format("a given body is not of one of the {} species", species));
  }
  if (!start.thermal()) return;
  const auto usable = [](double temperature) {
    return temperature >= 0 && std::isfinite(temperature);
  };
  for (const auto* temperatures : {&start.temperature, &start.rotational_temperature}) {
    if (temperatures->size() >= species && std::ranges::all_of(*temperatures, usable)) continue;
    throw InputError(fmt::format(
        "initial.{}temperature needs a finite value of 0 or more for each of the {} species",
        temperatures == &start.temperature ? "" : "rotational_", species));
  }
}

/// A section of `config` as a file would give it, so that the table of keys can check it.
Node as_written(const Keys<Config>& keys, const Config& config) {
  ResolvedTable table;
  keys.write(table, config, config);
  Node node;
  for (const ResolvedKey& entry : table.keys) {
    if (entry.value) node.children.emplace_back(parse_value(*entry.value)).key = entry.key;
  }
  return node;
}

}  // namespace

void validate(const Config& config) {
  validate(config.physics);
  for (const Stage& stage : config.stages) {
    validate(stage.physics);
    const bool is_timed = !stage.physics.box.compression && &stage != &config.stages.back();
    if (is_timed && !(stage.time > 0 && std::isfinite(stage.time))) {
      throw InputError("each stage but the last needs a time, or a compression");
    }
  }
  if (config.physics.box.compression) throw InputError("a compression belongs in a stage");
  validate_start(config.initial, config.physics.species.size());

  for (const auto& entry : config.observe) {
    if (std::ranges::count(declared_observe_keys(), entry.first, &ObserveKey::name) == 0) {
      throw InputError("observe has no key named " + entry.first);
    }
  }

  const Node run = as_written(run_keys(), config);
  const Node observe = as_written(observe_keys(), config);
  Node output = as_written(output_keys(), config);
  // Code may ask for what a file cannot: any checkpoints, the last sample alone, the start alone.
  output.erase("checkpoint_seconds");
  if (config.sample_interval == 0) output.erase("sample_interval");
  Diagnostics diagnostics("the config");
  Config scratch{.physics = config.physics};
  if (!config.target.empty() && !(config.max_time > 0)) {
    throw InputError("a config with a target needs a max_time");
  }
  if (config.time != 0 || !config.target.empty()) {
    read_schedule({&run, "run", {}, diagnostics}, {&output, "output", {}, diagnostics}, scratch);
  }
  observe_keys().read({&observe, "observe", {}, diagnostics}, scratch, config);
  diagnostics.raise();
}

}  // namespace rotorgas
