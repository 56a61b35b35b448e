#pragma once

// Other programs know particles, so each end of a body is one, in the order of
// /particles/trajectory.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "import/names.hpp"
#include "rotorgas/export/export.hpp"
#include "rotorgas/model/config.hpp"
#include "rotorgas/storage/stored_run.hpp"

namespace rotorgas {

struct Particle {
  std::uint32_t type;
  std::uint32_t body;
  std::int64_t partner;  ///< an end of its body that it is bonded to, or -1
  double radius;
  double mass;
  double inertia;  ///< about its own centre
  bool fixed;
  Vec3 axle;  ///< that of its body, or zero
};

/// The bodies of a frame, in a box whose low corner is at 0, and with images along its edges.
struct BodyFrame {
  double time = 0;
  Box box;
  double slide = 0;  ///< under shear, the x of the edge along y
  std::vector<Body> bodies;
  double wall_radius = 0;  ///< of a curved wall, which may breathe
};

struct ParticleFrame {
  double time = 0;
  Box box;
  std::vector<Vec3> positions;
  std::vector<Vec3> velocities;
  std::vector<Vec3> angular_velocities;  ///< of the bodies
  /// Likewise: a cluster's own, one that turns z to a capsule's axis, or else no turn.
  std::vector<Quaternion> orientations;
  std::vector<std::array<std::int64_t, 3>>
      images;        ///< along the box's edges, which unwrap a position
  double slide = 0;  ///< under shear, the x of the edge along y
  double wall_radius = 0;
};

/// The chosen frames of a run, as particles.
class ParticleRun {
 public:
  ParticleRun(const StoredRun& run, const ExportOptions& options);
  ParticleRun(const ParticleRun&) = delete;

  /// A body is whole, so an end may be outside a periodic box.
  ParticleFrame read(std::size_t frame) const;
  BodyFrame read_bodies(std::size_t frame) const;

  /// The gas at the last of the frames, which lets an export start a run all by itself. It has no
  /// list of scales, since the bodies tell those.
  std::string gas() const;
  /// Whether the places of its particles may leave a body's orientation open.
  bool needs_orientations() const;

  /// For a format that holds whole bodies, or other arrays.
  const StoredRun& stored() const { return run_; }

  Config config;
  const Physics& physics = config.physics;  ///< as it was at the start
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
