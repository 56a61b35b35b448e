#include "import/atom_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "input/text.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {

std::vector<std::string_view> words_of(std::string_view text, std::string_view gaps) {
  std::vector<std::string_view> words;
  for (std::size_t at = text.find_first_not_of(gaps); at != text.npos;) {
    const std::size_t end = text.find_first_of(gaps, at);
    words.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(gaps, end);
  }
  return words;
}

void refuse_unended(std::string_view text, const std::string& origin) {
  const std::size_t last = text.find_last_not_of(" \t");
  if (last == text.npos || text[last] == '\n') return;
  throw InputError(fmt::format(
      "{}, line {}: this line has no end, so the file is cut short, perhaps within a number",
      origin, std::ranges::count(text, '\n') + 1));
}

std::string_view AtomLines::next(std::string_view expected) {
  if (text_.empty()) refuse(fmt::format("the file is cut short, and ends before {}", expected));
  const std::string_view whole_line = text_.substr(0, text_.find('\n'));
  text_.remove_prefix(std::min(whole_line.size() + 1, text_.size()));
  if (line_ < std::numeric_limits<int>::max()) ++line_;
  return trimmed(whole_line);
}

std::string_view AtomLines::next_filled(std::string_view expected) {
  std::string_view filled;
  while (filled.empty()) filled = next(expected);
  return filled;
}

bool AtomLines::at_end() const { return text_.find_first_not_of(" \t\n") == text_.npos; }

void AtomLines::skip_atoms(std::size_t count) {
  const std::string expected = fmt::format("the last of a frame's {} particles", count);
  for (std::size_t k = 0; k < count; ++k) next_filled(expected);
}

void AtomLines::refuse(const std::string& message) const {
  throw InputError(fmt::format("{}, line {}: {}", origin_, line_, message));
}

double AtomLines::number(std::string_view word) const {
  const double value = parse_number(word).value_or(HUGE_VAL);
  if (!(std::abs(value) < 1e100)) refuse(excerpt(word) + " is not a finite number");
  return value;
}

std::int64_t AtomLines::whole(std::string_view word) const {
  const double value = parse_number(word).value_or(0.5);
  if (!(std::abs(value) <= 0x1p52) || value != std::floor(value)) {
    refuse(excerpt(word) + " is not a whole number");
  }
  return static_cast<std::int64_t>(value);
}

std::size_t AtomLines::count(std::string_view word) const {
  if (word.empty() || word.find_first_not_of("0123456789") != word.npos) {
    refuse(fmt::format("expected the number of a frame's particles, and found {}", excerpt(word)));
  }
  return static_cast<std::size_t>(whole(word));
}

void AtomLines::next_atom(std::size_t least, std::size_t most) {
  do {
    const std::string_view line = next("a particle");
    const std::size_t end = comments_ ? std::min(line.find('#'), line.size()) : line.size();
    words_ = words_of(line.substr(0, end));
    comment_ = trimmed(line.substr(std::min(end + 1, line.size())));
  } while (words_.empty());
  if (words_.size() < least || words_.size() > most) {
    refuse(
        fmt::format("this line has {} values, and the header promises {}", words_.size(), least));
  }
  for (const auto& [column, name] : watched_) {
    if (!is_idle_value(name, words_[column])) refuse(column_refusal(name));
  }
}

void AtomLines::watch(const Columns& columns, Snapshot& snapshot) {
  for (const std::size_t column : columns.doubtful()) {
    watched_.emplace_back(column, columns.name(column));
  }
  if (const auto warning = columns.unknown()) snapshot.warnings.push_back(*warning);
}

Vec3 AtomLines::vector_at(std::optional<std::size_t> first) const {
  return first ? Vec3{number_at(*first), number_at(*first + 1), number_at(*first + 2)} : Vec3{};
}

std::uint32_t AtomLines::type_at(const std::vector<std::size_t>& columns, Snapshot& snapshot) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const std::size_t column : columns) names.emplace_back(words_[column]);
  const auto [known, fresh] = types_.try_emplace(names, snapshot.types.size());
  if (fresh) snapshot.types.push_back(std::move(names));
  return known->second;
}

void AtomLines::sort_by_id(std::vector<Atom>& atoms) {
  if (!std::ranges::is_sorted(atoms, {}, &Atom::id)) std::ranges::stable_sort(atoms, {}, &Atom::id);
  const auto twin = std::ranges::adjacent_find(atoms, {}, &Atom::id);
  if (twin == atoms.end()) return;
  line_ = twin[1].line;
  refuse(fmt::format("the id {} is on line {} too", twin->id, twin->line));
}

}  // namespace rotorgas
