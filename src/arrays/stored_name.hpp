#pragma once

#include <array>
#include <string>
#include <string_view>

namespace rotorgas {

/// The datasets that share a group with the folders of the species. A word added here would move
/// the species of that name in stored files, so any new dataset goes into a group of its own.
// clang-format off
inline constexpr auto reserved_names = std::to_array<std::string_view>({
    "compressibility", "contact_density", "created", "deepest_overlap", "dissipated", "edges",
    "energy", "lag_time", "guarded_impacts", "heat", "impacts", "kicks", "pair_impacts",
    "pressure", "pressure_tensor", "step", "supplied", "temperature", "time", "wall_impacts",
    "wall_pressure"});
// clang-format on

/// A species' name as one part of a path in a run's file. It is the name itself, but for what a
/// path would misread, which is percent-encoded as in a URL: "a/b" is "a%2Fb", "time" is "%74ime".
std::string stored_name(std::string_view name);
/// Undoes stored_name().
std::string plain_name(std::string_view stored);

}  // namespace rotorgas
