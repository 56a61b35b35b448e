#include "input/csv.hpp"

#include <algorithm>

#include "input/text.hpp"

namespace rotorgas {
namespace {

bool all_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return letter >= '0' && letter <= '9'; });
}

/// Whether `text` is a whole number in groups of three, such as -12,345.
bool is_grouped(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t first = text.find(mark);
  if (first == 0 || first > 3 || text[0] == '0' || (text.size() - first) % 4 != 0) return false;
  for (std::size_t at = first; at < text.size(); at += 4) {
    if (text[at] != mark || !all_digits(text.substr(at + 1, 3))) return false;
  }
  return all_digits(text.substr(0, first));
}

}  // namespace

std::vector<std::string> next_row(std::string_view& text, char delimiter, int& line,
                                  std::size_t* written) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  bool begun = false;  // the cell has more than blanks
  std::size_t at = 0;
  for (; at < text.size(); ++at) {
    const char letter = text[at];
    const bool blank = letter == ' ' || letter == '\t';
    if (letter == '\n') ++line;
    if (letter == '"' && quoted && text.substr(at + 1).starts_with('"')) {
      cells.back() += text[at++];
    } else if (letter == '"' && (quoted || !begun)) {
      quoted = !quoted;
      begun = true;
    } else if (!quoted && letter == '\n') {
      break;
    } else if (!quoted && (delimiter == ' ' ? blank && begun : letter == delimiter)) {
      cells.emplace_back();
      begun = false;
    } else {
      cells.back() += letter;
      begun = begun || !blank;
    }
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  for (std::string& cell : cells) cell = std::string(trimmed(cell));
  if (written != nullptr) *written = cells.size() - (delimiter == ' ' && !begun ? 1 : 0);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<double> NumberReader::read(std::string_view cell, int line) {
  const std::string typed = is_ascii(cell) ? std::string() : straightened(cell);
  if (!typed.empty()) cell = trimmed(typed);
  if (cell.starts_with('\'')) cell.remove_prefix(1);  // how a spreadsheet marks text
  const std::size_t last = cell.find_last_of(".,");
  const std::string_view whole = cell.substr(0, last);
  std::string plain(whole);
  for (const char group : {'.', ',', ' ', '\''}) {
    const bool other_mark = last == cell.npos || cell[last] != group;
    if (other_mark && is_grouped(whole, group)) std::erase(plain, group);
  }
  if (last == cell.npos) return parse_number(plain);
  Mark& mark = cell[last] == '.' ? point_ : comma_;
  const auto number = parse_number(plain.append(".").append(cell.substr(last + 1)));
  if (!number) return std::nullopt;
  if (!is_grouped(cell, cell[last])) {
    mark.decimal = true;
  } else if (!mark.either) {
    mark.either = {std::string(cell), line};
  }
  return number;
}

std::optional<NumberReader::Cell> NumberReader::doubtful() const {
  if (point_.either && (comma_.decimal || (comma_.either && !point_.decimal))) return point_.either;
  const bool commas_expected = comma_.decimal || delimiter_ == ';';
  return point_.decimal || !commas_expected ? comma_.either : std::nullopt;
}

}  // namespace rotorgas
