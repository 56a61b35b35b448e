#include "setup/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>
#include <numeric>

#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

/// Collects characters as UTF-8, making plain those that only look different.
class PlainText {
 public:
  void add(char32_t code) {
    const bool after_return = last_ == '\r';
    last_ = code;
    // Byte-order marks, zero-width spaces, and the end-of-file mark of DOS.
    if (code == 0xfeff || code == 0x200b || code == 0x1a) return;
    if (code == '\n' && after_return) return;
    if (code == '\r') code = '\n';
    if (code == 0xa0 || code == 0x2009 || code == 0x202f) code = ' ';
    if (code == 0x2212 || code == 0x2013) code = '-';
    if (code == 0x201c || code == 0x201d || code == 0x201e) code = '"';
    if (code == 0x2018 || code == 0x2019) code = '\'';
    const unsigned tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    constexpr std::array<char32_t, 4> lead{0, 0xc0, 0xe0, 0xf0};
    text += static_cast<char>(lead[tail] | (code >> (6 * tail)));
    for (unsigned k = tail; k-- > 0;) text += static_cast<char>(0x80U | ((code >> (6 * k)) & 63U));
  }

  std::string text;

 private:
  char32_t last_ = 0;
};

char32_t byte_at(std::string_view bytes, std::size_t i) {
  return static_cast<unsigned char>(bytes[i]);
}

bool is_surrogate(char32_t code) { return code >= 0xd800 && code < 0xe000; }

/// The character that starts at `i`, which moves past it. A byte that is not UTF-8 is taken as
/// Windows-1252.
char32_t next_character(std::string_view bytes, std::size_t& i) {
  const char32_t lead = byte_at(bytes, i++);
  if (lead < 0x80) return lead;
  const std::size_t tail = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
  bool valid = lead >= 0xc2 && lead <= 0xf4 && i + tail <= bytes.size();
  char32_t code = lead & (63U >> tail);
  for (std::size_t k = 0; valid && k < tail; ++k) {
    valid = (byte_at(bytes, i + k) & 0xc0U) == 0x80;
    code = (code << 6U) | (byte_at(bytes, i + k) & 63U);
  }
  constexpr std::array<char32_t, 4> least{0, 0x80, 0x800, 0x10000};
  if (valid && code >= least[tail] && code <= 0x10ffff && !is_surrogate(code)) {
    i += tail;
    return code;
  }
  constexpr std::u32string_view windows = U"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
  return lead < 0xa0 ? windows[lead - 0x80] : lead;
}

void add_utf16(std::string_view bytes, bool big_endian, PlainText& plain) {
  const auto unit = [&](std::size_t i) -> char32_t {
    return (byte_at(bytes, big_endian ? i : i + 1) << 8U) | byte_at(bytes, big_endian ? i + 1 : i);
  };
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    char32_t code = unit(i);
    if (code >> 10U == 0x36 && i + 3 < bytes.size() && unit(i + 2) >> 10U == 0x37) {
      i += 2;
      code = 0x10000 + ((code & 0x3ffU) << 10U) + (unit(i) & 0x3ffU);
    }
    plain.add(is_surrogate(code) ? 0xfffd : code);
  }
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

std::string plain_text(std::string_view bytes, const std::string& origin) {
  PlainText plain;
  plain.text.reserve(bytes.size());
  const bool big_endian = bytes.starts_with("\xfe\xff") || bytes.starts_with('\0');
  if (big_endian || bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[1] == '\0')) {
    add_utf16(bytes, big_endian, plain);
  } else {
    for (std::size_t i = 0; i < bytes.size();) plain.add(next_character(bytes, i));
  }
  if (plain.text.find('\0') != std::string::npos) {
    const bool workbook = bytes.starts_with("PK") || bytes.starts_with("\xd0\xcf");
    throw InputError(fmt::format("{} is not a text file{}", origin,
                                 workbook ? "; save a spreadsheet as CSV first" : ""));
  }
  return std::move(plain.text);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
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

}  // namespace rotorgas
