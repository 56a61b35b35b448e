#include "rotorgas/setup/config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "rotorgas/model/errors.hpp"
#include "rotorgas/setup/cost.hpp"
#include "setup/digest.hpp"
#include "setup/reading.hpp"
#include "setup/text.hpp"

namespace rotorgas {
namespace {

void read_schedule(const Section& run, const Section& output, Config& config) {
  run.require("time", "say how long the run lasts, as in [run] time = 100");
  config.time = run.number("time", duration).value_or(0);
  config.equilibration = run.number("equilibration", duration_or_zero).value_or(0);
  if (config.time > 0 && config.equilibration >= config.time) {
    run.error("equilibration",
              fmt::format("must be less than run.time ({:g}), which includes it", config.time));
  }
  config.tuning.window = run.number("window", duration);
  if (const auto tiles = run.integer("tiles", 1, 65536)) config.tuning.tiles = *tiles;
  config.snapshot_interval = output.number("snapshot_interval", duration_or_zero).value_or(0);
  config.sample_interval = output.number("sample_interval", duration).value_or(0);
  config.checkpoint_seconds =
      output.number("checkpoint_seconds", {1e-6, 1e9}).value_or(config.checkpoint_seconds);

  const auto limit = [&](const Section& table, const char* key, double interval, double most,
                         const char* what) {
    if (interval == 0 || config.time / interval <= most) return;
    table.error(key, fmt::format("makes {:.3g} {}, and the limit is {:g}", config.time / interval,
                                 what, most));
  };
  limit(output, "snapshot_interval", config.snapshot_interval, limits::frames, "frames");
  limit(output, "sample_interval", config.sample_interval, limits::samples, "samples");
  limit(run, "window", config.tuning.window.value_or(0), 1e12, "windows");
}

void read_observe(const Section& top, ObserveConfig& observe) {
  const Section table =
      top.section("observe", {"pair_distribution", "correlations", "profiles", "impact_log"});
  observe.pair_distribution = table.flag("pair_distribution").value_or(false);
  observe.correlations = table.flag("correlations").value_or(false);
  observe.profiles = table.flag("profiles").value_or(false);
  observe.impact_log = table.flag("impact_log").value_or(false);
}

std::uint64_t digest_of(const std::vector<Body>& bodies) {
  Digest digest;
  for (const Body& body : bodies) {
    digest.add(body.species);
    for (const Vec3 v : {body.position, body.velocity, body.angular_velocity, body.axis}) {
      for (std::size_t k = 0; k < 3; ++k) digest.add(std::bit_cast<std::uint64_t>(v[k] + 0.0));
    }
  }
  return digest.value();
}

/// Checks the given bodies, whose faults belong to the file that they came from.
void adopt_bodies(GivenBodies given, const Section& initial, Config& config) {
  InitialConfig& start = config.initial;
  if (!start.from) {
    start.bodies = settle_bodies(std::move(given), config.physics, initial.faults());
    return;
  }
  Faults faults(given.origin);
  config.warnings = given.warnings;
  start.bodies = settle_bodies(std::move(given), config.physics, faults);
  config.warnings.insert(config.warnings.end(), faults.warnings().begin(), faults.warnings().end());
  try {
    faults.raise();
  } catch (const InputError& error) {
    return initial.error("from", error.what());
  }
  const std::uint64_t digest = digest_of(start.bodies);
  if (initial.has("from_digest") && start.from_digest != digest) {
    initial.error("from_digest",
                  "initial.from holds other bodies now; remove this key to use them");
  }
  start.from_digest = digest;
}

void check_cost(const Section& run, const Section& output, const Config& config) {
  const Cost cost = estimate_cost(config);
  if (!(cost.impacts <= limits::impacts)) {
    return run.error("time", fmt::format("needs about {:.1e} impacts, and the limit is {:g}; is it "
                                         "in the units of the lengths, masses and temperatures?",
                                         cost.impacts, limits::impacts));
  }
  if (constexpr double year = 3.156e7; cost.seconds > year) {
    run.warn("time", fmt::format("needs about {:.1e} impacts, which take a core {:.2g} years",
                                 cost.impacts, cost.seconds / year));
  }
  if (cost.disk > limits::file_bytes) {
    output.error("snapshot_interval",
                 fmt::format("the output would take about {}, and the limit is {}",
                             bytes_text(cost.disk), bytes_text(limits::file_bytes)));
  }
}

void warn_of_surprises(const Section& top, const Config& config) {
  const Physics& physics = config.physics;
  const auto sticks = [](const Law& law) { return law.kind == LawKind::sticky && law.grips(); };
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (physics.species[s].count == 0 || std::ranges::none_of(physics.laws_met_by(s), sticks)) {
      continue;
    }
    top.faults().warn({}, "",
                      "the sticky law ignores spin, so it can create energy and has no "
                      "equilibrium; law = \"rough\" is friction that never does");
    break;
  }
  const Section thermostat = top.section("thermostat", {});
  if (physics.thermostat && !thermostat.has("rate") &&
      physics.thermostat->rate * config.time < 0.1) {
    thermostat.warn("rate", "at its default of 0.1, few bodies are ever kicked");
  }
  if (config.observe.profiles && std::ranges::count(physics.box.periodic, true) == 3) {
    top.section("observe", {}).warn("profiles", "needs an axis with walls, and there is none");
  }
}

}  // namespace

