#include "rotorgas/config/config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "config/held_bodies.hpp"
#include "config/keys/region_keys.hpp"
#include "config/reading.hpp"
#include "config/run_length.hpp"
#include "config/stages.hpp"
#include "config/target.hpp"
#include "cost/resources.hpp"
#include "cost/run_size.hpp"
#include "input/text.hpp"
#include "model/start_digest.hpp"
#include "overlap/sweeps.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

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
    top.diagnostics().warn({}, "",
                           "the sticky law ignores spin, so it can create energy and has no "
                           "equilibrium; law = \"rough\" is friction that never does");
    break;
  }
  const Section thermostat = top.section("thermostat", {});
  if (const double time = whole_time(config); physics.thermostat && !thermostat.has("rate") &&
                                              time > 0 && physics.thermostat->rate * time < 0.1) {
    thermostat.warn(
        "rate", "at its default of one kick in ten mean free times, few bodies are ever kicked");
  }
  if (const std::string struck = struck_axle(config, config.initial.bodies); !struck.empty())
    top.diagnostics().warn({}, "", struck + "; it cannot give way, so an impact may jam the run");
  warn_of_drives(top, config);
  warn_of_observables(top.section("observe", {}), config);
}

/// Refuses a species that would take the place of a series which this run may have.
void check_names(const Section& top, const Config& config) {
  const Physics& physics = config.physics;
  const bool varies = physics.box.resizes() || top.has("stage") || config.initial.own_boxes;
  for (const Species& kind : physics.species) {
    if (kind.name != "packing_fraction" || !varies) continue;
    top.section("species", {}).error(kind.name, "is the name of a series if the box may change");
  }
}

/// The target that decides how long the run is, if any does. A single run takes that of the
/// ensemble for its own, where that would find the length.
WantedErrors deciding_target(const Section& run, const WantedErrors& of_ensemble, Use use,
                             Config& config) {
  if (ends_by_compression(config)) return {};
  WantedErrors wanted = config.target;
  if (!run.has("time") || run.has("max_time"))
    wanted.insert(of_ensemble.begin(), of_ensemble.end());
  if (use != Use::ensemble && config.target.empty()) config.target = wanted;
  if (!wanted.empty()) return use == Use::ensemble ? wanted : config.target;
  if (run.has("target") && !run.section("target", {}).empty()) return {};  // it has its own fault
  run.require("time", "say how long the run lasts, as in [run] time = 100, or give a run.target");
  if (run.has("max_time") && use != Use::stored) {
    run.warn("max_time", "has no effect without a target");
    config.max_time = 0;
  }
  return {};
}

std::vector<std::string> top_names() {
  std::vector<std::string> names = top_keys().names();
  names.insert(names.begin() + 1,
               {"box", "species", "impact", "walls", "thermostat", "initial", "body", "stage",
                "run", "output", "observe", "ensemble", "sweep"});
  return names;
}

/// The three steps from a document to a Config, to be taken in order.
struct ConfigSteps {
  const Node& root;
  Use use;
  Diagnostics& diagnostics;
  bool opened;  ///< whether initial.from was, if there is one
  Section top{&root, "", top_names(), diagnostics};
  Section initial = top.section("initial", initial_keys().names());
  Section run = top.section("run", run_keys().names());
  Section output = top.section("output", output_keys().names());
  Config config{};
  EnsembleConfig ensemble{};
  WantedErrors shared_target{};
  bool sized = false;
  // Each says that a part has no fault, and includes the one above.
  bool species_sound = false;
  bool box_sound = false;
  bool gas_sound = false;
  bool all_sound = false;
  std::size_t known_faults = diagnostics.count();

  bool no_new_fault() {
    return std::exchange(known_faults, diagnostics.count()) == diagnostics.count();
  }

  void read_keys(const std::filesystem::path& folder) {
    read_dimensions(top, config);
    read_species(top, initial, config);
    species_sound = no_new_fault() && opened;
    read_start(top, initial, folder, config);
    read_box(top, config);
    box_sound = no_new_fault() && species_sound;
    top_keys().read(top, config, config);
    read_impact(top, config);
    read_walls(top, config);
    read_thermostat(top, config);
    gas_sound = no_new_fault() && box_sound;
    read_schedule(run, output, config);
    observe_keys().read(top.section("observe", observe_keys().names()), config, config);
    if (use != Use::stored) spare_many_species(config);
    ensemble_keys().read(top.section("ensemble", ensemble_keys().names()), ensemble, config);
    // A sweep has reported the faults of that target already.
    Diagnostics unheard("");
    shared_target =
        read_wanted_errors(Section(&root, "", {}, use == Use::ensemble ? unheard : diagnostics)
                               .section("ensemble", {}));
    all_sound = no_new_fault() && gas_sound;
  }

