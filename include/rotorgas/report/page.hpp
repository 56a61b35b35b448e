#pragma once

// One HTML page that needs no other file, thinned to stay under 20 MB. Its source is a run's file,
// finished or not, or an ensemble's folder or ensemble.h5.

#include <cstddef>
#include <filesystem>
#include <string>

namespace rotorgas {

/// The page as text.
std::string page_html(const std::filesystem::path& source);

struct WrittenPage {
  std::filesystem::path file;
  std::size_t bytes = 0;
};

/// Writes the page to `file`, or if that is empty, to the source's name with ".html". It replaces
/// an unchanged page freely, and any other file only if `replace`.
WrittenPage write_page(const std::filesystem::path& source, const std::filesystem::path& file = {},
                       bool replace = false);

}  // namespace rotorgas
