#pragma once

// Plain files: reading, writing and replacing them, with errors that name the cause.

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "rotorgas/model/errors.hpp"
#include "storage/layout.hpp"

namespace rotorgas::storage {

/// A file whose contents contradict their checksums or each other.
class DamagedFile : public InputError {
 public:
  using InputError::InputError;
};

/// A file that another process is writing.
class OutputBusy : public InputError {
 public:
  using InputError::InputError;
};

/// A file that could not be written.
class WriteFailure : public RunError {
 public:
  /// `code` is the system's error, or 0.
  WriteFailure(const std::string& message, int code);

  bool disk_full;
  bool vanished;  ///< the file or its folder was taken away meanwhile
};

/// Throws WriteFailure, with the meaning of the system's error `code`; or InputError, if that says
/// that the file may not be written at all.
[[noreturn]] void cannot_write(const std::filesystem::path& file, int code);
/// Throws InputError, with the meaning of `code`.
[[noreturn]] void cannot_read(const std::filesystem::path& file, int code);
/// Throws DamagedFile.
[[noreturn]] void damaged(const std::filesystem::path& file, const std::string& evidence);

/// `file` with `suffix` at the end of its name.
std::filesystem::path with_suffix(std::filesystem::path file, const std::string& suffix);
/// A number that no other call gives, in any process on any machine, but by chance.
std::uint64_t unique_number();
/// A new name for `file` to have while it is being written, which no other writer uses.
std::filesystem::path temporary_for(const std::filesystem::path& file);
/// Whether temporary_for() could have given this name.
bool is_temporary(const std::filesystem::path& file);
/// Removes the temporaries of `file` that were last written at least `age` ago.
void remove_temporaries(const std::filesystem::path& file, std::chrono::seconds age = {});
inline std::filesystem::path lock_file(const std::filesystem::path& output) {
  return with_suffix(output, ".lock");
}
/// Whether anything has this name; false too if that cannot be found out.
bool is_present(const std::filesystem::path& file);
/// What tells a file from one that later takes its name; nothing if it is absent.
std::optional<std::uint64_t> file_identity(const std::filesystem::path& file);
/// The names in a folder, in order; none if it is absent.
std::vector<std::string> names_in(const std::filesystem::path& folder);
/// A digest of a file's size and time of change; 0 if it is absent.
std::uint64_t file_stamp(const std::string& file);
/// Its size and the CRC-32 of its bytes, as one number.
std::uint64_t file_checksum(const std::filesystem::path& file);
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
/// The same as text.
std::string read_text(const std::filesystem::path& file,
                      std::size_t most = std::numeric_limits<std::size_t>::max());
void write_bytes(const std::filesystem::path& file, ByteSpan bytes);
/// Makes an empty `file`, unless the name is taken. Of several callers at once, one succeeds.
bool claim_name(const std::filesystem::path& file);
/// Renames a file or a folder to NAME.aside-N, with the first N that is free, and returns that.
std::filesystem::path set_aside(const std::filesystem::path& file);
/// The same for a copy of a file that is about to be replaced.
std::filesystem::path copy_aside(const std::filesystem::path& file);
/// Gives `copy` the contents of `file` in one step.
void copy_whole(const std::filesystem::path& file, const std::filesystem::path& copy);
/// Renames `temporary` to `file` in one step, keeping the mode and group of what it replaces. If
/// `durable`, a power cut cannot undo that.
void replace_file(const std::filesystem::path& temporary, const std::filesystem::path& file,
                  bool durable = true);
/// Gives `file` these contents in one step.
void replace_bytes(const std::filesystem::path& file, ByteSpan bytes, bool durable = true);
void replace_text(const std::filesystem::path& file, const std::string& text);

}  // namespace rotorgas::storage
