#pragma once

// A run in the formats of other programs. Those know particles, so each sphere and each end of a
// rotor is one, in the order of /particles/trajectory. docs/viewing.md describes the formats.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "report/derived_file.hpp"
#include "rotorgas/storage/stored_run.hpp"

namespace rotorgas {

struct ExportOptions {
  std::string frames = ":";  ///< an index or a slice, as in Python
  bool unwrap = false;       ///< follow bodies out of a periodic box
  bool force = false;
};

/// Writes `run` in the format that the extension of `file` names. Returns what it wrote, in words.
std::string export_run(const StoredRun& run, const std::filesystem::path& file,
                       const ExportOptions& options);

/// A kind of particle: a species, or one end of it if its ends differ.
struct ParticleType {
  std::string name;
  std::string word;  ///< the name in letters, digits and underscores, and still unique
  double radius;
  double mass;
};

struct Particle {
  std::uint32_t type;
  std::uint32_t body;
  std::int64_t partner;  ///< the other end of its rotor, or -1
};

struct ParticleFrame {
  double time = 0;
  std::vector<Vec3> positions;
  std::vector<Vec3> velocities;
  std::vector<std::array<std::int64_t, 3>> images;  ///< position + image * size is unwrapped
};

/// The chosen frames of a run, as particles.
class ParticleRun {
 public:
  ParticleRun(const StoredRun& run, const ExportOptions& options);

  /// A rotor is whole, so one end may be outside a periodic box.
  ParticleFrame read(std::size_t frame) const;

  Physics physics;
  std::vector<ParticleType> types;
  std::vector<Particle> particles;
  std::vector<std::array<std::uint32_t, 2>> bonds;
  std::vector<std::size_t> frames;
  bool unwrap;

 private:
  const StoredRun& run_;
};

// Each format has its own file, and a line in export.cpp.
void write_xyz(const ParticleRun& run, DerivedFile& file);
void write_gsd(const ParticleRun& run, DerivedFile& file);
void write_psf(const ParticleRun& run, DerivedFile& file);

}  // namespace rotorgas
