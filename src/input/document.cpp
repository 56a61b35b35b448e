#include "input/document.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "input/text.hpp"

namespace rotorgas {
namespace {

bool is_bare(char letter) { return is_word_letter(letter) || letter == '-'; }

// toml++ 3.3 has undefined behaviour on some characters beyond ASCII, so it never sees one: each
// such byte passes through it as this mark and two hexadecimal digits. That also lets a name with
// accents stand without quotes.
constexpr std::string_view byte_mark = "Zq_";

std::string to_ascii(std::string_view text) {
  std::string ascii;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte < 0x80 && !text.substr(i).starts_with(byte_mark)) {
      ascii += text[i];
    } else {
      ascii += fmt::format("{}{:02x}", byte_mark, byte);
    }
  }
  return ascii;
}

std::string from_ascii(std::string_view ascii) {
  std::string text;
  while (!ascii.empty()) {
    auto byte = static_cast<unsigned char>(ascii[0]);
    std::size_t length = 1;
    if (ascii.starts_with(byte_mark) && ascii.size() >= byte_mark.size() + 2) {
      length = byte_mark.size() + 2;
      std::from_chars(ascii.data() + byte_mark.size(), ascii.data() + length, byte, 16);
    }
    text += static_cast<char>(byte);
    ascii.remove_prefix(length);
  }
  return text;
}

Node converted(const toml::node& value) {
  Node node;
  node.place.line = static_cast<int>(value.source().begin.line);
  if (const auto* table = value.as_table()) {
    for (const auto& [key, child] : *table) {
      node.children.push_back(converted(child));
      node.children.back().key = from_ascii(key.str());
    }
    std::ranges::stable_sort(node.children, {}, [](const Node& child) { return child.place.line; });
  } else if (const auto* list = value.as_array()) {
    node.kind = Node::Kind::list;
    for (const toml::node& child : *list) node.children.push_back(converted(child));
  } else if (const auto* boolean = value.as_boolean()) {
    node.kind = Node::Kind::boolean;
    node.number = boolean->get() ? 1 : 0;
  } else if (const auto* integer = value.as_integer()) {
    node.kind = Node::Kind::number;
    node.integer = integer->get();
    node.number = static_cast<double>(integer->get());
  } else if (const auto* real = value.as_floating_point()) {
    node.kind = Node::Kind::number;
    node.number = real->get();
  } else {
    node.kind = Node::Kind::text;
    node.text = from_ascii(value.value_or(std::string("a date or time")));
  }
  return node;
}

/// The tree of a text, or the first fault in it.
struct Parsed {
  std::optional<Node> root;
  std::size_t line = 0;
  std::string fault;
};

Parsed parse_strictly(std::string_view text) {
  try {
    return {converted(toml::parse(to_ascii(text)))};
  } catch (const toml::parse_error& error) {
    return {std::nullopt, error.source().begin.line, from_ascii(error.description())};
  }
}

std::optional<Node> strict_value(std::string_view text) {
  Parsed parsed = parse_strictly(fmt::format("v = {}\n", text));
  if (!parsed.root || parsed.root->children.size() != 1) return std::nullopt;
  return std::move(parsed.root->children[0]);
}

/// A value that is not TOML as one that is: a word, or each word of a flat list, becomes a number
/// if it reads as one and else a string. Anything less plain is left alone.
std::optional<std::string> mended_value(std::string_view text) {
  const auto word = [](std::string_view raw) {
    raw = trimmed(raw);
    if (raw.size() > 1 && (raw[0] == '"' || raw[0] == '\'') && raw.back() == raw[0]) {
      return in_quotes(raw.substr(1, raw.size() - 2));
    }
    const auto number = parse_number(raw);
    return number && std::abs(*number) < 0x1p53 ? fmt::format("{}", *number) : in_quotes(raw);
  };
  const bool list = text.starts_with('[') && text.ends_with(']');
  if (list) text = text.substr(1, text.size() - 2);
  if (text.empty() || text.find_first_of("[]{}=") != text.npos) return std::nullopt;
  if (std::ranges::count(text, '"') % 2 != 0 || text.starts_with("'''")) return std::nullopt;
  if (!list) return word(text);
  std::string mended = "[";
  for (const std::string_view item : split(text, ',')) mended += word(item) + ',';
  return mended + ']';
}

