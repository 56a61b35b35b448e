#pragma once

// The types of a key's value. `read` gives nothing for a faulty value, which it reports, and `text`
// gives TOML that reads back as the same bits. Any struct with these two can serve as a type.

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/key.hpp"
#include "config/limits.hpp"
#include "input/text.hpp"

namespace rotorgas {

// The values that each kind of physical quantity may take.

/// A length, a mass or a bath's temperature.
inline constexpr Range positive_quantity{1 / limits::magnitude, limits::magnitude};
inline constexpr Range quantity_or_zero{1 / limits::magnitude, limits::magnitude, true};
/// Times, rates and velocities are built from those, so they need twice the decades.
inline constexpr double derived_magnitude = limits::magnitude * limits::magnitude;
inline constexpr Range duration{1 / derived_magnitude, derived_magnitude};
inline constexpr Range duration_or_zero{1 / derived_magnitude, derived_magnitude, true};
/// A moment of inertia is a mass times the square of a length.
inline constexpr double moment_magnitude = derived_magnitude * limits::magnitude;
inline constexpr Range moment_or_zero{1 / moment_magnitude, moment_magnitude, true};
inline constexpr Range any_component{-derived_magnitude, derived_magnitude};

/// The shortest text that reads back as the same double, and as a float in TOML.
std::string real_text(double value);
/// `items` between commas, inside brackets or braces.
std::string list_text(const std::vector<std::string>& items, char open = '[', char close = ']');
/// How many values a vector of this config has: one for each axis of its box.
std::size_t vector_size(const Config& config);

namespace value {

struct Number {
  Range range;
  std::optional<double> read(const Section& table, const std::string& key, const Config&) const {
    return table.number(key, range);
  }
  static std::string text(double number, const Config&) { return real_text(number); }
};

/// A number, or "none", which undoes one that the key would inherit.
struct NumberOrNone {
  Range range;
  std::optional<std::optional<double>> read(const Section& table, const std::string& key,
                                            const Config&) const {
    return std::make_optional(table.is_none(key) ? std::nullopt : table.number(key, range));
  }
  static std::string text(std::optional<double> number, const Config&) {
    return number ? real_text(*number) : in_quotes("none");
  }
};

struct Integer {
  std::int64_t least = 0;
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
  std::optional<std::int64_t> read(const Section& table, const std::string& key,
                                   const Config&) const {
    return table.integer(key, least, most);
  }
  static std::string text(std::integral auto number, const Config&) {
    return std::to_string(number);
  }
};

struct Flag {
  static std::optional<bool> read(const Section& table, const std::string& key, const Config&) {
    return table.flag(key);
  }
  static std::string text(bool flag, const Config&) { return flag ? "true" : "false"; }
};

/// A Vec3, as vector_size() numbers; any further component is 0.
struct Vector {
  Range range;
  bool or_one = false;  ///< one number may stand for them all
  std::optional<Vec3> read(const Section& table, const std::string& key,
                           const Config& config) const;
  static std::string text(Vec3 vector, const Config& config);
};

/// An angular velocity: a vector, or in a plane one number, counterclockwise about z.
struct Spin {
  static std::optional<Vec3> read(const Section& table, const std::string& key,
                                  const Config& config) {
    if (!config.physics.box.flat()) return Vector{any_component}.read(table, key, config);
    const auto spin = table.number(key, any_component);
    return spin ? std::optional(Vec3{0, 0, *spin}) : std::nullopt;
  }
  static std::string text(Vec3 spin, const Config& config) {
    return config.physics.box.flat() ? real_text(spin.z) : Vector::text(spin, config);
  }
};

/// A std::vector<double>: one number, a list of `list`, or `rows` by `rows` numbers, row by row.
/// Its size tells which was given.
struct Numbers {
  Range range;
  std::size_t list = 0;
  std::size_t rows = 0;  ///< 0 if no matrix is allowed
  std::optional<std::vector<double>> read(const Section& table, const std::string& key,
                                          const Config&) const;
  std::string text(const std::vector<double>& numbers, const Config&) const;
};

/// One of some words, each with the value that it stands for.
template <class Value>
struct Choice {
  Choice(std::initializer_list<std::pair<const char*, Value>> meanings) {
    for (const auto& [word, meaning] : meanings) {
      words.emplace_back(word);
      values.push_back(meaning);
    }
  }
  std::optional<Value> read(const Section& table, const std::string& key, const Config&) const {
    const auto index = table.choice(key, words);
    return index ? std::optional<Value>(values[*index]) : std::nullopt;
  }
  std::string text(Value chosen, const Config&) const {
    for (std::size_t k = 0; k < words.size(); ++k) {
      if (values[k] == chosen) return in_quotes(words[k]);
    }
    return in_quotes("unknown");
  }

  std::vector<std::string> words;
  std::vector<Value> values;
};

/// A std::vector<Item>, as a list of tables that have keys of their own.
template <class Item>
struct Tables {
  Keys<Item> keys;
  std::optional<std::vector<Item>> read(const Section& table, const std::string& key,
                                        const Config& config) const {
    const std::size_t known_faults = table.diagnostics().count();
    std::vector<Item> items;
    for (const Node* node : table.tables(key)) {
      const Section inner(node, table.path_to(key), keys.names(), table.diagnostics());
      keys.read(inner, items.emplace_back(), config);
    }
    return table.diagnostics().count() == known_faults ? std::optional(items) : std::nullopt;
  }
  std::string text(const std::vector<Item>& items, const Config& config) const {
    std::vector<std::string> texts;
    texts.reserve(items.size());
    for (const Item& item : items) {
      ResolvedTable table;
      keys.write(table, item, config);
      texts.push_back(list_text(table.lines(), '{', '}'));
    }
    return list_text(texts);
  }
};

}  // namespace value
}  // namespace rotorgas
