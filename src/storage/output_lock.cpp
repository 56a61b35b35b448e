#include "storage/output_lock.hpp"

#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include "storage/disk.hpp"

namespace rotorgas::storage {
namespace {

bool is_held(int code) { return code == EWOULDBLOCK || code == EACCES; }
/// NFS gives ESTALE for a lock file that its holder on another machine has removed.
bool is_passing(int code) { return code == EINTR || code == ESTALE; }

/// Takes both kinds of lock, and returns 0 or the system's error. On GPFS only that of fcntl binds
/// other machines. flock is the fallback where fcntl fails, and is held in any case, to keep out a
/// process that has only that. Some file systems make one kind of the other, so that we could stand
/// in our own way: hence flock is only tried before fcntl is asked.
int take_locks(int descriptor, bool wait) {
  const auto lock_whole = [&](bool waiting) {
    return ::flock(descriptor, waiting ? LOCK_EX : LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
  };
  const int tried = lock_whole(wait);
  if (tried == EWOULDBLOCK || is_passing(tried)) return tried;
  if (tried == 0) ::flock(descriptor, LOCK_UN);

  struct flock range {};
  range.l_type = F_WRLCK;
  if (::fcntl(descriptor, wait ? F_OFD_SETLKW : F_OFD_SETLK, &range) != 0) {
    return is_held(errno) || is_passing(errno) ? errno : lock_whole(wait);
  }
  lock_whole(false);
  return 0;
}

}  // namespace

OutputLock::OutputLock(const std::filesystem::path& output, IfBusy if_busy)
    : file_(lock_file(output)), inherited_(is_present(file_)) {
  // Each of a thousand shards may take the file away once.
  constexpr int most_tries = 10000;
  for (int tries = 0; tries < most_tries; ++tries) {
    const Descriptor& opened = opened_.emplace(file_, O_RDWR | O_CREAT);
    if (opened.number < 0 && is_passing(errno)) continue;
    if (opened.number < 0) cannot_write(output, errno);
    const int code = take_locks(opened.number, if_busy == IfBusy::wait);
    if (is_passing(code)) continue;
    if (is_held(code)) {
      throw OutputBusy("another process is writing " + output.string() + " right now");
    }
    enforced_ = code == 0;
    // A holder removes the file as it leaves, and a lock on a removed file excludes nobody.
    struct stat locked {};
    if (::fstat(opened.number, &locked) != 0) {
      if (is_passing(errno) || errno == ENOENT) continue;
      cannot_write(file_, errno);
    }
    if (file_identity(file_) == locked.st_ino) return;
  }
  cannot_write(file_, ESTALE);
}

OutputLock::~OutputLock() {
  // Ours is empty, so one with anything in it is a user's file that has this name.
  if (struct stat status{}; ::fstat(opened_->number, &status) == 0 && status.st_size == 0) {
    ::unlink(file_.c_str());
  }
}

}  // namespace rotorgas::storage
