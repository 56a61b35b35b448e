#pragma once

// A config as a tree of values that know their lines. Only document.cpp sees the TOML library.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/diagnostics.hpp"

namespace rotorgas {

/// A table, a list or one value.
struct Node {
  enum class Kind { table, list, text, number, boolean };

  Kind kind = Kind::table;
  std::string key;  ///< in the table above, if that is what holds it
  SourceLocation place;
  std::vector<Node> children;
  std::string text;
  double number = 0;                    ///< 0 or 1 for a boolean
  std::optional<std::int64_t> integer;  ///< of a number that was written as one

  const Node* find(std::string_view child) const;
  Node* find(std::string_view child);
  /// The child of a table by its key, or of a list by its number.
  const Node* item(const std::string& part) const;
  void erase(std::string_view child);
};

/// Parses TOML, forgiving what has one clear meaning: `wall` for "wall", `.5`, `True`. Lines that
/// it cannot read go to `diagnostics`, which are raised at once if they leave the tables in doubt.
Node parse_document(std::string_view text, Diagnostics& diagnostics);

/// The right side of KEY=VALUE: a TOML value, or else plain text.
Node parse_value(std::string_view text);

/// A value as TOML, in one spelling for equal values.
std::string value_text(const Node& node);

/// A key as TOML: in quotes unless it can stand bare.
std::string key_text(std::string_view key);

/// The parts of a key such as `species."a.b".count` or `impact.pair[0].law`; none if it is faulty.
std::vector<std::string> key_parts(std::string_view dotted);
/// The keys of a list such as "box.size, run.time", cut at the commas that are not in quotes.
std::vector<std::string_view> listed_keys(std::string_view list);
/// Where the key of KEY=VALUE ends, past any "=" in its quotes; npos if there is no such key.
std::size_t key_end(std::string_view setting);
std::string dotted_key(const std::vector<std::string>& parts);

/// Lays `value` over the key of `root` that `parts` names. It was given at `place`.
void assign(Node& root, const std::vector<std::string>& parts, Node value, SourceLocation place,
            Diagnostics& diagnostics);

/// Parses a config's bytes, and applies each KEY=VALUE of `overrides`.
Node read_document(std::string_view bytes, const std::vector<std::string>& overrides,
                   Diagnostics& diagnostics);

}  // namespace rotorgas
