#include "run/experiment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/drives/drive.hpp"

namespace rotorgas {
namespace {

constexpr const char* first_stage_path = "engine/first_stage";
constexpr const char* whole_time_path = "engine/whole_time";

/// What a start's file adds to the gas is only in the resolved config.
Node written_tables(const Config& config, const Node& root) {
  Diagnostics unheard("");
  const Node whole = config.initial.from ? parse_document(resolved_text(config), unheard) : root;
  Node tables = ChangingGas(whole).tables();
  if (const Node* stages = whole.find("stage")) tables.children.push_back(*stages);
  return tables;
}

Config stored_config(const std::string& text) {
  Diagnostics diagnostics("the stored config");
  return read_config(parse_document(text, diagnostics), {}, Use::stored, diagnostics,
                     Ending::optional);
}

}  // namespace

Experiment::Experiment(Config config, const Node& root, std::vector<Body> bodies)
    : config_(std::move(config)),
      written_(written_tables(config_, root)),
      gas_(config_, std::move(bodies)) {}

Experiment::Experiment(const std::string& config_text, const std::string& tables,
                       const NamedArrays& saved)
    : Experiment(stored_config(config_text), parse_value(tables), saved) {}

Experiment::Experiment(Config config, Node written, const NamedArrays& saved)
    : config_(std::move(config)),
      written_(std::move(written)),
      first_(saved.value<std::int64_t>(first_stage_path)),
      time_(saved.value<double>(whole_time_path)),
      gas_(config_, saved, first_) {}

void Experiment::save(NamedArrays& saved) const {
  gas_.save(saved);
  saved.put(first_stage_path, std::vector{static_cast<std::int64_t>(first_)});
  saved.put(whole_time_path, std::vector{time_});
}

double Experiment::length() const {
  if (gas_.physics().box.compression) return gas_.has_arrived() ? gas_.engine().time() : HUGE_VAL;
  if (has_next()) return config_.stages[index()].time;
  return config_.time > 0 && config_.target.empty() ? config_.time : HUGE_VAL;
}

std::optional<double> Experiment::next_turn() const {
  const std::optional<BoxState> box = gas_.engine().box_state();
  if (!box || box->arrived) return std::nullopt;
  return gas_.start().time + box->next_turn;
}

bool Experiment::advance_within(double time, bool stops, const ImpactObserver& observer,
                                const Pause& pause) {
  Engine& engine = gas_.engine();
  stops = stops && gas_.physics().box.compression;
  bool paused = false;
  try {
    while (!paused && engine.time() < time && !(stops && gas_.has_arrived())) {
      const double turn = stops ? engine.box_state().value_or(BoxState{}).next_turn : HUGE_VAL;
      paused = !engine.advance_to(std::min(time, turn), observer, pause) ||
               (engine.time() < time && !gas_.has_arrived() && pause());
    }
  } catch (...) {
    time_ = std::max(time_, gas_.time());
    throw;
  }
  time_ = std::max(time_, gas_.time());
  return !paused;
}

bool Experiment::advance_to(double time, const ImpactObserver& observer, const Pause& pause) {
  if (!(time >= time_) || !std::isfinite(time)) {
    throw InputError(fmt::format("cannot advance from time {} to {}", time_, time));
  }
  while (true) {
    const double start = gas_.start().time;
    // The stage's end is exact on its own clock, and the difference may not be.
    const bool reaches_end = has_next() ? time >= start + length() : time == start + length();
    if (!advance_within(reaches_end ? length() : time - start, has_next(), observer, pause))
      return false;
    if (!has_next() || gas_.engine().time() < length() || time <= gas_.time()) break;
    gas_.begin(config_.stages[index() + 1]);
  }
  time_ = time;
  return true;
}

bool Experiment::finish_stage(const ImpactObserver& observer, const Pause& pause) {
  if (has_next() && gas_.engine().time() >= length()) gas_.begin(config_.stages[index() + 1]);
  if (length() == HUGE_VAL && !gas_.physics().box.compression) {
    throw InputError("this stage has no end of its own; say with advance_to() how far it goes");
  }
  return advance_within(length(), true, observer, pause);
}

void Experiment::change(const std::vector<std::string>& keys) {
  Diagnostics diagnostics("change()");
  ChangingGas tables(written_);
  const Section written(&written_, "", {}, diagnostics);
  const std::vector<const Node*> earlier = written.tables("stage");
  for (std::size_t k = 0; k < earlier.size() && k <= index(); ++k)
    tables.lay(stage_section(*earlier[k], k, diagnostics));

  const Node node = read_document("", keys, diagnostics);
  const Section table = stage_section(node, gas_.start().number + 1, diagnostics);
  tables.lay(table);
  Physics physics = tables.read(table, advanced(gas_.present(), gas_.engine().time()), Use::run,
                                config_.initial.held);
  diagnostics.raise();
  Stage stage = read_stage(table, std::move(physics));
  diagnostics.raise();
  gas_.begin(stage);

  first_ = gas_.start().number;
  written_ = tables.tables();
  stage.physics = gas_.planned();
  stage.physics.box.shear_offset = 0;  // the engine's own start has it
  config_.physics = stage.physics;
  config_.physics.box.compression.reset();
  config_.stages = {std::move(stage)};
  config_.initial = {config_.initial.temperature, config_.initial.rotational_temperature};
  config_.time = config_.max_time = 0;
  config_.target.clear();
  config_.equilibration.reset();
}

}  // namespace rotorgas
