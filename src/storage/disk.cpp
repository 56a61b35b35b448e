#include "storage/disk.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <libdeflate.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>
#include <utility>

#include "numerics/digest.hpp"
#include "storage/descriptor.hpp"

namespace rotorgas::storage {
namespace {

void flush_to_disk(const std::filesystem::path& file) {
  const Descriptor opened(file, O_RDONLY);
  if (opened.number < 0) {
    if (errno == EACCES) return;  // a folder that may be written to but not listed
    cannot_write(file, errno);
  }
  if (::fsync(opened.number) != 0 && errno != EINVAL && errno != ENOTSUP) cannot_write(file, errno);
}

std::filesystem::path folder_of(const std::filesystem::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

void write_all(const Descriptor& opened, const std::filesystem::path& file, ByteSpan bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(opened.number, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) cannot_write(file, errno);
    bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  }
}

template <class Take>
void read_in_blocks(const Descriptor& opened, const std::filesystem::path& file, Take take) {
  Bytes block(1 << 20);
  while (const ssize_t count = ::read(opened.number, block.data(), block.size())) {
    if (count < 0 && errno != EINTR) cannot_read(file, errno);
    if (count > 0) take(ByteSpan(block).first(static_cast<std::size_t>(count)));
  }
}

/// A network file system may report a full disk only now.
void close_written(Descriptor& opened, const std::filesystem::path& file) {
  if (::close(std::exchange(opened.number, -1)) != 0) cannot_write(file, errno);
}

/// Has `write` fill a temporary, which then replaces `file` or is removed.
template <class Write>
void replace_through(const std::filesystem::path& file, Write write, bool durable = true) {
  const auto temporary = temporary_for(file);
  try {
    write(temporary);
    replace_file(temporary, file, durable);
  } catch (const std::exception&) {
    ::unlink(temporary.c_str());
    throw;
  }
}

/// Makes an empty file or folder, with the mode of `file`, under the first free name for it.
std::filesystem::path claim_aside(const std::filesystem::path& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) cannot_read(file, errno);
  const bool is_folder = S_ISDIR(status.st_mode) && !is_symlink(file);
  for (int number = 1;; ++number) {
    auto aside = with_suffix(file, fmt::format(".aside-{}", number));
    const int made =
        is_folder ? ::mkdir(aside.c_str(), status.st_mode & 0777)
                  : Descriptor(aside, O_WRONLY | O_CREAT | O_EXCL, status.st_mode & 0777).number;
    if (made >= 0) return aside;
    if (errno != EEXIST) cannot_write(aside, errno);
  }
}

/// Returns 0, or the system's error.
int read_into(Bytes& bytes, const std::filesystem::path& file, std::size_t most) {
  const Descriptor opened(file, O_RDONLY | O_NONBLOCK);
  struct stat status {};
  if (opened.number < 0 || ::fstat(opened.number, &status) != 0) return errno;
  if (S_ISDIR(status.st_mode)) return EISDIR;
  bytes.resize(std::min(most, static_cast<std::size_t>(status.st_size)));
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = ::read(opened.number, &bytes[done], bytes.size() - done);
    if (count < 0 && errno != EINTR) return errno;
    if (count == 0) bytes.resize(done);
    done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  }
  return 0;
}

}  // namespace

WriteFailure::WriteFailure(const std::string& message, int code)
    : RunError(message),
      disk_full(code == ENOSPC || code == EDQUOT),
      vanished(code == ENOENT || code == ESTALE) {}

void cannot_write(const std::filesystem::path& file, int code) {
  const std::string message =
      "cannot write " + file.string() + ": " + std::generic_category().message(code);
  for (const int refusal : {EACCES, EPERM, EROFS, ENOTDIR, EISDIR, ENAMETOOLONG, ELOOP}) {
    if (code == refusal) throw InputError(message);
  }
  throw WriteFailure(message, code);
}

void cannot_read(const std::filesystem::path& file, int code) {
  if (is_temporary(file)) cannot_write(file, code);  // reading it back is part of writing it
  throw InputError("cannot read " + file.string() + ": " + std::generic_category().message(code));
}

void damaged(const std::filesystem::path& file, const std::string& evidence) {
  throw DamagedFile(file.string() + " is damaged (" + evidence + ")");
}

std::filesystem::path with_suffix(std::filesystem::path file, const std::string& suffix) {
  file += suffix;
  return file;
}

std::uint64_t unique_number() {
  static std::atomic<std::uint64_t> count = [] {
    std::random_device device;
    return std::uint64_t{device()} << 32U | device();
  }();
  // A forked process inherits the count.
  return Digest().add(count++).add(static_cast<std::uint64_t>(::getpid())).value();
}

std::filesystem::path temporary_for(const std::filesystem::path& file) {
  return with_suffix(file, fmt::format(".{:016x}.tmp", unique_number()));
}

// The token is too long to be the date in the name of a user's backup.
bool is_temporary(const std::filesystem::path& file) {
  const std::string token = file.stem().extension().string();
  return file.extension() == ".tmp" && token.size() == 17 &&
         token.find_first_not_of("0123456789abcdef", 1) == std::string::npos;
}

void remove_temporaries(const std::filesystem::path& file, std::chrono::seconds age) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder_of(file), ignored)) {
    if (entry.path().stem().stem() != file.filename() || !is_temporary(entry.path())) continue;
    if (age.count() == 0 ||
        fs::file_time_type::clock::now() - entry.last_write_time(ignored) >= age) {
      fs::remove_all(entry.path(), ignored);
    }
  }
}

