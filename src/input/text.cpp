#include "input/text.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <iterator>
#include <memory>
#include <numeric>

#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

/// Collects characters as UTF-8.
class PlainText {
 public:
  void add(char32_t code) {
    const bool after_return = last_ == '\r';
    last_ = code;
    // A byte-order mark, and the end-of-file mark of DOS.
    if ((code == 0xfeff && text.empty()) || code == 0x1a) return;
    if (code == '\n' && after_return) return;
    if (code == '\r') code = '\n';
    utf8::unchecked::append(code, std::back_inserter(text));
  }

  std::string text;

 private:
  char32_t last_ = 0;
};

char32_t byte_at(std::string_view bytes, std::size_t i) {
  return static_cast<unsigned char>(bytes[i]);
}

/// A byte that is not UTF-8 is taken as Windows-1252.
void add_utf8(std::string_view bytes, PlainText& plain) {
  constexpr std::u32string_view windows = U"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
  for (auto at = bytes.begin(); at != bytes.end();) {
    const auto invalid = utf8::find_invalid(at, bytes.end());
    while (at != invalid) plain.add(utf8::unchecked::next(at));
    if (at == bytes.end()) break;
    const char32_t byte = static_cast<unsigned char>(*at++);
    plain.add(byte < 0xa0 ? windows[byte - 0x80] : byte);
  }
}

/// Half a surrogate pair becomes the replacement character.
void add_utf16(std::string_view bytes, bool big_endian, PlainText& plain) {
  std::u16string units;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    units += static_cast<char16_t>((byte_at(bytes, big_endian ? i : i + 1) << 8U) |
                                   byte_at(bytes, big_endian ? i + 1 : i));
  }
  for (std::size_t i = 0; i < units.size(); ++i) {
    // The library's own check throws, and so would lose the rest of the text.
    if (units[i] >> 10U == 0x36 && units[i + 1] >> 10U == 0x37) {
      ++i;
    } else if (units[i] >> 11U == 0x1b) {
      units[i] = 0xfffd;
    }
  }
  std::string text;
  utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  add_utf8(text, plain);
}

/// The fewest insertions, deletions, replacements and swaps that turn one word into the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string read_bytes(const std::filesystem::path& file, std::size_t most_bytes) {
  const auto unreadable = [&](const std::string& cause) {
    return InputError(fmt::format("cannot read {}: {}", file.string(), cause));
  };
  const std::string too_large = fmt::format("it is over the limit of {} MB", most_bytes / 1000000);
  std::error_code unknown;
  if (const auto size = std::filesystem::file_size(file, unknown); !unknown && size > most_bytes) {
    throw unreadable(too_large);
  }
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(file.c_str(), "rb"), close);
  if (!stream) throw unreadable(std::strerror(errno));
  std::string bytes;
  std::array<char, 65536> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), stream.get())) {
    bytes.append(block.data(), count);
    if (bytes.size() > most_bytes) throw unreadable(too_large);
  }
  if (std::ferror(stream.get()) != 0) throw unreadable(std::strerror(errno));
  return bytes;
}

std::string decoded_text(std::string_view bytes, const std::string& origin) {
  const auto ordinary = [](char letter) {
    return letter == '\n' || letter == '\t' || (letter >= ' ' && letter <= '~');
  };
  if (std::ranges::all_of(bytes, ordinary)) return std::string(bytes);
  PlainText plain;
  plain.text.reserve(bytes.size());
  const bool big_endian = bytes.starts_with("\xfe\xff") || bytes.starts_with('\0');
  if (big_endian || bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[1] == '\0')) {
    add_utf16(bytes, big_endian, plain);
  } else {
    add_utf8(bytes, plain);
  }
  if (plain.text.find('\0') != std::string::npos) {
    const bool workbook = bytes.starts_with("PK") || bytes.starts_with("\xd0\xcf");
    throw InputError(fmt::format("{} is not a text file{}", origin,
                                 workbook ? "; save a spreadsheet as CSV first" : ""));
  }
  return std::move(plain.text);
}

std::string plain_text(std::string_view bytes, const std::string& origin) {
  std::string text = decoded_text(bytes, origin);
  if (!is_ascii(text)) text = straightened(text);
  return text;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

bool is_word_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_';
}

std::string plain_word(std::string_view text) {
  std::string word(text);
  for (char& letter : word) letter = is_word_letter(letter) ? letter : '_';
  return word;
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\n") + 1 - first);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

std::optional<double> parse_number(std::string_view text) {
  std::string digits(trimmed(text));
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.erase(0, 1);
  std::ranges::replace_if(
      digits, [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
  double number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return number;
}

std::string in_quotes(std::string_view text) {
  std::string escaped = "\"";
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < 0x20 || letter == 0x7f) {
      escaped += fmt::format("\\u{:04x}", static_cast<int>(letter));
      continue;
    }
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return escaped + '"';
}

std::string excerpt(std::string_view text) {
  std::size_t length = 60;
  if (text.size() <= length) return in_quotes(text);
  while (length > 0 && (byte_at(text, length) & 0xc0U) == 0x80) --length;
  return in_quotes(std::string(text.substr(0, length)) + "...");
}

std::optional<std::string> nearest_word(std::string_view word,
                                        const std::vector<std::string>& known) {
  const std::string typed = lower_case(word.substr(0, 64));
  std::optional<std::string> best;
  std::size_t least = 100;
  for (const std::string& candidate : known) {
    const std::string lower = lower_case(candidate.substr(0, 64));
    const std::size_t distance = edit_distance(typed, lower);
    const bool part = std::min(typed.size(), lower.size()) >= 4 &&
                      (lower.find(typed) != lower.npos || typed.find(lower) != typed.npos);
    if (distance < least && (part || 3 * distance <= std::max(typed.size(), lower.size()))) {
      best = candidate;
      least = distance;
    }
  }
  return best;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  if (const auto near = nearest_word(word, known)) {
    return fmt::format("did you mean {}?", excerpt(*near));
  }
  if (known.empty()) return "there are none";
  std::string list = "expected one of ";
  for (std::size_t k = 0; k < std::min<std::size_t>(known.size(), 20); ++k) {
    list += (k == 0 ? "" : ", ") + excerpt(known[k]);
  }
  return list;
}

std::string shell_quoted(const std::string& word) {
  constexpr const char* harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
  if (!word.empty() && word.find_first_not_of(harmless) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) {
    if (letter == '\'') {
      quoted += R"('\'')";
    } else if (letter == '\n' || letter == '\r') {
      quoted += letter == '\n' ? R"('$'\n'')" : R"('$'\r'')";  // sbatch refuses a CR before an LF
    } else {
      quoted += letter;
    }
  }
  return quoted + '\'';
}

}  // namespace rotorgas
