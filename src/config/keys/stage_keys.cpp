// The list [[stage]], apart from the keys that a stage sets.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "config/stages.hpp"
#include "cost/run_size.hpp"
#include "model/plane.hpp"
#include "model/resizing.hpp"
#include "model/rules.hpp"

namespace rotorgas {
namespace {

const Keys<Compression>& compression_keys() {
  static const Keys<Compression> keys{
      {"rate",
       &Compression::rate,
       value::Number{{1e-12, greatest_compression_rate}},
       Role::physics,
       {.required = "give -d ln L / dt in thermal speeds over diameters, such as 1e-3"}},
      {"packing_fraction", &Compression::packing_fraction, value::Number{{1e-30, 1}},
       Role::physics},
      {"compressibility", &Compression::compressibility,
       value::Number{{1, greatest_compressibility}}, Role::physics},
  };
  return keys;
}

std::optional<std::string> write_compression(const Stage& stage, const Config& config) {
  const auto& compression = stage.physics.box.compression;
  if (!compression) return std::nullopt;
  ResolvedTable table;
  compression_keys().write(table, *compression, config);
  return list_text(table.lines(), '{', '}');
}

void read_compression(const Section& table, Stage& stage, const Config& config) {
  compression_keys().read(table.section("compress", compression_keys().names()),
                          stage.physics.box.compression.emplace(), config);
}

const Keys<Stage>& stage_keys() {
  static const Keys<Stage> keys{
      {"time", &Stage::time, value::Number{duration}, Role::physics},
      {"temperature", &Stage::temperature, value::Number{quantity_or_zero}, Role::physics},
      {"compress", read_compression, write_compression, Role::physics},
      {"equilibration", &Stage::equilibration, value::Number{duration_or_zero}, Role::averaging},
  };
  return keys;
}

/// The gas as a stage is planned to leave it. A jam's packing is a guess.
Physics planned_end(const Stage& stage) {
  Physics physics = stage.physics;
  Box& box = physics.box;
  if (box.sheared()) box.shear_offset = box.slide(stage.time);
  if (!box.compression) return physics;
  const double jam = std::max(box.flat() ? 0.82 : 0.63, physics.packing_fraction());
  const double ratio = physics.packing_fraction() / box.compression->packing_fraction.value_or(jam);
  box.size = scaled_size(box, side_of(box, ratio));
  return physics;
}

void check_final_box(const Section& table, const Stage& stage) {
  const Physics last = planned_end(stage);
  for (const Species& kind : last.species) {
    const auto axis = kind.count > 0 ? rules::too_short_axis(kind, last.box) : std::nullopt;
    if (!axis) continue;
    return table.error(
        "compress", fmt::format("would shrink the box to {:.3g} along {}, where a body of species "
                                "{} could touch its own image; use more bodies",
                                last.box.size[*axis], "xyz"[*axis], excerpt(kind.name)));
  }
}

/// Each table of the gas that a stage can change, as the items of an inline table.
std::map<std::string, std::vector<std::string>> changing_tables(const Physics& physics) {
  const Config config{physics};
  ResolvedTables tables;
  for (const auto write : {write_box, write_impact, write_walls, write_thermostat})
    write(tables, config);
  std::erase_if(tables[0].keys, [](const ResolvedKey& entry) {
    return std::ranges::count(changing_box_keys, entry.key) == 0;
  });
  std::map<std::string, std::vector<std::string>> all{{"walls", {}}, {"thermostat", {}}};
  std::vector<std::string> pairs;
  for (const ResolvedTable& table : tables) {
    const std::size_t dot = table.name.find('.');
    if (dot == std::string::npos) {
      all[table.name] = table.lines();
    } else if (const std::string inner = list_text(table.lines(), '{', '}'); table.item) {
      pairs.push_back(inner);
    } else {
      all[table.name.substr(0, dot)].push_back(table.name.substr(dot + 1) + " = " + inner);
    }
  }
  if (!pairs.empty()) all["impact"].push_back("pair = " + list_text(pairs));
  return all;
}

}  // namespace

Section stage_section(const Node& node, std::size_t number, Diagnostics& diagnostics) {
  return {&node, fmt::format("stage.{}", number), stage_keys().names({"set", "replace"}),
          diagnostics};
}

Stage read_stage(const Section& table, Physics physics) {
  const std::size_t known_faults = table.diagnostics().count();
  Stage stage{std::move(physics)};
  stage_keys().read(table, stage, {});
  if (!stage.physics.box.compression || table.diagnostics().count() > known_faults) return stage;
  if (table.has("time")) {
    table.error("time", "cannot go with compress, which lasts until it gets there");
  } else if (const auto fault = resizing_fault(stage.physics)) {
    table.error("compress", fault->message);
  } else if (stage.temperature == 0.0) {
    table.error("temperature", "must be more than 0, since a compression's rate follows from it");
  } else {
    check_final_box(table, stage);
  }
  return stage;
}

void read_stages(const Node& root, const Section& top, Use use, Ending ending, Config& config) {
  const std::vector<const Node*> nodes = top.tables("stage");
  if (nodes.size() > limits::stages) {
    return top.error("stage", fmt::format("there are more than the limit of {}", limits::stages));
  }
  ChangingGas gas(root);
  for (const Node* node : nodes) {
    const std::size_t known_faults = top.diagnostics().count();
    const Section table = stage_section(*node, config.stages.size(), top.diagnostics());
    Physics physics = config.physics;
    if (!config.stages.empty()) {
      gas.lay(table);
      physics = gas.read(table, planned_end(config.stages.back()), use, config.initial.held);
    }
    if (top.diagnostics().count() > known_faults) return;
    const Stage& stage = config.stages.emplace_back(read_stage(table, std::move(physics)));
    const bool is_open =
        node == nodes.back() && (ending == Ending::optional || !config.target.empty() ||
                                 top.section("ensemble", {}).has("target") || config.max_time > 0);
    if (!stage.physics.box.compression && !is_open) {
      table.require("time", "say how long the stage lasts, or give it a compress");
    }
    if (top.diagnostics().count() > known_faults) return;
  }
  if (nodes.empty()) return;
  config.stages.back().time = 0;
  if (!ends_by_compression(config)) return;
  for (const char* key : {"target", "max_time"}) {
    const Section run = top.section("run", {});
    if (!run.has(key) || (key == std::string("target") && config.target.empty())) continue;
    run.error(key, "cannot lengthen a compression; add a stage after it, or use ensemble.target");
  }
}

void check_stage_times(const Section& top, const Config& config) {
  if (config.stages.empty()) return;
  const std::vector<const Node*> nodes = top.tables("stage");
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    const Stage& stage = config.stages[k];
    const double time = k + 1 < nodes.size() ? stage.time : std::max(config.time, config.max_time);
    const auto left_out = stage.equilibration ? stage.equilibration : config.equilibration;
    if (stage.physics.box.compression || time == 0 || left_out < time) continue;
    stage_section(*nodes[k], k, top.diagnostics())
        .error("equilibration",
               fmt::format("is {:g}{}, and must be less than the stage's time, {:g}",
                           left_out.value_or(0),
                           stage.equilibration ? "" : ", by run.equilibration", time));
  }
  check_intervals(top.section("run", {}), top.section("output", {}), config, whole_time(config));
}

void write_stages(ResolvedTables& tables, const Config& config) {
  std::map<std::string, std::vector<std::string>> before;
  for (std::size_t k = 0; k < config.stages.size(); ++k) {
    Stage stage = config.stages[k];
    const bool is_last = k + 1 == config.stages.size();
    if (is_last && !ends_by_compression(config)) stage.time = config.time;
    ResolvedTable& table = tables.emplace_back(ResolvedTable{"stage", k});
    stage_keys().write(table, stage, config);
    if (is_last) table.keys[0].role = Role::free;
    auto now = changing_tables(stage.physics);
    for (const auto& [name, items] : now) {
      if (k == 0 || items == before[name]) continue;
      table.keys.push_back({"replace." + name, list_text(items, '{', '}'), Role::physics});
    }
    if (table.lines().empty()) table.keys.push_back({"set", "{}", Role::free});
    before = std::move(now);
  }
}

}  // namespace rotorgas
