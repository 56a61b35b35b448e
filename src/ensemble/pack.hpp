#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ensemble/batch.hpp"
#include "storage/file_writer.hpp"
#include "storage/pack_file.hpp"

namespace rotorgas {

/// What a pack and its parts hold for a point, as they were when this was made. It is for any
/// number of threads.
class Pack {
 public:
  /// How far one stored batch has come.
  struct Outline {
    ReplicaRange tried;
    std::size_t finished = 0;

    bool is_ahead_of(const Outline& other) const {
      return std::pair(finished, tried.end) > std::pair(other.finished, other.tried.end);
    }
  };
  /// A file that does not serve the point.
  struct Stray {
    enum class Kind { shorter, other_config, damaged };

    std::filesystem::path file;
    Kind kind;
    std::string fault;
  };

  /// The one that has this replica. `point` must outlive this. Throws InputError for a file that is
  /// not ours to replace.
  Pack(const std::filesystem::path& folder, const SweepPoint& point, std::size_t replica);

  const std::filesystem::path& path() const { return path_; }
  /// The pack and its parts, strays included.
  const std::vector<std::filesystem::path>& files() const { return files_; }
  const std::vector<Stray>& strays() const { return strays_; }
  /// The furthest copy of each batch, by its first replica.
  const std::map<std::size_t, Outline>& batches() const { return outlines_; }
  std::optional<Outline> find(std::size_t first) const;
  /// One of those. Throws InputError if its part has gone into the pack since.
  FlatBatch read(std::size_t first, bool with_rows) const;

  /// Whether a replica is finished. With `or_shorter`, it may be of an earlier, shorter length.
  bool has(std::size_t replica, bool or_shorter = false) const;
  /// A finished replica, as PackFile::run() gives it.
  std::unique_ptr<storage::ArrayFile> open(std::size_t replica) const;
  /// The config that runs one of its replicas again, with any bodies that it started from.
  Config config_of(std::size_t replica) const;

 private:
  struct Place {
    std::filesystem::path file;
    std::vector<std::int64_t> entry;  ///< its row of the table of batches
  };

  void look_into(const std::filesystem::path& file);
  /// The mutex is held.
  storage::PackFile& file_of(std::size_t first) const;

  const SweepPoint& point_;
  std::filesystem::path path_;
  std::vector<std::filesystem::path> files_;
  std::vector<Stray> strays_;
  std::map<std::size_t, Outline> outlines_;
  std::map<std::size_t, Place> places_;
  std::set<std::size_t> finished_;
  std::set<std::size_t> shorter_;
  mutable std::mutex mutex_;
  /// The pack stays open, since a later one may take its name. A part's name tells its content.
  mutable std::unique_ptr<storage::PackFile> whole_;
  mutable std::unique_ptr<storage::PackFile> last_part_;
};

/// Makes a pack or a part from batches, which come in order.
class PackWriter {
 public:
  /// `point` must outlive this, and have the bodies of any initial.from.
  PackWriter(const SweepPoint& point, const std::filesystem::path& pack);

  void add(const FlatBatch& flat);
  /// Has seal() carry over what a user added to the pack that it replaces.
  void keep_additions_of(const std::filesystem::path& pack);
  void seal(const std::filesystem::path& file, bool durable);

 private:
  /// Adds rows of NaN to a result, up to the replicas so far.
  void fill_up(const std::string& path, const std::string& description);

  const SweepPoint& point_;
  storage::FileWriter file_;
  std::vector<std::int64_t> numbers_;
  std::vector<std::int64_t> hashes_;
  std::vector<std::int64_t> table_;
  std::vector<std::int64_t> failed_;
  std::vector<std::string> reasons_;
  std::map<std::string, std::size_t> forms_;
  std::set<std::string> results_;
};

}  // namespace rotorgas
