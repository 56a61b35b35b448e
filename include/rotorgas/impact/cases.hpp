#pragma once

// Single impacts, given as JSON as docs/laws.md describes.

#include <filesystem>
#include <string>
#include <string_view>

namespace rotorgas {

/// The JSON of one case or many, with the results added. `origin` names the text in messages.
/// Throws InputError with every fault.
std::string solve_json_cases(std::string_view bytes, const std::string& origin = "cases");

/// The same for a file.
std::string solve_json_file(const std::filesystem::path& file);

}  // namespace rotorgas
