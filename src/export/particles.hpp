#pragma once

// Other programs know particles, so each end of a body is one, in the order of
// /particles/trajectory.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "rotorgas/export/export.hpp"
#include "rotorgas/model/physics.hpp"
#include "rotorgas/storage/stored_run.hpp"

namespace rotorgas {

/// A kind of particle: a species, or one end of it if its ends differ.
struct ParticleType {
  std::string name;
  std::string word;  ///< the name in letters, digits and underscores, and still unique
  double radius;
  double mass;
  double inertia;  ///< about its own centre
};

struct Particle {
  std::uint32_t type;
  std::uint32_t body;
  std::int64_t partner;  ///< an end of its body that it is bonded to, or -1
};

struct ParticleFrame {
  double time = 0;
  std::vector<Vec3> positions;
  std::vector<Vec3> velocities;
  std::vector<Vec3> angular_velocities;  ///< of the bodies
  std::vector<std::array<std::int64_t, 3>>
      images;        ///< along the box's edges, which unwrap a position
  double slide = 0;  ///< under shear, the x of the edge along y
};

/// The chosen frames of a run, as particles.
class ParticleRun {
 public:
  ParticleRun(const StoredRun& run, const ExportOptions& options);

  /// A body is whole, so an end may be outside a periodic box.
  ParticleFrame read(std::size_t frame) const;

  /// For a format that holds whole bodies, or other arrays.
  const StoredRun& stored() const { return run_; }

  Physics physics;
  std::vector<ParticleType> types;
  std::vector<Particle> particles;
  std::vector<std::array<std::uint32_t, 2>> bonds;
  std::vector<std::size_t> frames;
  bool unwrap;
  mutable std::vector<std::string> warnings;  ///< a format adds what it could not hold

 private:
  const StoredRun& run_;
};

}  // namespace rotorgas
