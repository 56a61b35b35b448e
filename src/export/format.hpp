#pragma once

#include <string_view>
#include <vector>

#include "export/particles.hpp"
#include "storage/derived_file.hpp"

namespace rotorgas {

/// One format. docs/contributing/exports.md shows how to add another.
struct ExportFormat {
  std::vector<std::string_view> extensions;  ///< in lower case; messages name the first
  /// Writes `derived_seal` once, near the start, so that a later export may replace the file.
  void (*write)(const ParticleRun& run, DerivedFile& file) = nullptr;
  bool has_frames = true;
  std::string_view default_frames = ":";  ///< what ExportOptions::frames means by default
};

#define FORMAT(name) ExportFormat name##_format();
#include "export/formats.def"
#undef FORMAT

}  // namespace rotorgas
