#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "rotorgas/model/physics.hpp"
#include "storage/run_parts.hpp"

namespace rotorgas::storage {

/// How far a run has come.
struct Progress {
  double time = 0;
  std::uint64_t state_hash = 0;
  NamedArrays totals;  ///< the arrays that are replaced rather than appended to
};

/// Writes one run: rows as they come, checkpoints, and at the end one file. It changes nothing that
/// exists before its first checkpoint, and the output only in the last step of finish(). The caller
/// holds the output's lock. If another process finishes the output all the same, this one gives up.
class RunWriter {
 public:
  RunWriter(std::filesystem::path output, Physics physics, std::string config_text,
            FileStore files);

  /// Keeps the rows that `earlier`, the state file or the output itself, had at its checkpoint.
  /// Those are in the segments of its `chain`.
  void carry_on(const ArrayFile& earlier, SegmentChain chain);

  void add_rows(const NamedArrays& rows);
  /// Takes what capture_frame() gave, unless the last frame has that time.
  void add_frame(NamedArrays frame);
  /// Adds the frame that a `finished` file has beyond its checkpoint, if any. It has the arrays
  /// that the frame `like` has.
  void add_last_frame_of(const ArrayFile& finished, NamedArrays like);
  /// Makes all that was added, and `state`, safe from a kill.
  void checkpoint(const NamedArrays& state, const Progress& progress);
  /// Starts the finished file, with `state` for an extension, which drops the rows added after
  /// this. Returns false if `stop` interrupts the joining of segments; `state` is then safe.
  bool last_checkpoint(const NamedArrays& state, const std::function<Progress()>& progress,
                       const std::function<bool()>& stop);
  /// Completes the file with the `results` of all that it holds. A run that made no checkpoint
  /// waits for the disk only if `durable`.
  void finish(const Progress& progress,
              const std::function<NamedArrays(const ArraySource&)>& results, bool durable);

 private:
  void add(const std::string& path, const Array& rows);
  void count_frames(const ArrayFile& segment);
  void add_parameters(FileWriter& file, const Progress& progress, bool finished) const;
  FileHeader header(const std::string& content) const;
  void start_parts();
  void link_earlier_file() const;
  void require_own_output() const;

  std::filesystem::path output_;
  Physics physics_;
  std::string config_text_;
  FileStore files_;
  std::unique_ptr<FileWriter> file_;  ///< the next segment, or the finished file
  RowCounts rows_;                    ///< in `file_`
  SegmentChain segments_;
  std::size_t frames_ = 0;  ///< in all segments
  double last_frame_time_ = -1;
  std::optional<std::uint64_t> found_output_;  ///< the file_identity() of the output at the start
  bool found_parts_;
  bool owns_parts_ = false;  ///< whether the folder of parts belongs to this run
};

/// Throws OutputBusy, for an output that a second writer has taken over.
[[noreturn]] void overtaken(const std::filesystem::path& output);

/// The `state` of a stored checkpoint.
NamedArrays load_checkpoint(const ArrayFile& file);

/// Writes what a run has so far, as open_run() gave it, to one ordinary file.
void write_copy(const ArrayFile& run, const Physics& physics, const std::filesystem::path& copy);

}  // namespace rotorgas::storage
