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

/// UTF-8, UTF-16 or Windows-1252 as UTF-8, with "\n" between lines and no byte-order mark. Throws
/// InputError if it is not text.
std::string decoded_text(std::string_view bytes, const std::string& origin);
/// With plain spaces, quotes and minus signs for typographic ones.
std::string straightened(std::string_view text);
/// Both of these.
std::string plain_text(std::string_view bytes, const std::string& origin);

/// How a text marks its strings. JSON's are among TOML's.
enum class Quoting { none, toml, csv };
/// As straightened(), but a string between plain quotes stays as it is.
std::string straightened_outside_strings(std::string_view text, Quoting quoting);

bool is_ascii(std::string_view text);
/// An ASCII letter, a digit or "_".
bool is_word_letter(char letter);
/// With "_" for each byte that is no letter or digit.
std::string plain_word(std::string_view text);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
/// The parts of `text` between separators, empty ones included: one more than there are separators.
std::vector<std::string_view> split(std::string_view text, char separator);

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

/// `word` as a shell must be given it.
std::string shell_quoted(const std::string& word);

}  // namespace rotorgas
