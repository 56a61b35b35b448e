#include "rotorgas/export/export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "export/format.hpp"
#include "input/text.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

std::vector<ExportFormat> all_formats() {
  return {
#define FORMAT(name) name##_format(),
#include "export/formats.def"
#undef FORMAT
  };
}

ExportFormat format_of(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  for (const ExportFormat& format : all_formats()) {
    if (std::ranges::count(format.extensions, extension) > 0) return format;
  }
  throw InputError(fmt::format("{} must end in {}, which sets the format", file.string(),
                               export_extensions_text()));
}

}  // namespace

Exported export_run(const StoredRun& run, const std::filesystem::path& file,
                    const ExportOptions& options) {
  const ExportFormat format = format_of(file);
  ExportOptions chosen = options;
  if (options.frames == ExportOptions{}.frames) chosen.frames = format.default_frames;
  const ParticleRun particles(run, chosen);
  DerivedFile output(file, options.replace);
  format.write(particles, output);
  output.finish();
  Exported exported{particles.particles.size(), particles.bonds.size()};
  if (format.has_frames) exported.frames = particles.frames.size();
  exported.warnings = particles.warnings;
  return exported;
}

std::string exported_text(const Exported& exported) {
  std::string text = fmt::format("{} particles, {} bonds", exported.particles, exported.bonds);
  if (const auto frames = exported.frames) {
    text += fmt::format(", {} frame{}", *frames, *frames == 1 ? "" : "s");
  }
  return text;
}

std::string export_extensions_text() {
  const std::vector<ExportFormat> formats = all_formats();
  std::string text;
  for (std::size_t k = 0; k < formats.size(); ++k) {
    if (k > 0) text += k + 1 == formats.size() ? " or " : ", ";
    text += formats[k].extensions.front();
  }
  return text;
}

}  // namespace rotorgas
