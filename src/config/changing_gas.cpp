// Laying a stage's keys over the tables of the gas.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "config/held_bodies.hpp"
#include "config/stages.hpp"

namespace rotorgas {
namespace {

constexpr std::array whole_tables{"impact", "walls", "thermostat"};

struct Setting {
  std::vector<std::string> parts;
  const Node* value;
};

/// Takes both `"a.b" = 1` and `a.b = 1`.
void gather_settings(const Node& table, const std::vector<std::string>& prefix,
                     std::vector<Setting>& all) {
  for (const Node& child : table.children) {
    std::vector<std::string> parts = prefix;
    const std::vector<std::string> own = key_parts(child.key);
    parts.insert(parts.end(), own.begin(), own.end());
    if (own.empty()) parts.push_back(child.key);
    if (child.kind == Node::Kind::table) {
      gather_settings(child, parts, all);
    } else {
      all.push_back({std::move(parts), &child});
    }
  }
}

bool is_among(const auto& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

bool can_change(const std::vector<std::string>& parts) {
  return is_among(whole_tables, parts[0]) ||
         (parts[0] == "box" && parts.size() > 1 && is_among(changing_box_keys, parts[1]));
}

void mark_earlier(Node& node) {
  node.place.earlier = true;
  for (Node& child : node.children) mark_earlier(child);
}

/// Each table of `replace` takes the place of the gas's whole. Of [box] that is the part that can
/// change.
void replace_tables(Node& gas, const Section& stage) {
  const Section tables = stage.section("replace", {"box", "impact", "walls", "thermostat"});
  tables.section("box", {changing_box_keys.begin(), changing_box_keys.end()});
  for (const std::string& name : tables.keys()) {
    Node table = *tables.find(name);
    if (const Node* old = gas.find(name); old != nullptr && name == "box") {
      std::ranges::copy_if(old->children, std::back_inserter(table.children),
                           [](const Node& key) { return !is_among(changing_box_keys, key.key); });
    }
    gas.erase(name);
    gas.children.push_back(std::move(table));
  }
}

void lay_over(Node& gas, const Section& stage) {
  if (!stage.has("set") && !stage.has("replace")) return;
  for (const char* name : {"box", "impact", "walls", "thermostat"}) {
    if (Node* table = gas.find(name)) std::ranges::for_each(table->children, mark_earlier);
  }
  replace_tables(gas, stage);
  const Section set = stage.section("set", {});
  std::vector<Setting> settings;
  if (!set.empty()) gather_settings(*stage.find("set"), {}, settings);
  // One from --set or [sweep] wins, however the key is spelt.
  std::ranges::stable_sort(settings, {},
                           [](const Setting& one) { return one.value->place.on_top; });
  for (const auto& [parts, value] : settings) {
    if (!can_change(parts)) {
      stage.diagnostics().error(
          value->place, stage.path_to("set") + '.' + dotted_key(parts),
          fmt::format("cannot change in a stage; one can set the keys of [impact], [walls] and "
                      "[thermostat], and box.{}. Its `compress` changes the size of the box",
                      fmt::join(changing_box_keys, ", box.")));
    } else if (parts.size() == 1 && value->kind == Node::Kind::text && value->text == "none") {
      gas.erase(parts[0]);
    } else {
      assign(gas, parts, *value, value->place, stage.diagnostics());
    }
  }
}

}  // namespace

void lay_first_stage(Node& root, Diagnostics& diagnostics) {
  const Node* const given = root.find("stage");
  if (given == nullptr) return;
  const Node all{.children = {*given}};  // since `root` is about to change
  const std::vector<const Node*> stages = Section(&all, "", {}, diagnostics).tables("stage");
  if (stages.empty()) return;
  lay_over(root, stage_section(*stages[0], 0, diagnostics));
  if (const Node* run = root.find("run"); run != nullptr && run->find("time") != nullptr) {
    diagnostics.error(run->find("time")->place, "run.time",
                      fmt::format("cannot go with [[stage]], where each has a time of its own; "
                                  "that of the last is stage.{}.time",
                                  stages.size() - 1));
  }
  const Section last = stage_section(*stages.back(), stages.size() - 1, diagnostics);
  if (last.has("time") && !last.has("compress")) {
    const Node time{.kind = Node::Kind::number,
                    .number = last.number("time", duration).value_or(duration.most)};
    assign(root, {"run", "time"}, time, last.place("time"), diagnostics);
  }
}

ChangingGas::ChangingGas(const Node& root) {
  for (const char* name : {"box", "impact", "walls", "thermostat"}) {
    if (const Node* table = root.find(name)) tables_.children.push_back(*table);
  }
  if (Node* box = tables_.find("box")) {
    std::erase_if(box->children,
                  [](const Node& key) { return !is_among(changing_box_keys, key.key); });
  }
  for (Node& table : tables_.children) std::ranges::for_each(table.children, mark_earlier);
}

void ChangingGas::lay(const Section& stage) { lay_over(tables_, stage); }

Physics ChangingGas::read(const Section& stage, const Physics& before, Use use,
                          const HeldLayout& held) const {
  const Box& box = before.box;
  Config config{{.box = {.size = box.size,
                         .periodic = box.periodic,
                         .shear_offset = box.shear_offset,
                         .dimensions = box.dimensions,
                         .container = box.container},
                 .species = before.species,
                 .seed = before.seed,
                 .stream = before.stream}};
  config.initial.from.emplace();  // its bodies are given, by the stage before
  Diagnostics& diagnostics = stage.diagnostics();
  const std::size_t known_faults = diagnostics.count();
  const Section top(&tables_, stage.path_to("set"), {}, diagnostics);
  read_box(top, config);
  read_impact(top, config);
  read_walls(top, config);
  read_thermostat(top, config);
  apply_held_layout(held, config.physics);
  check_laws(top, config.physics);
  if (diagnostics.count() == known_faults) check_drives(top, config);
  if (diagnostics.count() == known_faults) choose_thermostat_rate(top, use, config);
  return std::move(config.physics);
}

}  // namespace rotorgas
