#pragma once

#include <filesystem>
#include <string>

namespace rotorgas {

/// One HTML page that needs no other file, thinned to stay under 20 MB. The sources of its layout
/// and scripts are in page/; these functions add the data.
std::string run_page(const std::filesystem::path& file);
std::string ensemble_page(const std::filesystem::path& ensemble);

}  // namespace rotorgas
