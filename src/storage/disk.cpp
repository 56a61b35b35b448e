#include "storage/disk.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

namespace rotorgas::storage {
namespace {

/// Owns a file descriptor, which is negative if the file did not open.
struct Descriptor {
  int number;

  Descriptor(const std::filesystem::path& file, int flags)
      : number(::open(file.c_str(), flags | O_CLOEXEC, 0666)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) ::close(number);
  }
};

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

}  // namespace

void cannot_write(const std::filesystem::path& file, int code) {
  throw WriteFailure("cannot write " + file.string() + ": " + std::generic_category().message(code),
                     code == ENOSPC || code == EDQUOT);
}

void cannot_read(const std::filesystem::path& file, int code) {
  throw InputError("cannot read " + file.string() + ": " + std::generic_category().message(code));
}

void damaged(const std::filesystem::path& file, const std::string& evidence) {
  throw DamagedFile(file.string() + " is damaged (" + evidence + ")");
}

std::filesystem::path with_suffix(std::filesystem::path file, const std::string& suffix) {
  file += suffix;
  return file;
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
  const Descriptor opened(file, O_RDONLY | O_NONBLOCK);
  struct stat status {};
  if (opened.number < 0 || ::fstat(opened.number, &status) != 0) cannot_read(file, errno);
  if (S_ISDIR(status.st_mode)) cannot_read(file, EISDIR);
  Bytes bytes(std::min(most, static_cast<std::size_t>(status.st_size)));
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = ::read(opened.number, &bytes[done], bytes.size() - done);
    if (count < 0 && errno != EINTR) cannot_read(file, errno);
    if (count == 0) bytes.resize(done);
    done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  }
  return bytes;
}

void write_bytes(const std::filesystem::path& file, ByteSpan bytes) {
  Descriptor opened(file, O_WRONLY | O_CREAT | O_TRUNC);
  if (opened.number < 0) cannot_write(file, errno);
  while (!bytes.empty()) {
    const ssize_t count = ::write(opened.number, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) cannot_write(file, errno);
    bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  }
  // A network file system may report a full disk only now.
  if (::close(std::exchange(opened.number, -1)) != 0) cannot_write(file, errno);
}

void replace_file(const std::filesystem::path& temporary, const std::filesystem::path& file,
                  bool durable) {
  if (durable) flush_to_disk(temporary);
  if (::rename(temporary.c_str(), file.c_str()) != 0) cannot_write(file, errno);
  if (durable) flush_to_disk(folder_of(file));
}

void replace_text(const std::filesystem::path& file, const std::string& text) {
  const auto temporary = temporary_for(file);
  try {
    write_bytes(temporary, {reinterpret_cast<const unsigned char*>(text.data()), text.size()});
    replace_file(temporary, file);
  } catch (const RunError&) {
    ::unlink(temporary.c_str());
    throw;
  }
}

OutputLock::OutputLock(const std::filesystem::path& output, IfBusy if_busy)
    : file_(lock_file(output)) {
  while (descriptor_ < 0) {
    Descriptor opened(file_, O_RDWR | O_CREAT);
    if (opened.number < 0) cannot_write(output, errno);
    if (::flock(opened.number, if_busy == IfBusy::wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
      if (errno == EINTR) continue;
      if (errno == EWOULDBLOCK) {
        throw OutputBusy("another process is writing " + output.string() + " right now");
      }
      enforced_ = false;
    }
    // A holder removes the file as it leaves, and a lock on a removed file excludes nobody.
    struct stat locked {};
    struct stat named {};
    if (::fstat(opened.number, &locked) != 0) cannot_write(file_, errno);
    if (::stat(file_.c_str(), &named) == 0 && named.st_ino == locked.st_ino) {
      descriptor_ = std::exchange(opened.number, -1);
    }
  }
}

OutputLock::~OutputLock() {
  ::unlink(file_.c_str());
  ::close(descriptor_);
}

}  // namespace rotorgas::storage
