#pragma once

// The table of config keys. One entry gives a key's name, field, type and role, and from it follow
// the allowed keys, the reading, the resolved text, comparisons and an ensemble's ids. Each section
// has its entries in a file under keys/. docs/contributing/keys.md says how to add one.

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "config/role.hpp"
#include "input/section.hpp"

namespace rotorgas {

/// One key of a resolved config.
struct ResolvedKey {
  std::string key;
  std::optional<std::string> value;  ///< as TOML; nothing if the text leaves the key out
  Role role;
};

/// One table of a resolved config.
struct ResolvedTable {
  std::string name;
  std::optional<std::size_t> item;  ///< its number in a [[list]]
  std::vector<ResolvedKey> keys;
  std::string comment;

  /// Adds `key` before the one named `successor`, or last if there is none.
  void add(ResolvedKey key, const std::string& successor);
  /// "key = value" for each key that has a value.
  std::vector<std::string> lines() const;
};

using ResolvedTables = std::vector<ResolvedTable>;

/// The field of `subject`, which is a member's own struct or, for a Config, holds that struct.
template <class Value, class Owner, class Subject>
auto& field_of(Value Owner::*member, Subject& subject) {
  if constexpr (std::is_base_of_v<Owner, Subject>) {
    return subject.*member;
  } else if constexpr (std::is_same_v<Owner, Physics>) {
    return subject.physics.*member;
  } else if constexpr (std::is_same_v<Owner, Box>) {
    return subject.physics.box.*member;
  } else if constexpr (std::is_same_v<Owner, InitialConfig>) {
    return subject.initial.*member;
  } else {
    return subject.tuning.*member;
  }
}

/// The same for a function such as `[](auto& config) -> auto& { return config.a.b; }`.
template <class Subject, std::invocable<Subject&> Accessor>
auto& field_of(const Accessor& accessor, Subject& subject) {
  return accessor(subject);
}

template <class Subject>
struct KeyOptions {
  /// Written at its default too. This and `written_before` fix the text from which an ensemble's
  /// ids are digested, so a change to either would rename its points. A new key has neither.
  bool always_written = false;
  std::string required;  ///< if the key must be given, the hint for one that is missing
  /// Where this is false the key is not written, and giving it is the error `otherwise`, if any.
  std::function<bool(const Subject&, const Config&)> applies;
  std::string otherwise;
  /// Where this is true the key is written at its default too, which is then another one.
  std::function<bool(const Config&)> written_if;
  std::string written_before;  ///< an earlier key of the section, if not in the order of the table
};

/// A key that is kept in a `Subject`. Its default is what `Subject{}` holds. The Config that its
/// functions get is the whole one, as far as it has been read.
template <class Subject>
struct Key {
  using Reader = std::function<void(const Section&, Subject&, const Config&)>;
  using Writer = std::function<std::optional<std::string>(const Subject&, const Config&)>;

  /// A key that is one field, of a type from values.hpp. An empty std::optional is not written.
  template <class Field, class Type>
  requires requires { &Type::read; }
  Key(std::string key, Field field, Type type, Role its_role, KeyOptions<Subject> its_options = {})
      : name(std::move(key)), role(its_role), options(std::move(its_options)) {
    read = [field, type, own = name](const Section& table, Subject& subject, const Config& config) {
      if (auto value = type.read(table, own, config)) field_of(field, subject) = std::move(*value);
    };
    write = [field, type](const Subject& subject, const Config& config) {
      const auto& value = field_of(field, subject);
      if constexpr (requires { type.text(value, config); }) {
        return std::optional(type.text(value, config));
      } else {
        return value ? std::optional(type.text(*value, config)) : std::nullopt;
      }
    };
    reset = [field](Subject& subject) {
      const Subject defaults{};
      field_of(field, subject) = field_of(field, defaults);
    };
  }

  /// A key that is no single field. Without a reader, the section's own code reads it; without a
  /// writer, other keys must hold all that it gave.
  Key(std::string key, Reader reader, Writer writer, Role its_role,
      KeyOptions<Subject> its_options = {})
      : name(std::move(key)),
        role(its_role),
        options(std::move(its_options)),
        read(std::move(reader)),
        write(std::move(writer)) {}

  bool applies(const Subject& subject, const Config& config) const {
    return !options.applies || options.applies(subject, config);
  }

  std::string name;
  Role role;
  KeyOptions<Subject> options;
  Reader read;
  Writer write;
  std::function<void(Subject&)> reset;  ///< to the default
};

/// The keys of one section, in the order in which they are read and written.
template <class Subject>
struct Keys {
  Keys() = default;
  Keys(std::initializer_list<Key<Subject>> list) : entries(list) {}

  /// The names of the keys, and then `more`: those that the section allows.
  std::vector<std::string> names(const std::vector<std::string>& more = {}) const {
    std::vector<std::string> all;
    all.reserve(entries.size() + more.size());
    for (const Key<Subject>& key : entries) all.push_back(key.name);
    all.insert(all.end(), more.begin(), more.end());
    return all;
  }

  /// Lays the keys that `table` has over `subject`, and reports those that are faulty.
  void read(const Section& table, Subject& subject, const Config& config) const {
    read_values(table, subject, config);
    refuse_idle(table, subject, config);
  }

  void read_values(const Section& table, Subject& subject, const Config& config) const {
    for (const Key<Subject>& key : entries) {
      if (!key.options.required.empty()) table.require(key.name, key.options.required);
      if (key.read && table.has(key.name)) key.read(table, subject, config);
    }
  }

  /// Reports the keys that are given where they do not apply.
  void refuse_idle(const Section& table, const Subject& subject, const Config& config) const {
    for (const Key<Subject>& key : entries) {
      if (key.options.otherwise.empty() || !table.has(key.name)) continue;
      if (key.applies(subject, config) || SourceLocation{}.excuses(table.place(key.name))) continue;
      table.error(key.name, key.options.otherwise);
    }
  }

  void write(ResolvedTable& table, const Subject& subject, const Config& config) const {
    const Subject defaults{};
    for (const Key<Subject>& key : entries) {
      std::optional<std::string> value;
      if (key.write && key.applies(subject, config)) value = key.write(subject, config);
      const auto& written_if = key.options.written_if;
      const bool is_needed = key.options.always_written || (written_if && written_if(config));
      if (value && !is_needed && value == key.write(defaults, config)) value.reset();
      table.add({key.name, std::move(value), key.role}, key.options.written_before);
    }
  }

  std::vector<Key<Subject>> entries;
};

}  // namespace rotorgas
