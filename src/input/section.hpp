#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/diagnostics.hpp"
#include "input/document.hpp"

namespace rotorgas {

/// The values that a number may take.
struct Range {
  double least;
  double most;
  bool or_zero = false;
};

/// One table of a config, read key by key. A reader returns nothing for a key that is absent, and
/// nothing for one that is faulty, which it reports. An absent table reads as an empty one.
class Section {
 public:
  /// Reports every key of `node` that is not among `keys`, unless those are empty.
  Section(const Node* node, std::string path, const std::vector<std::string>& keys,
          Diagnostics& diagnostics);

  Section section(const std::string& key, const std::vector<std::string>& keys) const;
  /// The tables of a [[list]].
  std::vector<const Node*> tables(std::string_view key) const;

  const Node* find(std::string_view key) const { return node_ ? node_->find(key) : nullptr; }
  bool has(std::string_view key) const { return find(key) != nullptr; }
  bool empty() const { return node_ == nullptr || node_->children.empty(); }
  /// Whether the key is "none", which undoes a value that it would inherit.
  bool is_none(std::string_view key) const;
  /// Whether the key comes from --set or [sweep].
  bool on_top(std::string_view key) const { return has(key) && find(key)->place.on_top; }
  /// The keys, in the order given.
  std::vector<std::string> keys() const;
  /// That of the key, or of the table if the key is absent.
  SourceLocation place(std::string_view key = {}) const;

  std::optional<double> number(std::string_view key, Range range) const;
  /// The same for one value inside that of `key`.
  std::optional<double> number_in(std::string_view key, const Node& value, Range range) const;
  std::optional<std::int64_t> integer(std::string_view key, std::int64_t least,
                                      std::int64_t most) const;
  std::optional<bool> flag(std::string_view key) const;
  std::optional<std::string> text(std::string_view key) const;
  /// Which of `words` the value is, whatever its case.
  std::optional<std::size_t> choice(std::string_view key,
                                    const std::vector<std::string>& words) const;
  /// A list of `size` values, or with `or_one` a single value that stands for them all.
  std::optional<std::vector<double>> numbers(std::string_view key, std::size_t size, Range range,
                                             bool or_one) const;
  std::optional<std::vector<std::size_t>> choices(std::string_view key, std::size_t size,
                                                  const std::vector<std::string>& words) const;

  /// `size` rows of `size` numbers, row by row.
  std::optional<std::vector<double>> matrix(std::string_view key, std::size_t size,
                                            Range range) const;

  /// The dotted name of a key, for messages.
  std::string path_to(std::string_view key) const;
  /// An empty key stands for the table itself.
  void error(std::string_view key, const std::string& message) const;
  void warn(std::string_view key, const std::string& message) const;
  /// Reports a key that is absent, unless a slip of the same key has been reported.
  void require(const std::string& key, const std::string& hint) const;
  Diagnostics& diagnostics() const { return *diagnostics_; }

 private:
  void mismatch(std::string_view key, const Node& value, const std::string& expected) const;
  std::optional<std::size_t> choice_in(std::string_view key, const Node& value,
                                       const std::vector<std::string>& words) const;
  std::vector<const Node*> items(std::string_view key, std::size_t size, bool or_one) const;

  const Node* node_;
  std::string path_;
  Diagnostics* diagnostics_;
  std::vector<std::string> meant_;  ///< the keys that were suggested for unknown ones
};

}  // namespace rotorgas
