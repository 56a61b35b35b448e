// Quotes, dashes and spaces that only look different from the plain ones, as word processors and
// PDFs give them.

#include <algorithm>
#include <array>

#include "input/text.hpp"

namespace rotorgas {
namespace {

struct Lookalike {
  std::string_view typed;
  std::string_view plain;
};

constexpr auto lookalikes = std::to_array<Lookalike>({{"\ufeff", ""},
                                                      {"\u200b", ""},
                                                      {"\u00a0", " "},
                                                      {"\u2009", " "},
                                                      {"\u202f", " "},
                                                      {"\u2212", "-"},
                                                      {"\u2013", "-"},
                                                      {"\u201c", "\""},
                                                      {"\u201d", "\""},
                                                      {"\u201e", "\""},
                                                      {"\u2018", "'"},
                                                      {"\u2019", "'"}});

/// What `text` starts with: a lookalike, or else one byte that stands for itself.
Lookalike first_mark(std::string_view text) {
  if (static_cast<unsigned char>(text[0]) >= 0xc2) {
    for (const Lookalike& mark : lookalikes) {
      if (text.starts_with(mark.typed)) return mark;
    }
  }
  return {text.substr(0, 1), text.substr(0, 1)};
}

/// The length of the string that `text` starts with, quotes and all; 0 if it is not closed.
std::size_t string_length(std::string_view text, Quoting quoting) {
  const bool toml = quoting == Quoting::toml;
  const bool triple = toml && text.size() > 2 && text[1] == text[0] && text[2] == text[0];
  const std::string_view mark = text.substr(0, triple ? 3 : 1);
  for (std::size_t at = mark.size(); at < text.size() && (triple || text[at] != '\n'); ++at) {
    if (text.substr(at).starts_with(mark)) return at + mark.size();
    if (toml && text[0] == '"' && text[at] == '\\') ++at;
  }
  return 0;
}

}  // namespace

std::string straightened(std::string_view text) {
  return straightened_outside_strings(text, Quoting::none);
}

std::string straightened_outside_strings(std::string_view text, Quoting quoting) {
  if (is_ascii(text)) return std::string(text);
  const std::string_view openers = quoting == Quoting::toml ? "\"'#" : "\"";
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    const Lookalike mark = first_mark(text);
    std::size_t length = mark.typed.size();
    if (quoting == Quoting::none || mark.plain.empty() ||
        openers.find(mark.plain) == openers.npos) {
      plain += mark.plain;
    } else if (length = text[0] == '"' || text[0] == '\'' ? string_length(text, quoting) : 0;
               length > 0) {
      plain += text.substr(0, length);
    } else {
      // A comment, or a string with a curly quote at either end.
      length = std::min(text.find('\n'), text.size());
      plain += straightened(text.substr(0, length));
    }
    text.remove_prefix(length);
  }
  return plain;
}

}  // namespace rotorgas
