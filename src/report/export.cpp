#include "report/export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "rotorgas/setup/config.hpp"
#include "setup/text.hpp"

namespace rotorgas {
namespace {

struct ExportFormat {
  std::string_view extension;
  void (*write)(const ParticleRun&, DerivedFile&);
  bool has_frames;
};

constexpr auto export_formats = std::to_array<ExportFormat>({{".xyz", write_xyz, true},
                                                             {".extxyz", write_xyz, true},
                                                             {".gsd", write_gsd, true},
                                                             {".psf", write_psf, false}});

std::vector<std::size_t> chosen_frames(const std::string& choice, std::size_t frame_count) {
  const auto count = static_cast<double>(frame_count);
  const std::string word = lower_case(choice);
  const std::vector<std::string_view> parts = split(word == "all"     ? ":"
                                                    : word == "first" ? "0"
                                                    : word == "last"  ? "-1"
                                                                      : std::string_view(word),
                                                    ':');
  const auto part = [&](std::size_t k, double fallback) {
    if (k >= parts.size() || trimmed(parts[k]).empty()) return fallback;
    const double value = parse_number(parts[k]).value_or(0.5);
    if (!std::isfinite(value) || value != std::floor(value) || (k == 2 && value < 1) ||
        parts.size() > 3) {
      throw InputError(
          fmt::format("--frames must be an index such as 0 or -1, or FIRST:STOP:STEP, not {}",
                      excerpt(choice)));
    }
    return value < 0 ? value + count : value;
  };
  const double first = part(0, 0);
  const auto index = [&](double value) {
    return static_cast<std::size_t>(std::clamp(value, 0.0, count));
  };
  const std::size_t stop = index(parts.size() == 1 ? first + 1 : part(1, count));
  const std::size_t step = std::max<std::size_t>(index(part(2, 1)), 1);
  std::vector<std::size_t> frames;
  for (std::size_t frame = index(first); frame < stop; frame += step) frames.push_back(frame);
  if (frames.empty()) {
    throw InputError(fmt::format("--frames {} chooses none of the run's {} frames", excerpt(choice),
                                 frame_count));
  }
  return frames;
}

void add_type(std::vector<ParticleType>& types, std::string name, double radius, double mass) {
  while (std::ranges::count(types, name, &ParticleType::name) > 0) name += '_';
  std::string word = name;
  for (char& letter : word) {
    const bool plain = (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
                       (letter >= 'A' && letter <= 'Z');
    if (!plain) letter = '_';
  }
  while (std::ranges::count(types, word, &ParticleType::word) > 0) word += '_';
  types.push_back({std::move(name), std::move(word), radius, mass});
}

}  // namespace

ParticleRun::ParticleRun(const StoredRun& run, const ExportOptions& options)
    : physics(parse_stored_config(run.config_text()).physics),
      frames(chosen_frames(options.frames, run.frame_count())),
      unwrap(options.unwrap),
      run_(run) {
  std::uint32_t body = 0;
  for (const Species& kind : physics.species) {
    const auto first = static_cast<std::uint32_t>(types.size());
    const bool alike =
        kind.end_radius[0] == kind.end_radius[1] && kind.end_mass[0] == kind.end_mass[1];
    const int own_types = alike ? 1 : kind.ends();
    for (int end = 0; end < own_types; ++end) {
      add_type(types, own_types == 1 ? kind.name : fmt::format("{}_{}", kind.name, end + 1),
               kind.end_radius[end], kind.end_mass[end]);
    }
    for (std::size_t k = 0; k < kind.count; ++k, ++body) {
      const auto index = static_cast<std::uint32_t>(particles.size());
      particles.push_back({first, body, -1});
      if (kind.shape != Shape::rotor) continue;
      particles.back().partner = index + 1;
      particles.push_back({first + own_types - 1, body, index});
      bonds.push_back({index, index + 1});
    }
  }
}

ParticleFrame ParticleRun::read(std::size_t frame) const {
  ParticleFrame result{run_.read_rows("bodies/time", frame, 1).as<double>().at(0)};
  for (const Body& body : run_.read_frame(frame)) {
    const Species& kind = physics.species.at(body.species);
    for (int end = 0; end < kind.ends(); ++end) {
      result.positions.push_back(end_position(kind, body, end));
      result.velocities.push_back(body.velocity +
                                  cross(body.angular_velocity, body.axis * kind.arm(end)));
      result.images.push_back(body.image);
    }
  }
  if (result.positions.size() != particles.size())
    throw InputError("the run's frames contradict its config");
  return result;
}

std::string export_run(const StoredRun& run, const std::filesystem::path& file,
                       const ExportOptions& options) {
  const std::string extension = lower_case(file.extension().string());
  const auto format = std::ranges::find(export_formats, extension, &ExportFormat::extension);
  if (format == export_formats.end()) {
    throw InputError(
        fmt::format("{} must end in .xyz, .gsd or .psf, which sets the format", file.string()));
  }
  const ParticleRun particles(run, options);
  DerivedFile output(file, options.force);
  format->write(particles, output);
  output.finish();
  const std::size_t frames = particles.frames.size();
  return fmt::format(
      "{} particles, {} bonds{}", particles.particles.size(), particles.bonds.size(),
      format->has_frames ? fmt::format(", {} frame{}", frames, frames == 1 ? "" : "s") : "");
}

}  // namespace rotorgas
