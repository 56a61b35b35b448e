#pragma once

// What the text formats share: lines of words, with one particle on each.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "import/columns.hpp"
#include "import/snapshot.hpp"

namespace rotorgas {

/// The words of `text`, between runs of any of `gaps`.
std::vector<std::string_view> words_of(std::string_view text, std::string_view gaps = " \t");

/// For a program that ends every line: a last one with no end may have lost digits.
void refuse_unended(std::string_view text, const std::string& origin);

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
  /// From now on, "#" starts a comment in a particle's line.
  void allow_comments() { comments_ = true; }
  /// From now on, refuses a particle that has a value in a column that matters and was not taken.
  /// `snapshot` gets a warning of any columns that are unknown.
  void watch(const Columns& columns, Snapshot& snapshot);

  [[noreturn]] void refuse(const std::string& message) const;
  double number(std::string_view word) const;
  std::int64_t whole(std::string_view word) const;
  /// A number of particles.
  std::size_t count(std::string_view word) const;

  /// Moves to a particle's line, which must have at least `least` and at most `most` words.
  void next_atom(std::size_t least, std::size_t most);
  double number_at(std::size_t column) const { return number(words_[column]); }
  double number_or_zero(std::optional<std::size_t> column) const {
    return column ? number_at(*column) : 0;
  }
  /// Three columns from this one on, or 0 without one.
  Vec3 vector_at(std::optional<std::size_t> first) const;
  std::int64_t whole_at(std::size_t column) const { return whole(words_[column]); }
  std::string_view word_at(std::size_t column) const { return words_[column]; }
  const std::vector<std::string_view>& words() const { return words_; }
  std::string_view comment() const { return comment_; }
  /// The type that the words in these columns name. A new one is added to `snapshot`.
  std::uint32_t type_at(const std::vector<std::size_t>& columns, Snapshot& snapshot);

  /// Sorts the particles by id, and refuses one that is there twice.
  void sort_by_id(std::vector<Atom>& atoms);

 private:
  std::string_view text_;
  std::string origin_;
  int line_ = 0;
  std::vector<std::string_view> words_;
  bool comments_ = false;
  std::string_view comment_;
  std::vector<std::pair<std::size_t, std::string>> watched_;  ///< columns, with their names
  std::map<std::vector<std::string>, std::uint32_t> types_;
};

}  // namespace rotorgas
