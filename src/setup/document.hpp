#pragma once

// A config as a tree of values that know their lines. Only document.cpp sees the TOML library.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "setup/faults.hpp"

namespace rotorgas {

/// A table, a list or one value.
struct Node {
  enum class Kind { table, list, text, number, boolean };

  Kind kind = Kind::table;
  std::string key;  ///< in the table above, if that is what holds it
  Place place;
  std::vector<Node> children;
  std::string text;
  double number = 0;                    ///< 0 or 1 for a boolean
  std::optional<std::int64_t> integer;  ///< of a number that was written as one

  const Node* find(std::string_view child) const;
  Node* find(std::string_view child);
  void erase(std::string_view child);
};

/// Parses TOML, forgiving what has one clear meaning: `wall` for "wall", `.5`, `True`. Lines that
/// it cannot read go to `faults`, which are raised at once if they leave the tables in doubt.
Node parse_document(std::string_view text, Faults& faults);

/// The right side of KEY=VALUE: a TOML value, or else plain text.
Node parse_value(std::string_view text);

/// A value as TOML, in one spelling for equal values.
std::string value_text(const Node& node);

/// A key as TOML: in quotes unless it can stand bare.
std::string key_text(std::string_view key);

/// The parts of a key such as `species."a.b".count` or `impact.pair[0].law`; none if it is faulty.
std::vector<std::string> key_parts(std::string_view dotted);
std::string dotted_key(const std::vector<std::string>& parts);

/// Lays `value` over the key of `root` that `parts` names. It was given at `place`.
void assign(Node& root, const std::vector<std::string>& parts, Node value, Place place,
            Faults& faults);

/// Parses a config's bytes, and applies each KEY=VALUE of `overrides`.
Node read_document(std::string_view bytes, const std::vector<std::string>& overrides,
                   Faults& faults);

}  // namespace rotorgas
