#include "config/inherit.hpp"

#include <algorithm>
#include <cmath>

#include "input/text.hpp"

namespace rotorgas {
namespace {

constexpr std::array gas_tables{"box", "species", "impact", "walls", "thermostat"};

bool is_table(const Node& node) { return node.kind == Node::Kind::table; }

const Node* child_of(const Node* table, std::string_view key) {
  return table != nullptr ? table->find(key) : nullptr;
}

std::optional<double> number_of(const Node& node) {
  return node.kind == Node::Kind::number ? node.number : parse_number(node.text);
}

std::string inner_key(const std::string& outer, const Node& child) {
  return (outer.empty() ? "" : outer + '.') + key_text(child.key);
}

/// Whether what both give is the same, to the digits that a file has.
bool agrees(const Node& stated, const Node& found) {
  if (is_table(stated)) {
    return std::ranges::all_of(stated.children, [&](const Node& child) {
      return found.find(child.key) == nullptr || agrees(child, *found.find(child.key));
    });
  }
  const std::size_t items = std::max(stated.children.size(), found.children.size());
  if (items == 0) {
    const auto a = number_of(stated);
    const auto b = number_of(found);
    return a && b ? std::abs(*a - *b) <= 1e-5 * std::abs(*b)
                  : lower_case(stated.text) == found.text;
  }
  // One value may stand for a whole list, and [x, y] for [x, y, 0].
  const Node zero{.kind = Node::Kind::number};
  const auto item = [&](const Node& list, std::size_t k) -> const Node& {
    return list.children.empty() ? list : k < list.children.size() ? list.children[k] : zero;
  };
  for (std::size_t k = 0; k < items; ++k) {
    if (!agrees(item(stated, k), item(found, k))) return false;
  }
  return true;
}

/// A file's moments of inertia go with its masses and sizes.
void drop_outdated_inertia(const Node& root, Node& gas) {
  Node* const all = gas.find("species");
  for (std::size_t s = 0; all != nullptr && s < all->children.size(); ++s) {
    Node& found = all->children[s];
    const Node* const stated = child_of(root.find("species"), found.key);
    if (stated == nullptr) continue;
    Node shape = *stated;  // the moments are those at a scale of 1
    shape.erase("size_spread");
    shape.erase("scales");
    if (!agrees(shape, found)) found.erase("inertia");
  }
}

/// A table for each face, since a face's own key would hold over one in the config's [walls].
Node inherited_walls(const Node* stated, const Node& found, bool phases_alone, bool round) {
  Node walls{.key = "walls"};
  std::vector<std::string_view> names(face_names.begin(), face_names.end());
  if (round) names.emplace_back("side");
  for (const std::string_view name : names) {
    const auto stated_key = [&](std::string_view key) {
      const Node* const own = child_of(child_of(stated, name), key);
      return own != nullptr ? own : child_of(stated, key);
    };
    const Node* const amplitude = stated_key("amplitude");
    const bool vibrates = amplitude != nullptr ? number_of(*amplitude) != 0.0 : !phases_alone;
    Node face = found.find(name) != nullptr ? *found.find(name) : found;
    face.key = name;
    std::erase_if(face.children, [&](const Node& key) {
      const bool of_motion = key.key == "phase" || key.key == "frequency";
      return is_table(key) || stated_key(key.key) != nullptr || (of_motion && !vibrates) ||
             (phases_alone && key.key != "phase");
    });
    if (!face.children.empty()) walls.children.push_back(std::move(face));
  }
  return walls;
}

void mark_inherited(Node& node) {
  node.place = {.from_start = true};
  for (Node& child : node.children) mark_inherited(child);
}

void keep_allowed(Node& table, const std::string& path, const KeyFilter& allowed) {
  for (Node& child : table.children) {
    if (is_table(child)) keep_allowed(child, inner_key(path, child), allowed);
  }
  std::erase_if(table.children, [&](const Node& child) {
    return is_table(child) ? child.children.empty() : !allowed(inner_key(path, child));
  });
}

void lay_under(Node& stated, Node& found) {
  if (is_table(stated) && is_table(found)) {
    for (Node& child : found.children) {
      if (Node* const own = stated.find(child.key)) {
        lay_under(*own, child);
      } else {
        stated.children.push_back(std::move(child));
      }
    }
  } else if (found.key == "spheres" && stated.children.size() == found.children.size()) {
    for (std::size_t k = 0; k < found.children.size(); ++k) {
      lay_under(stated.children[k], found.children[k]);
    }
  }
}

bool has_inherited(const Node& node) {
  return node.place.from_start || std::ranges::any_of(node.children, has_inherited);
}

void add_sources(const Node& node, const std::string& path,
                 std::map<std::string, KeySource>& sources) {
  if (!is_table(node)) {
    sources[path] = node.place.from_start ? KeySource::file
                    : has_inherited(node) ? KeySource::both
                                          : KeySource::config;
    return;
  }
  for (const Node& child : node.children) add_sources(child, inner_key(path, child), sources);
}

}  // namespace

bool stands_alone(const Node& root) {
  const Node* const box = root.find("box");
  const Node* const species = root.find("species");
  const auto has_shape = [](const Node& kind) { return kind.find("shape") != nullptr; };
  return (child_of(box, "size") != nullptr || child_of(box, "packing_fraction") != nullptr) &&
         species != nullptr && !species->children.empty() &&
         std::ranges::all_of(species->children, has_shape);
}

void inherit_keys(Node& root, Node gas, const KeyFilter& allowed) {
  const bool alone = stands_alone(root);
  std::erase_if(gas.children, [&](const Node& table) {
    return std::ranges::count(gas_tables, table.key) == 0 ||
           (alone && (table.key == "impact" || table.key == "thermostat"));
  });
  if (Node* const box = gas.find("box")) {
    if (child_of(root.find("box"), "packing_fraction") != nullptr) box->erase("size");
    for (const char* drive :
         {"gravity", "shear_rate", "pressure", "pressure_axes", "pressure_flights"}) {
      if (alone) box->erase(drive);
    }
  }
  if (Node* const walls = gas.find("walls")) {
    const bool round = child_of(root.find("box"), "container") != nullptr ||
                       child_of(gas.find("box"), "container") != nullptr;
    *walls = inherited_walls(root.find("walls"), *walls, alone, round);
  }
  drop_outdated_inertia(root, gas);
  keep_allowed(
      gas, "", allowed ? allowed : [](const std::string&) { return true; });
  mark_inherited(gas);
  lay_under(root, gas);
}

std::map<std::string, KeySource> key_sources(const Node& root) {
  std::map<std::string, KeySource> sources;
  for (const char* name : gas_tables) {
    if (const Node* const table = root.find(name)) add_sources(*table, name, sources);
  }
  return sources;
}

std::optional<KeySource> source_of(const Config& config, const std::string& key) {
  const std::vector<std::string> parts = key_parts(key);
  const auto& sources = config.initial.sources;
  std::vector<std::string> spellings{key};
  if (key == "box.size") spellings.emplace_back("box.packing_fraction");
  if (key.starts_with("impact.pair.")) spellings.emplace_back("impact.pair");
  if (parts.back() == "size_spread")
    spellings.insert(spellings.end(), {key + ".width", key + ".mass"});
  if (key.starts_with("walls.")) {
    // Faces inherit from [walls], and the resolved config joins those that are alike.
    spellings.push_back("walls." + parts.back());
    if (parts.size() == 2) spellings.push_back("walls.side." + parts.back());
    for (std::size_t face = 0; face < face_names.size() && parts.size() == 2; ++face) {
      spellings.push_back("walls." + std::string(face_names[face]) + '.' + parts.back());
    }
  }
  for (const std::string& spelling : spellings) {
    if (const auto found = sources.find(spelling); found != sources.end()) return found->second;
  }
  const bool counted =
      key.starts_with("species.") && (parts.back() == "count" || parts.back() == "scales");
  return counted ? std::optional(KeySource::file) : std::nullopt;
}

}  // namespace rotorgas
