// Which reader a file of bodies goes to. The content decides, since people name files as they like.

#include <fstream>

#include "config/given_bodies.hpp"
#include "config/limits.hpp"
#include "input/text.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

/// Nothing for a pipe, which can be read only once.
std::string first_bytes(const std::filesystem::path& file) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(file, unknown)) return {};
  std::string bytes(4096, '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.read(bytes.data(), std::ssize(bytes));
  bytes.resize(stream.gcount());
  return bytes;
}

}  // namespace

GivenBodies parse_body_text(std::string_view bytes, const std::string& origin,
                            const std::vector<Species>& species, bool fit) {
  const std::string start = plain_text(bytes.substr(0, 1U << 20U), origin);
  if (is_lammps_dump(start)) {
    return snapshot_bodies(parse_lammps_dump(plain_text(bytes, origin), origin), origin, species,
                           fit);
  }
  if (is_extended_xyz(start) || (starts_like_xyz(start) && !has_body_header(start, species))) {
    return snapshot_bodies(parse_xyz(plain_text(bytes, origin), origin), origin, species, fit);
  }
  return parse_body_table(bytes, origin, species);
}

GivenBodies read_body_file(const std::filesystem::path& file, const std::vector<Species>& species,
                           bool fit) {
  const std::string origin = file.string();
  const std::string start = first_bytes(file);
  // A job that has not finished has no file of its own name yet.
  if (file.extension() == ".h5md" || start.starts_with("\x89HDF")) {
    return read_last_frame(file, species);
  }
  if (start.starts_with(gsd_signature) || (file.extension() == ".gsd" && !start.empty())) {
    std::ifstream stream(file, std::ios::binary);
    return snapshot_bodies(read_gsd(stream, origin), origin, species, fit);
  }
  if (start.starts_with("\x1f\x8b")) throw InputError(origin + " is compressed; unpack it first");
  decoded_text(start, origin);  // refuses a binary file before all of it is read
  return parse_body_text(read_bytes(file, limits::table_bytes), origin, species, fit);
}

}  // namespace rotorgas