std::string mended_line(std::string_view line) {
  const std::size_t equals = key_end(line);
  if (equals == line.npos) return std::string(line);
  const std::string_view value = line.substr(equals + 1);
  if (strict_value(value)) return std::string(line);
  const auto mended = mended_value(trimmed(value.substr(0, value.find('#'))));
  return mended ? fmt::format("{}= {}", line.substr(0, equals), *mended) : std::string(line);
}

/// The library recurses once for each part of a dotted key, without a limit of its own.
void refuse_deep_keys(std::string_view text, Diagnostics& diagnostics) {
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    int dots = 0;
    char quote = 0;
    for (std::size_t i = 0; i < line.size() && dots < 24 && (quote != 0 || line[i] != '#'); ++i) {
      if (quote == '"' && line[i] == '\\') {
        ++i;
      } else if (quote != 0 ? line[i] == quote : line[i] == '"' || line[i] == '\'') {
        quote = quote != 0 ? '\0' : line[i];
      } else if (quote == 0) {
        dots = line[i] == ',' ? 0 : dots + (line[i] == '.' ? 1 : 0);
      }
    }
    if (dots < 24) continue;
    diagnostics.error({number}, "", "this line has more dots than any key");
    diagnostics.raise();
  }
}

}  // namespace

const Node* Node::find(std::string_view child) const {
  if (kind != Kind::table) return nullptr;
  const auto found = std::ranges::find(children, child, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view child) {
  return const_cast<Node*>(std::as_const(*this).find(child));
}

const Node* Node::item(const std::string& part) const {
  if (kind == Kind::table) return find(part);
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), index);
  const bool whole = error == std::errc() && end == part.data() + part.size();
  return whole && index < children.size() ? &children[index] : nullptr;
}

void Node::erase(std::string_view child) {
  std::erase_if(children, [&](const Node& node) { return node.key == child; });
}

Node parse_document(std::string_view text, Diagnostics& diagnostics) {
  refuse_deep_keys(text, diagnostics);
  Parsed parsed = parse_strictly(text);
  if (parsed.root) return std::move(*parsed.root);

  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(mended_line(line));
  // The library stops at its first fault, so each faulty line is dropped in turn to find the next.
  bool in_doubt = false;
  const std::size_t most_tries = text.size() < 1'000'000 ? 20 : 1;
  for (std::size_t tries = 0; tries < most_tries; ++tries) {
    std::string joined;
    for (const std::string& line : lines) joined += line + '\n';
    parsed = parse_strictly(joined);
    if (parsed.root) break;
    std::size_t at = std::clamp<std::size_t>(parsed.line, 1, lines.size()) - 1;
    // A list that is left open only shows on a later line.
    const bool open_list = parsed.fault.find("array") != std::string::npos;
    for (std::size_t k = at + 1; open_list && k-- > 0;) {
      if (std::ranges::count(lines[k], '[') <= std::ranges::count(lines[k], ']')) continue;
      if (lines[k].find(',') != std::string::npos) at = k;
      break;
    }
    diagnostics.error({static_cast<int>(at + 1)}, "",
                      fmt::format("cannot read {}: {}", excerpt(trimmed(lines[at])), parsed.fault));
    if (open_list || trimmed(lines[at]).starts_with('[') || lines[at].empty()) {
      in_doubt = true;
      break;
    }
    lines[at].clear();
  }
  if (in_doubt || !parsed.root) diagnostics.raise();
  return std::move(parsed.root).value_or(Node{});
}

Node parse_value(std::string_view text) {
  text = trimmed(text);
  if (text.size() < 10000) {
    if (auto value = strict_value(text)) return std::move(*value);
    if (auto value = strict_value(mended_value(text).value_or(""))) return std::move(*value);
  }
  return {.kind = Node::Kind::text, .text = std::string(text)};
}

std::string value_text(const Node& node) {
  if (node.kind == Node::Kind::text) return in_quotes(node.text);
  if (node.kind == Node::Kind::boolean) return node.number != 0 ? "true" : "false";
  if (node.kind == Node::Kind::number) {
    return node.integer ? fmt::format("{}", *node.integer) : fmt::format("{}", node.number + 0.0);
  }
  const bool table = node.kind == Node::Kind::table;
  std::string items;
  for (const Node& child : node.children) {
    if (!items.empty()) items += ", ";
    items += (table ? key_text(child.key) + " = " : "") + value_text(child);
  }
  return table ? '{' + items + '}' : '[' + items + ']';
}

std::string key_text(std::string_view key) {
  return !key.empty() && std::ranges::all_of(key, is_bare) ? std::string(key) : in_quotes(key);
}

}  // namespace rotorgas