Config read_config(const Node& root, const std::filesystem::path& folder, Use use, Faults& faults) {
  const Section top(&root, "",
                    {"seed", "box", "species", "impact", "walls", "thermostat", "initial", "body",
                     "run", "output", "observe", "ensemble", "sweep", "stream"},
                    faults);
  const Section initial =
      top.section("initial", {"temperature", "rotational_temperature", "velocities", "from",
                              "redraw_velocities", "from_digest"});
  const Section run = top.section("run", {"time", "equilibration", "window", "tiles"});
  const Section output =
      top.section("output", {"snapshot_interval", "sample_interval", "checkpoint_seconds"});
  Config config;
  Physics& physics = config.physics;

  const std::size_t earlier_faults = faults.count();
  read_species(top, initial, config);
  GivenBodies given =
      read_start(top, initial, folder, use, faults.count() == earlier_faults, config);
  if (faults.count() == earlier_faults && top.has("species")) {
    if (physics.body_count() == 0) top.error("species", "there are no bodies");
    if (physics.body_count() > limits::bodies) {
      top.error("species",
                fmt::format("there are more than the limit of {} bodies", limits::bodies));
    }
  }
  const bool sized = read_box(top, physics);
  const auto sound = [&] {
    return sized && physics.body_count() > 0 && faults.count() == earlier_faults;
  };
  if (sound() && use != Use::stored) check_box(top, physics, given.bodies.empty());
  if (sound() && !given.bodies.empty()) adopt_bodies(std::move(given), initial, config);

  constexpr auto largest = std::numeric_limits<std::int64_t>::max();
  physics.seed = top.integer("seed", 0, largest).value_or(0);
  physics.stream = top.integer("stream", 0, largest).value_or(0);
  read_laws(top, physics);
  check_laws(top, physics);
  read_schedule(run, output, config);
  read_observe(top, config.observe);
  top.section("ensemble", {"replicas"}).integer("replicas", 1, limits::ensemble_runs);
  if (const Section sweep = top.section("sweep", {}); use == Use::run && !sweep.empty()) {
    const std::string remark = "is for `rotorgas ensemble`; a single run leaves it out";
    sweep.warn({}, remark);
    if (faults.count() > 0 && !(sized && config.time > 0)) sweep.error({}, remark);
  }
  faults.raise();

  if (!output.has("snapshot_interval") && use != Use::ensemble) {
    config.snapshot_interval = default_snapshot_interval(config);
  }
  if (!output.has("sample_interval")) config.sample_interval = default_sample_interval(config, use);
  if (use == Use::stored) return config;
  check_cost(run, output, config);
  faults.raise();
  warn_of_surprises(top, config);
  config.warnings.insert(config.warnings.end(), faults.warnings().begin(), faults.warnings().end());
  return config;
}

Config parse_config(std::string_view text, const std::filesystem::path& origin,
                    const std::vector<std::string>& overrides) {
  Faults faults(origin.string());
  const Node root = read_document(text, overrides, faults);
  return read_config(root, origin.parent_path(), Use::run, faults);
}

Config load_config(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  return parse_config(read_bytes(file, limits::config_bytes), file, overrides);
}

Config parse_stored_config(std::string_view text) {
  Faults faults("the stored config");
  return read_config(parse_document(text, faults), {}, Use::stored, faults);
}

}  // namespace rotorgas
