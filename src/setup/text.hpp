#pragma once

// Text as people, editors and spreadsheets save it. Every reader of input starts here.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rotorgas {

/// All bytes of a file or pipe. Throws InputError if it cannot be read or is over `most_bytes`.
std::string read_bytes(const std::filesystem::path& file, std::size_t most_bytes);

/// UTF-8, UTF-16 or Windows-1252 as UTF-8, with "\n" between lines, no byte-order mark, and plain
/// spaces, quotes and minus signs for typographic ones. Throws InputError if it is not text.
std::string plain_text(std::string_view bytes, const std::string& origin);

std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// A decimal number such as "+1", ".5", "1.e-3" or Fortran's "1D-3", or "nan" or "inf".
std::optional<double> parse_number(std::string_view text);

/// `text` in double quotes, escaped so that it is one line of valid TOML.
std::string in_quotes(std::string_view text);
/// The same for a message, where a long text is cut short.
std::string excerpt(std::string_view text);

/// The one of `known` that `word` may be a slip for.
std::optional<std::string> nearest_word(std::string_view word,
                                        const std::vector<std::string>& known);
/// "did you mean ...?" if `word` is near one of `known`, else a list of them.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

}  // namespace rotorgas
