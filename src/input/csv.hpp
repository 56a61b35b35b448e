#pragma once

// The cells and numbers of a CSV file, in whichever dialect it was saved.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rotorgas {

/// The cells of the row that `text` starts with, trimmed and without their quotes. Moves `text`
/// past the row, and `line` with it. The delimiter ' ' stands for any run of blanks.
/// Empty cells at the end are dropped; `written` counts them too.
std::vector<std::string> next_row(std::string_view& text, char delimiter, int& line,
                                  std::size_t* written = nullptr);

/// Reads numbers with decimal points or commas. A cell such as 1,234 could mean two things, so the
/// whole table must vouch for its mark.
class NumberReader {
 public:
  explicit NumberReader(char delimiter) : delimiter_(delimiter) {}

  /// Nothing if `cell` is no number.
  std::optional<double> read(std::string_view cell, int line);

  struct Cell {
    std::string text;
    int line;
  };
  /// After the last cell: one whose mark was read as decimal but may as well group thousands.
  std::optional<Cell> doubtful() const;

 private:
  /// How the cells use a point, or a comma.
  struct Mark {
    bool decimal = false;
    std::optional<Cell> either;
  };

  char delimiter_;
  Mark point_;
  Mark comma_;
};

}  // namespace rotorgas
