#pragma once

// The last frame of another program's file, as loose particles. Each reader throws InputError for
// a file that is damaged, or that holds what a Snapshot cannot.

#include <array>
#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/model/vec3.hpp"

namespace rotorgas {

struct Atom {
  Vec3 position;  ///< from the box's lowest corner; it may lie outside
  std::array<std::int64_t, 3> image{};
  Vec3 velocity;
  Vec3 angular_velocity;
  Vec3 angular_momentum;  ///< in its place, where the file has no moment of inertia
  double radius = 0;      ///< 0 if the file does not say
  double mass = 0;        ///< likewise
  std::int64_t id = 0;
  std::int64_t molecule = -1;  ///< negative for none
  std::uint32_t type = 0;      ///< an index into Snapshot::types
  int line = 0;
};

struct Snapshot {
  std::vector<Atom> atoms;  ///< in order of id
  /// For each type, all that the file calls it, the most telling name first.
  std::vector<std::vector<std::string>> types;
  std::vector<std::array<std::size_t, 2>> bonds;  ///< indices into `atoms`
  std::optional<Vec3> box_size;
  std::array<bool, 3> periodic{true, true, true};  ///< true also where the file does not say
  std::size_t dimensions = 3;
  bool has_velocities = false;
  std::vector<std::string> warnings;
};

/// Whether a text starts with a count of particles alone, as XYZ does.
bool starts_like_xyz(std::string_view text);
/// Whether its second line has the keys of extended XYZ too.
bool is_extended_xyz(std::string_view text);
Snapshot parse_xyz(std::string_view text, const std::string& origin);

bool is_lammps_dump(std::string_view text);
Snapshot parse_lammps_dump(std::string_view text, const std::string& origin);

/// The first bytes of every GSD file.
inline constexpr std::string_view gsd_signature = "\xdf\x65\xdf\x65\xdf\x65\xdf\x65";
/// Reads only the chunks that it needs, so the file may be of any length.
Snapshot read_gsd(std::istream& stream, const std::string& origin);

}  // namespace rotorgas
