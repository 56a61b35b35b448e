#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "config/keys/law_keys.hpp"
#include "config/limits.hpp"
#include "config/values.hpp"
#include "impact/impact_case.hpp"
#include "input/text.hpp"
#include "rotorgas/impact/cases.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

using Json = nlohmann::ordered_json;

/// A first pass, for what the library would take silently or choke on.
class JsonScreen final : public Json::json_sax_t {
 public:
  std::string fault;

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_array(std::size_t size) override { return start_object(size); }
  bool end_array() override { return end_object(); }
  bool start_object(std::size_t /*size*/) override {
    keys_.emplace_back();
    return keys_.size() <= 32 || refuse("it is nested more than 32 deep");
  }
  bool end_object() override {
    keys_.pop_back();
    return true;
  }
  bool key(string_t& name) override {
    if (keys_.back().size() >= 1000) return refuse("an object has more than 1000 keys");
    return keys_.back().insert(name).second ||
           refuse("the key " + excerpt(name) + " is there twice");
  }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string message = error.what();
    return refuse(message.substr(message.find("] ") + 2, 300));
  }

 private:
  bool refuse(std::string message) {
    fault = std::move(message);
    return false;
  }

  std::vector<std::set<std::string>> keys_;
};

/// As a config's tree, so that both are read by the same rules.
Node as_node(const Json& json) {
  Node node;
  if (json.is_number() || json.is_boolean()) {
    node.kind = json.is_number() ? Node::Kind::number : Node::Kind::boolean;
    node.number = json.is_number() ? json.get<double>() : json.get<bool>() ? 1 : 0;
  } else if (json.is_structured()) {
    node.kind = json.is_array() ? Node::Kind::list : Node::Kind::table;
    for (const auto& item : json.items()) {
      const bool may_be_null =
          item.key() == "b" || item.key() == "friction" || item.key() == "restitution_speed";
      if (may_be_null && item.value().is_null()) continue;
      node.children.push_back(as_node(item.value()));
      node.children.back().key = item.key();
    }
  } else {
    node.kind = Node::Kind::text;
    node.text = json.is_string() ? json.get<std::string>() : "null";
  }
  return node;
}

/// Keys of the user's own are kept, but one that is nearly ours is a slip.
Section open_object(const Node* node, const std::string& path, const std::vector<std::string>& keys,
                    Diagnostics& diagnostics) {
  std::vector<std::string> allowed = keys;
  for (const Node& child : node->children) {
    const auto near = nearest_word(child.key, keys);
    if (!near || node->find(*near) != nullptr) allowed.push_back(child.key);
  }
  return {node, path, allowed, diagnostics};
}

/// A d by d matrix. With `or_diagonal`, d numbers are its diagonal, and one number is all of them.
std::vector<double> read_matrix(const Section& table, const char* key, std::size_t d,
                                bool or_diagonal) {
  std::vector<double> matrix(d * d);
  const Node* rows = table.find(key);
  if (rows == nullptr) return matrix;
  if (or_diagonal && (rows->children.empty() || rows->children[0].kind != Node::Kind::list)) {
    const auto diagonal = table.numbers(key, d, any_component, true);
    for (std::size_t k = 0; diagonal && k < d; ++k) matrix[k * d + k] = (*diagonal)[k];
    return matrix;
  }
  return table.matrix(key, d, any_component).value_or(matrix);
}

std::vector<double> read_vector(const Section& table, const char* key, std::size_t d) {
  return table.numbers(key, d, any_component, false).value_or(std::vector<double>(d));
}

CaseBody read_case_body(const Section& table, std::size_t d, bool any_dimension) {
  const char* tensor = any_dimension ? "second_moment" : "inertia";
  if (table.has(any_dimension ? "inertia" : "second_moment")) {
    table.error("inertia", "is for 3 dimensions; else give both bodies a second_moment alone");
  } else {
    table.require(tensor, "give it about the centre of mass");
  }
  for (const char* key : {"mass", "position", "velocity"}) table.require(key, "every body has one");
  return {table.number("mass", positive_quantity).value_or(1), read_matrix(table, tensor, d, true),
          read_vector(table, "position", d), read_vector(table, "velocity", d),
          any_dimension ? read_matrix(table, "angular_velocity", d, false)
                        : read_vector(table, "angular_velocity", 3)};
}

