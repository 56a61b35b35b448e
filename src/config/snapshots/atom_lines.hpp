#pragma once

// What the text formats share: lines of words, with one particle on each.

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/snapshots/snapshot.hpp"

namespace rotorgas {

/// The words of `text`, between runs of any of `gaps`.
std::vector<std::string_view> words_of(std::string_view text, std::string_view gaps = " \t");

/// Walks through a text. Its faults are InputErrors that name the current line.
class AtomLines {
 public:
  AtomLines(std::string_view text, std::string origin) : text_(text), origin_(std::move(origin)) {}

  /// Moves to the next line, and gives it trimmed. The file must not end before `expected`.
  std::string_view next(std::string_view expected);
  /// The same, past any blank lines.
  std::string_view next_filled(std::string_view expected);
  /// Whether only blanks are left.
  bool at_end() const;
  /// Moves past a frame's `count` particles.
  void skip_atoms(std::size_t count);
  int line() const { return line_; }

  [[noreturn]] void refuse(const std::string& message) const;
  double number(std::string_view word) const;
  std::int64_t whole(std::string_view word) const;
  /// A number of particles.
  std::size_t count(std::string_view word) const;

  /// Moves to a particle's line, which must have at least `least` and at most `most` words.
  void next_atom(std::size_t least, std::size_t most);
  double number_at(std::size_t column) const { return number(words_[column]); }
  std::int64_t whole_at(std::size_t column) const { return whole(words_[column]); }
  std::string_view word_at(std::size_t column) const { return words_[column]; }
  /// The type that the words in these columns name. A new one is added to `snapshot`.
  std::uint32_t type_at(const std::vector<std::size_t>& columns, Snapshot& snapshot);

  /// Sorts the particles by id, and refuses one that is there twice.
  void sort_by_id(std::vector<Atom>& atoms);

 private:
  std::string_view text_;
  std::string origin_;
  int line_ = 0;
  std::vector<std::string_view> words_;
  std::map<std::vector<std::string>, std::uint32_t> types_;
};

}  // namespace rotorgas
