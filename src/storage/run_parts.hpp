#pragma once

// An unfinished run is a folder OUTPUT.parts. The rows of each stretch between two checkpoints are
// one segment there, and state.h5 holds the latest checkpoint and says which segments count. Each
// file is written once and sealed by renaming, the state last, so that whenever the program is
// killed, the folder holds a whole run up to some checkpoint.
//
// That holds for two writers at once, too. A segment takes a number that is free, and is never
// replaced, so whichever state was sealed last lists one writer's segments. The folder goes in one
// step, so no state can be sealed among segments that are being removed.

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "storage/file_store.hpp"
#include "storage/file_writer.hpp"

namespace rotorgas::storage {

inline const std::string checkpoint_group = "checkpoint/";

std::filesystem::path parts_folder(const std::filesystem::path& output);
std::filesystem::path state_file(const std::filesystem::path& folder);
std::filesystem::path segment_file(const std::filesystem::path& folder, std::int64_t number);
/// Whether `output` has parts that hold a checkpoint.
bool has_checkpoint(const std::filesystem::path& output);
/// Removes the parts of `output` in one step, if it has any.
void remove_parts(const std::filesystem::path& output);

/// Tells one result at `output` from another: 0 if there is none, `unknown_mark` if it is no run.
std::int64_t mark_of_output(const std::filesystem::path& output);
inline constexpr std::int64_t unknown_mark = -1;

/// The segments that make up a run so far. Each has a mark of its own, and repeats that of the one
/// before it, which shows that it starts where that one ended.
struct SegmentChain {
  std::vector<std::int64_t> numbers;  ///< 0 is the earlier file of an extended run
  std::int64_t mark = 0;              ///< of the last one; 0 if that has none
  /// The mark_of_output() that the run began with, and so what it may replace.
  std::int64_t origin = unknown_mark;

  bool extends_a_file() const { return !numbers.empty() && numbers.front() == 0; }
  /// Whether `output` is absent, or is the file that the run began with.
  bool may_replace(const std::filesystem::path& output) const;
  /// Seals `segment` in `folder` as the next link.
  void append(FileWriter& segment, const FileHeader& header, const std::filesystem::path& folder);
  /// Opens each segment in turn, until `visit` returns false. Throws DamagedFile at one that does
  /// not belong.
  bool walk(const std::filesystem::path& folder,
            const std::function<bool(const std::shared_ptr<const FileReader>&)>& visit) const;

  void store(FileWriter& state) const;
  /// What a state file lists, or the chain that starts with a whole run's file.
  static SegmentChain of(const ArrayFile& earlier);
};

/// SegmentChain::of(), for a file of any format.
using ChainReader = SegmentChain (*)(const ArrayFile&);

/// The rows of each growing array that a file's checkpoint covers.
using RowCounts = std::map<std::string, std::size_t>;
void store_row_counts(const RowCounts& counts, FileWriter& file);
RowCounts row_counts_of(const ArrayFile& file);

/// Has `file` keep what a user added to the `earlier` file of the same run.
void keep_additions(const std::filesystem::path& earlier, FileWriter& file);

/// Adds the rows of a segment to `file` and to `counts`. Returns false if `stop` cuts that short.
bool join_segment(const FileReader& segment, FileWriter& file, RowCounts& counts,
                  const std::function<bool()>& stop = {});

/// The parts of an unfinished run, read as if they were one file.
class RunParts final : public ArrayFile {
 public:
  RunParts(std::filesystem::path folder, ChainReader read_chain);

  const std::filesystem::path& name() const override { return folder_; }
  const FileHeader& header() const override { return state_.header(); }
  std::vector<std::string> paths(const std::string& group) const override;
  std::string description(const std::string& path) const override;
  bool contains(const std::string& path) const override;
  Layout layout(const std::string& path) const override;
  void fetch(const std::string& path, std::size_t first,
             std::span<unsigned char> values) const override;

  /// Adds all arrays to `file`, but for those that only parts have.
  void copy_to(FileWriter& file) const;

 private:
  struct Segment {
    std::filesystem::path file;
    RowCounts rows;
    // A process may open only so many files, so the later segments keep their small arrays instead.
    std::shared_ptr<const FileReader> kept_open;
    NamedArrays kept_arrays;

    std::shared_ptr<const FileReader> open() const;
  };

  std::filesystem::path folder_;
  FileReader state_;
  SegmentChain chain_;
  std::vector<Segment> segments_;
  std::map<std::string, Layout> streams_;
};

/// Opens the run that `path` stands for: the file, or its parts if there is no file yet or they
/// extend it. `path` may also be the folder of parts.
std::unique_ptr<ArrayFile> open_run(const std::filesystem::path& path, ChainReader read_chain,
                                    const FileStore& files);

}  // namespace rotorgas::storage