  /// Their count settles the box, which must then hold them.
  void take_bodies(const StartSource& source) {
    Physics& physics = config.physics;
    const auto sound = [&] { return box_sound && diagnostics.count() == known_faults; };
    GivenBodies given = find_bodies(top, source, species_sound, config);
    if (sound() && physics.body_count() == 0) top.error("species", "there are no bodies");
    if (sound() && physics.moving_count() == 0)
      top.error("species",
                "all the bodies are fixed, so nothing would move; add a species that is not");
    if (sound() && physics.body_count() > limits::bodies) {
      top.error("species",
                fmt::format("there are more than the limit of {} bodies", limits::bodies));
    }
    sized = settle_box(top, config, source.box_size);
    if (!sized) return;
    const bool crystal = config.initial.lattice != Lattice::none;
    if (sound() && use != Use::stored) check_box(top, config, given.bodies);
    if (sound() && use != Use::stored) choose_own_boxes(top, config);
    // A resolved config, which has the digest, has its stream keyed already.
    const bool keyed = given.from_simulation && use == Use::run && !initial.has("from_digest");
    if (sound() && !given.bodies.empty()) adopt_bodies(std::move(given), initial, config);
    if (keyed) physics.stream ^= start_key(config.initial);
    if (use == Use::stored && (config.initial.from || initial.has("held")))
      return apply_held_layout(config.initial.held, physics);
    if (sound() && use != Use::stored) check_region_places(top, config);
    if (sound()) settle_held_bodies(top, config);
    if (sound()) note_given_temperatures(top, config);
    if (use == Use::stored) return;
    if (sound() && !crystal) check_random_packing(top, config);
    if (sound() && crystal) check_lattice(initial, config);
    if (sound()) check_regions(top, config);
  }

  void check(Ending ending) {
    const auto sound = [&](bool keys) {
      return keys && sized && diagnostics.count() == known_faults;
    };
    check_laws(top, config.physics);
    if (sound(gas_sound)) check_drives(top, config);
    if (sound(gas_sound) && !(use == Use::stored && config.initial.from))
      note_plane(initial, config);
    if (sound(gas_sound)) check_names(top, config);
    if (sound(all_sound) && top.has("stage")) {
      choose_thermostat_rate(top, use, config);
      read_stages(root, top, use, ending, config);
    }
    if (top.has("stage")) diagnostics.raise();
    if (ends_by_compression(config)) config.time = 1;
    if (sound(all_sound) && use != Use::stored) {
      const Config last{
          .physics = config.stages.empty() ? config.physics : config.stages.back().physics,
          .observe = config.observe};
      check_target(run, config.target, last);
      if (use == Use::ensemble || !run.has("time"))
        check_target(top.section("ensemble", {}), shared_target, last);
    }
    const bool ends = ending == Ending::required || run.has("time");
    const WantedErrors wanted =
        ends ? deciding_target(run, shared_target, use, config) : WantedErrors{};
    if (sound(all_sound) && use == Use::ensemble) {
      check_earlier_replicas(initial, config.initial, ensemble.replicas);
    }
    if (const Section sweep = top.section("sweep", {}); use == Use::run && !sweep.empty()) {
      const std::string remark = "is for `rotorgas ensemble`; a single run leaves it out";
      sweep.warn({}, remark);
      if (diagnostics.count() > 0 && !(sized && config.time > 0)) sweep.error({}, remark);
    }
    diagnostics.raise();
    choose_thermostat_rate(top, use, config);
    apply_time_unit(run, config);
    diagnostics.raise();

    if (ends) choose_times(run, output, use, wanted, config);
    diagnostics.raise();
    if (use == Use::stored) return allow_own_boxes(config);
    check_stage_times(top, config);
    if (ends) check_cost(run, output, config);
    diagnostics.raise();
    warn_of_surprises(top, config);
    allow_own_boxes(config);
    config.warnings.insert(config.warnings.end(), diagnostics.warnings().begin(),
                           diagnostics.warnings().end());
  }
};

}  // namespace

Config read_config(Node root, const std::filesystem::path& folder, Use use,
                   Diagnostics& diagnostics, Ending ending, const KeyFilter& inherited) {
  choose_box_size(root);
  const std::size_t earlier_faults = diagnostics.count();
  const StartSource source =
      use == Use::stored ? StartSource{} : open_start(root, folder, inherited, diagnostics);
  const bool opened = diagnostics.count() == earlier_faults;
  lay_first_stage(root, diagnostics);
  ConfigSteps steps{root, use, diagnostics, opened};
  if (source.file) steps.config.initial.sources = key_sources(root);
  steps.read_keys(folder);
  steps.take_bodies(source);
  steps.check(ending);
  return std::move(steps.config);
}

Physics read_gas(const Node& root, Diagnostics& diagnostics) {
  const Section top(&root, "", {}, diagnostics);
  Config config;
  read_dimensions(top, config);
  read_species(top, top.section("initial", {}), config);
  read_box(top, config);
  settle_box(top, config, {});
  read_impact(top, config);
  read_walls(top, config);
  read_thermostat(top, config);
  diagnostics.raise();
  return config.physics;
}

Physics parse_gas(std::string_view text) {
  Diagnostics diagnostics("the gas that it holds");
  return read_gas(parse_document(text, diagnostics), diagnostics);
}

Config parse_config(std::string_view text, const std::filesystem::path& origin,
                    const std::vector<std::string>& overrides) {
  Diagnostics diagnostics(origin.string());
  return read_config(read_document(text, overrides, diagnostics), origin.parent_path(), Use::run,
                     diagnostics);
}

Config load_config(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  return parse_config(read_bytes(file, limits::config_bytes), file, overrides);
}

Config parse_stored_config(std::string_view text) {
  Diagnostics diagnostics("the stored config");
  return read_config(parse_document(text, diagnostics), {}, Use::stored, diagnostics);
}

}  // namespace rotorgas
