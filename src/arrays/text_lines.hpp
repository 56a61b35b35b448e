#pragma once

// A list of texts is stored as one text, with an entry on each line.

#include <algorithm>
#include <sstream>

#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

/// A line break within an entry becomes a space.
inline std::string joined_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (std::string line : lines) {
    std::ranges::replace(line, '\n', ' ');
    text += line + '\n';
  }
  return text;
}

inline std::vector<std::string> split_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// Throws InputError unless there is a text at `path`.
inline std::vector<std::string> lines_at(const NamedArrays& arrays, const std::string& path) {
  const auto* text = std::get_if<std::string>(&arrays.at(path).values);
  if (text == nullptr) throw InputError("the stored array " + path + " holds no text");
  return split_lines(*text);
}

}  // namespace rotorgas
