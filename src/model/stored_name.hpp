#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <string_view>

namespace rotorgas {

/// The datasets that share a group with the folders of the species. A word added here would move
/// the species of that name in stored files, so any new dataset goes into a group of its own.
inline constexpr auto reserved_names = std::to_array<std::string_view>({"compressibility",
                                                                        "contact_density",
                                                                        "created",
                                                                        "deepest_overlap",
                                                                        "dissipated",
                                                                        "edges",
                                                                        "energy",
                                                                        "lag_time",
                                                                        "guarded_impacts",
                                                                        "heat",
                                                                        "impacts",
                                                                        "kicks",
                                                                        "pair_impacts",
                                                                        "pressure",
                                                                        "pressure_tensor",
                                                                        "step",
                                                                        "supplied",
                                                                        "temperature",
                                                                        "time",
                                                                        "wall_impacts",
                                                                        "wall_pressure"});

/// A species' name as one part of a path in a run's file. It is the name itself, but for what a
/// path would misread, which is percent-encoded as in a URL: "a/b" is "a%2Fb", "time" is "%74ime".
inline std::string stored_name(std::string_view name) {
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

/// Undoes stored_name().
inline std::string plain_name(std::string_view stored) {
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
