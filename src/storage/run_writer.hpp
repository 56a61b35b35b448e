#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "rotorgas/model/physics.hpp"
#include "storage/run_parts.hpp"

namespace rotorgas::storage {

/// How far a run has come.
struct Moment {
  double time = 0;
  std::uint64_t state_hash = 0;
  NamedArrays totals;  ///< the arrays that are replaced rather than appended to
};

/// Writes one run: rows as they come, checkpoints, and at the end one file. It changes nothing that
/// exists before its first checkpoint, and the output only in the last step of finish(). The caller
/// holds the output's lock.
class RunWriter {
 public:
  /// With `stencils`, the run is taken for one of many: if it ends before its first checkpoint, it
  /// is cheaper to do again after a power cut than to wait for the disk.
  RunWriter(std::filesystem::path output, Physics physics, std::string config_text,
            Stencils* stencils = nullptr);

  /// Keeps the rows that `earlier`, the state file or the output itself, had at its checkpoint.
  void carry_on(const ArrayFile& earlier);

  void add_rows(const NamedArrays& rows);
  /// Takes what capture_frame() gave.
  void add_frame(std::int64_t step, NamedArrays frame);
  /// Makes all that was added, and `state`, safe from a kill.
  void checkpoint(const NamedArrays& state, const Moment& moment);
  /// Starts the finished file, with `state` for an extension, which drops the rows added after
  /// this. Returns false if `stop` interrupts the joining of segments; `state` is then safe.
  bool last_checkpoint(const NamedArrays& state, const std::function<Moment()>& moment,
                       const std::function<bool()>& stop);
  /// Completes the file with the `results` of all that it holds.
  void finish(const Moment& moment, const std::function<NamedArrays(const ArraySource&)>& results);

 private:
  void add(const std::string& path, const Array& rows);
  void add_parameters(FileWriter& file, const Moment& moment, bool finished) const;
  FileHeader header(const std::string& content) const;
  void start_parts();

  std::filesystem::path output_;
  Physics physics_;
  std::string config_text_;
  Stencils* stencils_;
  std::unique_ptr<FileWriter> file_;  ///< the next segment, or the finished file
  RowCounts rows_;                    ///< in `file_`
  SegmentRange segments_;
  bool owns_parts_ = false;  ///< whether the folder of parts belongs to this run
};

/// The `state` of a stored checkpoint.
NamedArrays load_checkpoint(const ArrayFile& file);

/// Writes what a run has so far, as open_run() gave it, to one ordinary file.
void write_copy(const ArrayFile& run, const Physics& physics, const std::filesystem::path& copy);

}  // namespace rotorgas::storage
