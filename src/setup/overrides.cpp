// Dotted keys, and the values that --set and [sweep] lay over a config.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "setup/document.hpp"
#include "setup/text.hpp"

namespace rotorgas {
namespace {

void move_to(Node& node, Place place) {
  node.place = place;
  for (Node& child : node.children) move_to(child, place);
}

Node* list_item(Node& list, const std::string& part) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), index);
  const bool whole = error == std::errc() && end == part.data() + part.size();
  return whole && index < list.children.size() ? &list.children[index] : nullptr;
}

/// Takes a key out of [sweep], however it is spelt there.
void stop_sweeping(Node& table, const std::vector<std::string>& parts) {
  if (table.kind != Node::Kind::table) return;
  std::erase_if(table.children, [&](const Node& child) { return key_parts(child.key) == parts; });
  Node* inner = table.find(parts[0]);
  if (inner != nullptr && parts.size() > 1) stop_sweeping(*inner, {parts.begin() + 1, parts.end()});
}

void apply_override(Node& root, std::string_view setting, Faults& faults) {
  const Place place{0, true};
  const std::size_t equals = setting.find('=');
  std::vector<std::string> parts = key_parts(setting.substr(0, equals));
  if (equals == setting.npos || parts.empty()) {
    return faults.error(place, excerpt(setting), "expected KEY=VALUE, such as run.time=100");
  }
  const bool swept = parts[0] == "sweep" && parts.size() > 1;
  if (swept)
    parts = parts.size() == 2 ? key_parts(parts[1]) : std::vector(++parts.begin(), parts.end());
  if (Node* sweep = root.find("sweep"); sweep != nullptr && !parts.empty()) {
    stop_sweeping(*sweep, parts);
  }
  if (swept) parts = {"sweep", dotted_key(parts)};
  assign(root, parts, parse_value(setting.substr(equals + 1)), place, faults);
}

}  // namespace

std::vector<std::string> key_parts(std::string_view dotted) {
  std::vector<std::string> parts;
  while (parts.size() < 16) {
    dotted = trimmed(dotted);
    const bool quoted = dotted.starts_with('"') || dotted.starts_with('\'');
    const std::size_t end = quoted ? dotted.find(dotted[0], 1) : dotted.find_first_of(".[");
    if (quoted && end == dotted.npos) return {};
    std::string_view part = quoted ? dotted.substr(1, end - 1) : trimmed(dotted.substr(0, end));
    if (!quoted && part.ends_with(']')) part.remove_suffix(1);
    if (part.empty() || (!quoted && part.starts_with('#'))) return {};
    parts.emplace_back(part);
    dotted = end == dotted.npos ? "" : trimmed(dotted.substr(quoted ? end + 1 : end));
    if (dotted.empty()) return parts;
    if (dotted[0] != '.' && dotted[0] != '[') return {};
    dotted.remove_prefix(1);
  }
  return {};
}

std::string dotted_key(const std::vector<std::string>& parts) {
  std::string dotted;
  for (const std::string& part : parts) dotted += (dotted.empty() ? "" : ".") + key_text(part);
  return dotted;
}

void assign(Node& root, const std::vector<std::string>& parts, Node value, Place place,
            Faults& faults) {
  Node* node = &root;
  for (const std::string& part : parts) {
    if (node->kind == Node::Kind::table) {
      // The two ways to give a box: the one laid on top replaces the one in the file.
      if (node->key == "box" && (part == "size" || part == "packing_fraction")) {
        const Node* other = node->find(part == "size" ? "packing_fraction" : "size");
        if (other != nullptr && !other->place.on_top) node->erase(std::string(other->key));
      }
      if (node->find(part) == nullptr) node->children.push_back({.key = part, .place = place});
      node = node->find(part);
    } else if (Node* item = list_item(*node, part)) {
      node = item;
    } else {
      const std::string holder = key_text(node->key);
      return faults.error(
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
                   Faults& faults) {
  Node root = parse_document(plain_text(bytes, faults.origin()), faults);
  root.place = {};
  for (const std::string& setting : overrides) {
    apply_override(root, plain_text(setting, "--set"), faults);
  }
  return root;
}

}  // namespace rotorgas
