// Dotted keys, and the values that --set and [sweep] lay over a config.

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "input/document.hpp"
#include "input/text.hpp"
#include "rotorgas/model/remedies.hpp"

namespace rotorgas {
namespace {

void move_to(Node& node, SourceLocation place) {
  node.place = place;
  for (Node& child : node.children) move_to(child, place);
}

/// The child that `part` names, whether or not typographic marks in either were made plain.
Node* named_child(Node& node, const std::string& part) {
  if (const Node* exact = node.item(part)) return const_cast<Node*>(exact);
  const auto alike = std::ranges::find(node.children, straightened(part),
                                       [](const Node& child) { return straightened(child.key); });
  return node.kind == Node::Kind::table && alike != node.children.end() ? &*alike : nullptr;
}

/// The part in quotes that `dotted` starts with, which then moves past it. A backslash escapes only
/// a quote or another backslash, so that a name in LaTeX reads the same with and without escapes.
std::optional<std::string> take_quoted_part(std::string_view& dotted) {
  std::string part;
  for (std::size_t at = 1; at < dotted.size(); ++at) {
    if (dotted[at] == dotted[0]) {
      dotted.remove_prefix(at + 1);
      return part;
    }
    const std::string_view two = dotted.substr(at, 2);
    if (dotted[0] == '"' && (two == "\\\"" || two == "\\\\")) ++at;
    part += dotted[at];
  }
  return std::nullopt;
}

/// A shell takes the quotes off a value, so a bare text is as the user wrote it.
Node override_value(std::string_view typed) {
  const std::string plain = straightened_outside_strings(typed, Quoting::toml);
  Node value = parse_value(plain);
  if (value.kind == Node::Kind::text && value.text == trimmed(plain)) value.text = trimmed(typed);
  return value;
}

/// The same goes for the name of a species that has "=" in it.
std::size_t override_key_end(const Node& root, std::string_view setting) {
  const Node* species = root.find("species");
  for (std::size_t s = 0; species != nullptr && s < species->children.size(); ++s) {
    const std::string prefix = "species." + species->children[s].key + '.';
    if (setting.starts_with(prefix)) return setting.find('=', prefix.size());
  }
  return key_end(setting);
}

/// Takes a key out of [sweep], however it is spelt there.
void stop_sweeping(Node& table, const std::vector<std::string>& parts) {
  if (table.kind != Node::Kind::table) return;
  std::erase_if(table.children, [&](const Node& child) { return key_parts(child.key) == parts; });
  Node* inner = table.find(parts[0]);
  if (inner != nullptr && parts.size() > 1) stop_sweeping(*inner, {parts.begin() + 1, parts.end()});
}

void apply_override(Node& root, std::string_view setting, Diagnostics& diagnostics) {
  const SourceLocation place{0, true};
  const std::size_t equals = override_key_end(root, setting);
  std::vector<std::string> parts =
      key_parts(straightened_outside_strings(setting.substr(0, equals), Quoting::toml));
  if (equals == setting.npos || parts.empty()) {
    return diagnostics.error(place, excerpt(setting), "expected KEY=VALUE, such as run.time=100");
  }
  const bool swept = parts[0] == "sweep" && parts.size() > 1;
  if (swept && parts.size() == 2 && listed_keys(parts[1]).size() > 1) {
    if (Node* sweep = root.find("sweep")) {
      std::erase_if(sweep->children, [&](const Node& child) {
        return listed_keys(child.key) == listed_keys(parts[1]);
      });
    }
    return assign(root, parts, parse_value(setting.substr(equals + 1)), place, diagnostics);
  }
  if (swept)
    parts = parts.size() == 2 ? key_parts(parts[1]) : std::vector(++parts.begin(), parts.end());
  if (Node* sweep = root.find("sweep"); sweep != nullptr && !parts.empty()) {
    stop_sweeping(*sweep, parts);
  }
  if (swept) parts = {"sweep", dotted_key(parts)};
  assign(root, parts, override_value(setting.substr(equals + 1)), place, diagnostics);
}

}  // namespace

std::vector<std::string> key_parts(std::string_view dotted) {
  std::vector<std::string> parts;
  while (parts.size() < 16) {
    dotted = trimmed(dotted);
    std::string part;
    if (dotted.starts_with('"') || dotted.starts_with('\'')) {
      part = take_quoted_part(dotted).value_or("");
    } else {
      const std::size_t end = std::min(dotted.find_first_of(".["), dotted.size());
      part = trimmed(dotted.substr(0, end));
      dotted.remove_prefix(end);
      if (part.ends_with(']')) part.pop_back();
      if (part.starts_with('#')) return {};
    }
    if (part.empty()) return {};
    parts.push_back(std::move(part));
    dotted = trimmed(dotted);
    if (dotted.empty()) return parts;
    if (dotted[0] != '.' && dotted[0] != '[') return {};
    dotted.remove_prefix(1);
  }
  return {};
}

std::vector<std::string_view> listed_keys(std::string_view list) {
  std::vector<std::string_view> keys;
  char quote = 0;
  std::size_t start = 0;
  for (std::size_t k = 0; k <= list.size(); ++k) {
    if (k == list.size() || (quote == 0 && list[k] == ',')) {
      keys.push_back(trimmed(list.substr(start, k - start)));
      start = k + 1;
    } else if (quote == '"' && list[k] == '\\' && k + 1 < list.size()) {
      ++k;
    } else if (quote == 0 ? list[k] == '"' || list[k] == '\'' : list[k] == quote) {
      quote = quote == 0 ? list[k] : char{0};
    }
  }
  return keys;
}

std::size_t key_end(std::string_view setting) {
  std::size_t equals = setting.find('=');
  // A name has at most 200 bytes.
  while (equals < 1000 && key_parts(setting.substr(0, equals)).empty()) {
    equals = setting.find('=', equals + 1);
  }
  return equals < 1000 ? equals : setting.npos;
}

std::string dotted_key(const std::vector<std::string>& parts) {
  std::string dotted;
  for (const std::string& part : parts) dotted += (dotted.empty() ? "" : ".") + key_text(part);
  return dotted;
}

void assign(Node& root, const std::vector<std::string>& parts, Node value, SourceLocation place,
            Diagnostics& diagnostics) {
  Node* node = &root;
  for (const std::string& part : parts) {
    if (Node* child = named_child(*node, part)) {
      node = child;
    } else if (node->kind == Node::Kind::table) {
      node = &node->children.emplace_back(Node{.key = part, .place = place});
    } else {
      const std::string holder = key_text(node->key);
      return diagnostics.error(
          place, dotted_key(parts),
          node->kind == Node::Kind::list
              ? fmt::format("{} is a list of {}; name an item by its number, from 0", holder,
                            node->children.size())
              : fmt::format("{} is one value, with nothing inside it", holder));
    }
  }
  value.key = node->key;
  move_to(value, place);
  *node = std::move(value);
}

Node read_document(std::string_view bytes, const std::vector<std::string>& overrides,
                   Diagnostics& diagnostics) {
  const std::string text = decoded_text(bytes, diagnostics.origin());
  Node root = parse_document(straightened_outside_strings(text, Quoting::toml), diagnostics);
  root.place = {};
  for (const std::string& setting : overrides) {
    apply_override(root, decoded_text(setting, std::string(overrides_placeholder)), diagnostics);
  }
  return root;
}

}  // namespace rotorgas
