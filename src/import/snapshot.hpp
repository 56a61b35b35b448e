#pragma once

// The last frame of a file of loose particles. Each reader throws InputError for a file that is
// damaged, or that holds what a Snapshot cannot.

#include <array>
#include <cstdint>
#include <istream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "import/start_file.hpp"

namespace rotorgas {

struct Atom {
  Vec3 position;  ///< from the box's lowest corner; it may lie outside
  std::array<std::int64_t, 3> image{};
  Vec3 velocity;
  Vec3 angular_velocity;
  Vec3 angular_momentum;  ///< in its place, where the file has no moment of inertia
  Quaternion orientation{1, 0, 0, 0};
  Vec3 moments;       ///< about its own axes; 0 if the file does not say
  Vec3 semi_axes;     ///< of an ellipsoid that is no sphere, or a capsule's radius, 0 and length
  double radius = 0;  ///< 0 if the file does not say
  double mass = 0;    ///< likewise
  std::int64_t id = 0;
  std::int64_t molecule = -1;  ///< negative for none
  std::uint32_t type = 0;      ///< an index into Snapshot::types
  int line = 0;
  /// HOOMD's central particle has the mass, the inertia and the motion of its whole rigid body.
  bool central = false;
  bool fixed = false;  ///< the file holds it in place

  /// Gives it an ellipsoid's form and, if its mass is known, that form's moments and spin.
  void set_semi_axes(Vec3 lengths);
  /// Gives it these moments, and the spin of the quaternion 2 q (0, L), with L its angular momentum
  /// in its own frame and q its orientation.
  void set_hoomd_spin(Quaternion momentum, Vec3 inertia);
};

/// The form of each particle of a type, in its own frame.
struct ParticleShape {
  std::vector<Site> spheres;  ///< their masses mean nothing
  bool swept = false;         ///< two spheres are the caps of a capsule
  std::string foreign;        ///< what it is, if it is no shape of ours: "a polyhedron"

  bool is_round() const { return spheres.empty() && foreign.empty(); }
};

struct Snapshot {
  std::vector<Atom> atoms;  ///< in order of id
  /// For each type, all that the file calls it, the most telling name first.
  std::vector<std::vector<std::string>> types;
  std::vector<ParticleShape> shapes;              ///< for each type, if it is no plain sphere
  std::vector<std::array<std::size_t, 2>> bonds;  ///< indices into `atoms`
  FileBox box;
  std::size_t dimensions = 3;  ///< 2 if it can be nothing but a plane
  double place_precision = 0;  ///< as in GivenBodies
  std::string no_motion;       ///< likewise
  bool has_images = false;     ///< or places that are unwrapped
  bool has_orientations = false;
  bool point_masses = false;  ///< the program gave its particles no inertia of their own
  /// Under shear, each velocity is that of the image in the box, though the place is unwrapped.
  bool velocities_in_box = false;
  /// Which of ParticleType's names the types have, if we wrote the file.
  enum class Exported { no, by_name, by_word } exported = Exported::no;
  std::string gas;  ///< as in StartFile
  std::vector<std::string> warnings;

  /// Whether every particle is at this height, and stays there.
  bool lies_at(double z) const;
  /// Sets `box.flat` if the particles lie at the file's own z = 0, which is `z` here, in a box that
  /// is no more than a plane's token of depth.
  void note_plane(double z);
};

/// The decimal number that a value in single precision was typed as: 0.3, and not 0.30000001.
double as_typed(double value);

/// Gives `box` these edges, to the digits that files keep, or says why no box here can have them.
std::optional<std::string> set_edges(FileBox& box, const std::array<Vec3, 3>& edges,
                                     std::array<bool, 3> periodic);

using Ignored = std::vector<std::string>;

/// Whether a text starts with a count of particles alone, as XYZ does.
bool starts_like_xyz(std::string_view text);
/// Whether its second line has the keys of extended XYZ too.
bool is_extended_xyz(std::string_view text);
Snapshot parse_xyz(std::string_view text, const std::string& origin, const Ignored& ignored);

bool is_lammps_dump(std::string_view text);
Snapshot parse_lammps_dump(std::string_view text, const std::string& origin,
                           const Ignored& ignored);
bool is_lammps_data(std::string_view text);
Snapshot parse_lammps_data(std::string_view text, const std::string& origin,
                           const Ignored& ignored);

/// The first bytes of every GSD file.
inline constexpr std::string_view gsd_signature = "\xdf\x65\xdf\x65\xdf\x65\xdf\x65";
/// One entry of its `type_shapes`, which is JSON. An empty one says nothing.
ParticleShape hoomd_shape(const std::string& text);
/// Reads only the chunks that it needs, so the file may be of any length.
Snapshot read_gsd(std::istream& stream, const std::string& origin, const Ignored& ignored);

/// Joins the particles into bodies.
std::unique_ptr<StartFile> open_snapshot(Snapshot snapshot, const std::string& origin);

}  // namespace rotorgas
