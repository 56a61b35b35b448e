#include "import/start_file.hpp"

#include <fstream>
#include <sstream>

#include "import/limits.hpp"
#include "import/snapshot.hpp"
#include "import/table_header.hpp"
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

std::vector<Species> StatedGas::kinds() const {
  std::vector<Species> all;
  all.reserve(species.size());
  for (const PartSpecies& one : species) all.push_back(one.kind);
  return all;
}

std::unique_ptr<StartFile> open_start_bytes(std::string_view bytes, const std::string& origin,
                                            const StatedGas& stated) {
  if (bytes.starts_with(gsd_signature)) {
    std::istringstream stream{std::string(bytes)};
    return open_snapshot(read_gsd(stream, origin, stated.ignored), origin);
  }
  const std::string start = plain_text(bytes.substr(0, 1U << 20U), origin);
  const auto opened = [&](auto parse) {
    return open_snapshot(parse(plain_text(bytes, origin), origin, stated.ignored), origin);
  };
  if (is_lammps_dump(start)) return opened(parse_lammps_dump);
  if (is_lammps_data(start)) return opened(parse_lammps_data);
  std::string_view rows = start;
  if (is_extended_xyz(start) || (starts_like_xyz(start) && !find_table_header(rows, stated))) {
    return opened(parse_xyz);
  }
  return open_table(bytes, origin, stated);
}

std::unique_ptr<StartFile> open_start_file(const std::filesystem::path& file,
                                           const StatedGas& stated) {
  const std::string origin = file.string();
  const std::string start = first_bytes(file);
  // A job that has not finished has no file of its own name yet.
  if (file.extension() == ".h5md" || start.starts_with("\x89HDF")) {
    return open_earlier_run(StoredRun(file), origin);
  }
  if (start.starts_with(gsd_signature) || (file.extension() == ".gsd" && !start.empty())) {
    std::ifstream stream(file, std::ios::binary);
    return open_snapshot(read_gsd(stream, origin, stated.ignored), origin);
  }
  if (start.starts_with("\x1f\x8b")) throw InputError(origin + " is compressed; unpack it first");
  decoded_text(start, origin);  // refuses a binary file before all of it is read
  return open_start_bytes(read_bytes(file, limits::table_bytes), origin, stated);
}

}  // namespace rotorgas
