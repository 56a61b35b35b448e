#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

namespace rotorgas {

using TextRow = std::vector<std::string>;

/// Characters rather than bytes.
inline std::size_t text_width(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; });
}

/// The rows as lines, with their cells in columns.
inline std::string aligned(const std::vector<TextRow>& rows) {
  std::vector<std::size_t> widths;
  for (const TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t k = 0; k < row.size(); ++k)
      widths[k] = std::max(widths[k], text_width(row[k]));
  }
  std::string text;
  for (const TextRow& row : rows) {
    std::string line;
    for (std::size_t k = 0; k < row.size(); ++k) {
      line += row[k] + std::string(widths[k] - text_width(row[k]) + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    // A species' name must not steer the terminal.
    std::ranges::replace_if(
        line, [](unsigned char byte) { return byte < ' '; }, '?');
    text += line + "\n";
  }
  return text;
}

/// Marks each text once, for a list under the table.
class Footnotes {
 public:
  /// The marks are numbers, or else the letters from `first_letter` on.
  explicit Footnotes(char first_letter = 0) : first_letter_(first_letter) {}

  std::string mark(const std::string& note) {
    if (note.empty()) return "";
    const auto place = std::ranges::find(notes_, note) - notes_.begin();
    if (place == std::ssize(notes_)) notes_.push_back(note);
    return " " + sign(place);
  }

  std::string text() const {
    std::string text = notes_.empty() ? "" : "\n";
    for (std::size_t k = 0; k < notes_.size(); ++k) {
      text += fmt::format("{} {}\n", sign(k), notes_[k]);
    }
    return text;
  }

 private:
  std::string sign(std::size_t place) const {
    return first_letter_ == 0 ? fmt::format("[{}]", place + 1)
                              : fmt::format("[{}]", static_cast<char>(first_letter_ + place));
  }

  char first_letter_;
  std::vector<std::string> notes_;
};

}  // namespace rotorgas
