#pragma once

// A pack holds many replicas of one point, with a row for each. One that is not yet whole has a
// folder of parts, which are files of the same layout. docs/output.md describes it.

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "storage/hdf5/file_reader.hpp"

namespace rotorgas::storage {

inline const std::string pack_numbers_path = "replicas/number";
inline const std::string pack_hashes_path = "replicas/state_hash";
/// The bodies that initial.from gave: a frame for each replica, or one for all.
inline const std::string pack_start_group = "start/";

/// The name of a part that holds what has this `digest`.
std::filesystem::path pack_part_path(const std::filesystem::path& pack, std::uint64_t digest);
/// Those of its parts that exist, and then the pack itself if it does.
std::vector<std::filesystem::path> pack_files(const std::filesystem::path& pack);

/// One pack, or one of its parts. It is for one thread at a time.
class PackFile {
 public:
  /// Throws as FileReader does, and DamagedFile if the file is no pack.
  explicit PackFile(const std::filesystem::path& name);

  const FileReader& file() const { return file_; }
  std::optional<std::size_t> row_of(std::size_t replica) const;
  const std::vector<std::int64_t>& numbers() const { return numbers_; }
  const std::vector<std::int64_t>& hashes() const { return hashes_; }
  /// So many rows of each array under a group.
  NamedArrays rows(const std::string& group, std::size_t first, std::size_t count) const;
  /// The same for the last frames.
  NamedArrays frames(std::size_t first, std::size_t count) const;
  /// A replica as a finished run with one frame, its results and no more. Its config is that of the
  /// point, unless another is given.
  std::unique_ptr<ArrayFile> run(std::size_t row, const std::string& config_text = {});

 private:
  /// The stretch of rows that has this one, and its first row.
  std::pair<std::shared_ptr<const NamedArrays>, std::size_t> stretch_of(std::size_t row);

  FileReader file_;
  std::vector<std::int64_t> numbers_;  ///< rising
  std::vector<std::int64_t> hashes_;
  std::size_t row_bytes_ = 0;  ///< of the bodies, once it is known
  std::map<std::size_t, std::shared_ptr<const NamedArrays>> held_;  ///< stretches, by first row
  mutable std::map<std::string, std::string> descriptions_;
};

}  // namespace rotorgas::storage
