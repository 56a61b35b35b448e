#include "arrays/stored_name.hpp"

#include <algorithm>
#include <charconv>

namespace rotorgas {

std::string stored_name(std::string_view name) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  const bool taken = name == "." || name == ".." || std::ranges::count(reserved_names, name) > 0;
  std::string stored;
  for (const char letter : name) {
    if (letter == '/' || letter == '%' || letter == '\0' || letter == '\n' ||
        (taken && stored.empty())) {
      stored += {'%', digits[letter / 16], digits[letter % 16]};
    } else {
      stored += letter;
    }
  }
  return stored;
}

std::string plain_name(std::string_view stored) {
  std::string name;
  for (std::size_t k = 0; k < stored.size(); ++k) {
    auto letter = static_cast<unsigned char>(stored[k]);
    if (letter == '%' && k + 2 < stored.size()) {
      std::from_chars(&stored[k + 1], &stored[k + 1] + 2, letter, 16);
      k += 2;
    }
    name += static_cast<char>(letter);
  }
  return name;
}

}  // namespace rotorgas
