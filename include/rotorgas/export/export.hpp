#pragma once

// A run in the formats of other programs, which docs/viewing.md describes.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "rotorgas/storage/stored_run.hpp"

namespace rotorgas {

struct ExportOptions {
  std::string frames = ":";  ///< "first", "last", "all", or an index or a slice as in Python
  bool unwrap = false;       ///< follow bodies out of a periodic box
  bool replace = false;      ///< write over a file that is no export, or has been changed
};

/// What an export holds.
struct Exported {
  std::size_t particles = 0;
  std::size_t bonds = 0;
  std::optional<std::size_t> frames;    ///< nothing for a format that holds only a topology
  std::vector<std::string> warnings{};  ///< of what the format could not hold
};

/// Writes `run` in the format that the extension of `file` names. The file appears only once it is
/// whole. Throws InputError for an unknown format, or options that it cannot meet.
Exported export_run(const StoredRun& run, const std::filesystem::path& file,
                    const ExportOptions& options = {});

/// "30 particles, 10 bonds, 2 frames".
std::string exported_text(const Exported& exported);

/// The extensions of all formats, as in ".xyz, .gsd or .psf".
std::string export_extensions_text();

}  // namespace rotorgas
