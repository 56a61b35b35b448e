#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "ensemble/batches.hpp"

namespace rotorgas {

/// What the names in a point's folder say, as they were when this was made. It opens no file.
class PointFolder {
 public:
  PointFolder(const std::filesystem::path& folder, const std::string& id);

  /// Whether each of these replicas has a run file, a checkpoint or a note of its failure.
  bool has_files(ReplicaRange replicas) const;
  /// Whether each has a run file without a checkpoint, or a note of its failure.
  bool has_ended_files(ReplicaRange replicas) const;
  /// Whether the pack from this replica on exists, or any part of it.
  bool has_pack(std::size_t first) const;
  std::size_t file_count() const { return files_.size(); }
  std::size_t pack_count() const { return packs_.size(); }
  /// Whether anything in it is unfinished, or was left by a kill.
  bool has_loose_ends() const { return has_loose_ends_; }
  /// A digest of the names, sizes and times of all that bears on the averages, as they are now.
  std::uint64_t stamp() const;

 private:
  std::string path_;
  std::vector<std::string> names_;
  std::vector<std::size_t> files_;  ///< rising, as are the next two
  std::vector<std::size_t> ended_;
  std::vector<std::size_t> packs_;
  bool has_loose_ends_ = false;
};

/// Removes the files and checkpoints that replicas have made among a pack's parts, if they are now
/// `stored`; and then that folder, if it is empty.
void clear_parts(const std::filesystem::path& pack, const std::function<bool(std::size_t)>& stored);

/// Removes all runs of a point, and its folder unless a user has put something there.
void remove_runs(const std::filesystem::path& folder, const std::string& id);

}  // namespace rotorgas
