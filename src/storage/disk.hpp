#pragma once

// Plain files: reading, writing, replacing and locking them, with errors that name the cause.

#include <filesystem>
#include <limits>
#include <string>

#include "rotorgas/model/errors.hpp"
#include "storage/layout.hpp"

namespace rotorgas::storage {

/// A file whose contents contradict their checksums or each other.
class DamagedFile : public InputError {
 public:
  using InputError::InputError;
};

/// An output that another process is writing.
class OutputBusy : public InputError {
 public:
  using InputError::InputError;
};

/// A file that could not be written.
class WriteFailure : public RunError {
 public:
  WriteFailure(const std::string& message, bool no_room) : RunError(message), disk_full(no_room) {}

  bool disk_full;
};

/// Throws WriteFailure, with the meaning of the system's error `code`.
[[noreturn]] void cannot_write(const std::filesystem::path& file, int code);
/// Throws InputError, likewise.
[[noreturn]] void cannot_read(const std::filesystem::path& file, int code);
/// Throws DamagedFile.
[[noreturn]] void damaged(const std::filesystem::path& file, const std::string& evidence);

/// `file` with `suffix` at the end of its name.
std::filesystem::path with_suffix(std::filesystem::path file, const std::string& suffix);
/// The name that `file` has while it is being written.
inline std::filesystem::path temporary_for(const std::filesystem::path& file) {
  return with_suffix(file, ".tmp");
}
inline std::filesystem::path lock_file(const std::filesystem::path& output) {
  return with_suffix(output, ".lock");
}
/// Whether anything has this name; false too if that cannot be found out.
bool is_present(const std::filesystem::path& file);
/// Where a chain of symbolic links ends, even if nothing is there; `file` itself if it is no link.
std::filesystem::path final_target(std::filesystem::path file);
/// The name under which to write `file`: its final_target(), in a folder that now exists. Throws
/// InputError if something other than a regular file is there.
std::filesystem::path prepare_output(const std::filesystem::path& file);
/// Makes a folder and those above it, if they are missing.
void make_folder(const std::filesystem::path& folder);

/// A file's contents, or their first `most` bytes.
Bytes read_bytes(const std::filesystem::path& file,
                 std::size_t most = std::numeric_limits<std::size_t>::max());
void write_bytes(const std::filesystem::path& file, ByteSpan bytes);
/// Renames `temporary` to `file` in one step. If `durable`, a power cut cannot undo that.
void replace_file(const std::filesystem::path& temporary, const std::filesystem::path& file,
                  bool durable = true);
/// Gives `file` the contents `text` in one step.
void replace_text(const std::filesystem::path& file, const std::string& text);

/// The sole right to write one output, held through its lock_file(). The system releases it
/// when its process dies, so a lock is never stale.
class OutputLock {
 public:
  enum class IfBusy { refuse, wait };

  /// Throws OutputBusy if it is held and `if_busy` says to refuse.
  explicit OutputLock(const std::filesystem::path& output, IfBusy if_busy = IfBusy::refuse);
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;
  ~OutputLock();

  /// False on a file system that has no locks.
  bool enforced() const { return enforced_; }

 private:
  std::filesystem::path file_;
  int descriptor_ = -1;
  bool enforced_ = true;
};

}  // namespace rotorgas::storage