ImpactCase read_case(const Json& json, const std::string& path, Diagnostics& diagnostics) {
  const Node root = as_node(json);
  const Section table =
      open_object(&root, path, law_keys().names({"point", "normal", "a", "b"}), diagnostics);
  ImpactCase impact{.law = read_single_law(table)};
  table.require("point", "give the point of contact");
  table.require("normal", "give the direction from b to a");
  table.require("a", "give the first body");
  if (!json.contains("b")) table.require("b", "give the second body, or null for a wall");
  const std::size_t d = table.has("point") ? table.find("point")->children.size() : 3;
  if (d < 2 || d > limits::dimensions) {
    table.error("point", fmt::format("must be a list of 2 to {} numbers", limits::dimensions));
    return impact;
  }
  impact.point = read_vector(table, "point", d);
  impact.normal = read_vector(table, "normal", d);
  for (const char* key : {"a", "b"}) {
    const Node* body = table.find(key);
    if (body != nullptr && body->find("second_moment") != nullptr) impact.any_dimension = true;
  }
  impact.any_dimension = impact.any_dimension || d != 3;
  for (const std::string key : {"a", "b"}) {
    const Node* body = table.find(key);
    if (body == nullptr) continue;
    if (body->kind != Node::Kind::table) {
      table.error(key, "must be an object");
      continue;
    }
    const Section fields = open_object(
        body, table.path_to(key),
        {"mass", "inertia", "second_moment", "position", "velocity", "angular_velocity"},
        diagnostics);
    impact.bodies.push_back(read_case_body(fields, d, impact.any_dimension));
  }
  return impact;
}

Json body_after(const CaseBody& body, bool any_dimension) {
  Json spin = body.angular_velocity;
  if (any_dimension) {
    spin = Json::array();
    const auto d = static_cast<std::ptrdiff_t>(body.velocity.size());
    for (auto row = body.angular_velocity.begin(); row != body.angular_velocity.end(); row += d) {
      spin.push_back(std::vector<double>(row, row + d));
    }
  }
  return {{"velocity", body.velocity}, {"angular_velocity", spin}};
}

void answer_case(Json& json, const std::string& path, Diagnostics& diagnostics) {
  if (!json.is_object()) return diagnostics.error({}, path, "a case must be an object");
  const std::size_t known_faults = diagnostics.count();
  ImpactCase impact = read_case(json, path, diagnostics);
  if (diagnostics.count() > known_faults) return;
  try {
    const CaseResult result = solve_case(impact);
    const auto after = [&](std::size_t k) {
      return k < impact.bodies.size() ? body_after(impact.bodies[k], impact.any_dimension) : Json();
    };
    json["after"] = {{"a", after(0)}, {"b", after(1)}};
    json["kinetic_energy"] = {{"before", result.energy_before}, {"after", result.energy_after}};
    json["impulse"] = result.impulse;
    json["normal_speed"] = result.normal_speed;
    json["applied_restitution"] = result.restitution;
    json["energy_change"] = result.energy_after - result.energy_before;
  } catch (const InputError& error) {
    const Json name = json.value("name", Json());
    const std::string label = name.is_string() ? excerpt(name.get<std::string>()) : "";
    diagnostics.error({}, std::string(trimmed(path + ' ' + label)), error.what());
  }
}

/// Indented, but with each vector on one line.
void print_json(const Json& json, const std::string& indent, std::string& text) {
  if (std::ranges::none_of(json, &Json::is_structured)) {
    text += json.dump();
    return;
  }
  const std::string inner = indent + "  ";
  char before = json.is_object() ? '{' : '[';
  for (const auto& item : json.items()) {
    text += fmt::format("{}\n{}", std::exchange(before, ','), inner);
    if (json.is_object()) text += Json(item.key()).dump() + ": ";
    print_json(item.value(), inner, text);
  }
  text += fmt::format("\n{}{}", indent, json.is_object() ? '}' : ']');
}

}  // namespace

std::string solve_json_cases(std::string_view bytes, const std::string& origin) {
  const std::string text = straightened_outside_strings(decoded_text(bytes, origin), Quoting::toml);
  constexpr bool allow_comments = true;
  if (JsonScreen screen;
      !Json::sax_parse(text, &screen, Json::input_format_t::json, true, allow_comments)) {
    throw InputError(fmt::format("{} is not usable JSON: {}", origin, screen.fault));
  }
  Json json = Json::parse(text, nullptr, true, allow_comments);
  Diagnostics diagnostics(origin);
  Json& cases = json.contains("cases") ? json["cases"] : json;
  if (!cases.is_array()) answer_case(cases, "", diagnostics);
  for (std::size_t k = 0; cases.is_array() && k < cases.size() && !diagnostics.full(); ++k) {
    answer_case(cases[k], fmt::format("cases[{}]", k), diagnostics);
  }
  diagnostics.raise();
  std::string answer;
  print_json(json, "", answer);
  return answer + '\n';
}

std::string solve_json_file(const std::filesystem::path& file) {
  return solve_json_cases(read_bytes(file, limits::config_bytes), file.string());
}

}  // namespace rotorgas