std::optional<std::uint64_t> file_identity(const std::filesystem::path& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) return std::nullopt;
  return status.st_ino;
}

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::uint64_t file_stamp(const std::string& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) return 0;
  return Digest()
      .add(status.st_size)
      .add(status.st_mtim.tv_sec)
      .add(status.st_mtim.tv_nsec)
      .value();
}

std::uint64_t file_checksum(const std::filesystem::path& file) {
  const Descriptor opened(file, O_RDONLY);
  if (opened.number < 0) cannot_read(file, errno);
  std::uint64_t size = 0;
  std::uint32_t checksum = 0;
  read_in_blocks(opened, file, [&](ByteSpan block) {
    size += block.size();
    checksum = libdeflate_crc32(checksum, block.data(), block.size());
  });
  return size << 32U | checksum;
}

bool is_present(const std::filesystem::path& file) { return ::access(file.c_str(), F_OK) == 0; }

std::filesystem::path final_target(std::filesystem::path file) {
  constexpr int longest_chain = 40;
  for (int step = 0; step < longest_chain; ++step) {
    std::error_code not_a_link;
    const auto target = std::filesystem::read_symlink(file, not_a_link);
    if (not_a_link) return file;
    file = file.parent_path() / target;
  }
  cannot_read(file, ELOOP);
}

std::filesystem::path prepare_output(const std::filesystem::path& file) {
  auto target = final_target(file);
  std::error_code unknown;
  const auto status = std::filesystem::status(target, unknown);
  if (!target.has_filename() || (exists(status) && !is_regular_file(status))) {
    throw InputError("the output '" + file.string() + "' must name a regular file");
  }
  if (!exists(status)) make_folder(target.parent_path());
  return target;
}

void make_folder(const std::filesystem::path& folder) {
  if (folder.empty()) return;
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) cannot_write(folder, error.value());
}

Bytes read_bytes(const std::filesystem::path& file, std::size_t most) {
  Bytes bytes;
  // NFS gives ESTALE for a file that another machine has just replaced.
  int code = ESTALE;
  for (int tries = 0; code == ESTALE && tries < 10; ++tries) code = read_into(bytes, file, most);
  if (code != 0) cannot_read(file, code);
  return bytes;
}

std::string read_text(const std::filesystem::path& file, std::size_t most) {
  const Bytes bytes = read_bytes(file, most);
  return {bytes.begin(), bytes.end()};
}

void write_bytes(const std::filesystem::path& file, ByteSpan bytes) {
  Descriptor opened(file, O_WRONLY | O_CREAT | O_TRUNC);
  if (opened.number < 0) cannot_write(file, errno);
  write_all(opened, file, bytes);
  close_written(opened, file);
}

bool claim_name(const std::filesystem::path& file) {
  const Descriptor opened(file, O_WRONLY | O_CREAT | O_EXCL);
  if (opened.number < 0 && errno != EEXIST) cannot_write(file, errno);
  return opened.number >= 0;
}

std::filesystem::path set_aside(const std::filesystem::path& file) {
  auto aside = claim_aside(file);
  if (::rename(file.c_str(), aside.c_str()) == 0) return aside;
  const int code = errno;
  std::remove(aside.c_str());
  cannot_write(aside, code);
}

std::filesystem::path copy_aside(const std::filesystem::path& file) {
  auto aside = claim_aside(file);
  copy_whole(file, aside);
  return aside;
}

// std::filesystem::copy_file reports every failed write as EIO, which hides a full disk.
void copy_whole(const std::filesystem::path& file, const std::filesystem::path& copy) {
  replace_through(copy, [&](const std::filesystem::path& temporary) {
    const Descriptor source(file, O_RDONLY);
    struct stat status {};
    if (source.number < 0 || ::fstat(source.number, &status) != 0) cannot_read(file, errno);
    Descriptor opened(temporary, O_WRONLY | O_CREAT | O_EXCL, status.st_mode & 0777);
    if (opened.number < 0) cannot_write(copy, errno);
    read_in_blocks(source, file, [&](ByteSpan block) { write_all(opened, copy, block); });
    close_written(opened, copy);
  });
}

void replace_file(const std::filesystem::path& temporary, const std::filesystem::path& file,
                  bool durable) {
  if (durable) flush_to_disk(temporary);
  if (struct stat old{}; ::stat(file.c_str(), &old) == 0) {
    // Either may be refused, by a file system without owners or for a group that is not ours.
    [[maybe_unused]] const int grouped =
        ::chown(temporary.c_str(), static_cast<uid_t>(-1), old.st_gid);
    ::chmod(temporary.c_str(), old.st_mode & 0777);
  }
  if (::rename(temporary.c_str(), file.c_str()) != 0) cannot_write(file, errno);
  if (durable) flush_to_disk(folder_of(file));
}

void replace_bytes(const std::filesystem::path& file, ByteSpan bytes, bool durable) {
  replace_through(
      file, [&](const std::filesystem::path& temporary) { write_bytes(temporary, bytes); },
      durable);
}

void replace_text(const std::filesystem::path& file, const std::string& text) {
  replace_bytes(file, {reinterpret_cast<const unsigned char*>(text.data()), text.size()});
}

}  // namespace rotorgas::storage
