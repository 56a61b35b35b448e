#pragma once

#include <filesystem>
#include <optional>

#include "storage/descriptor.hpp"

namespace rotorgas::storage {

inline constexpr const char* no_locks_warning =
    "this file system has no locks, so a job that is started twice does its work twice";

/// The sole right to write one output, held through its lock_file(). The system releases it when
/// its process dies, so a lock is never stale. Some file systems grant locks that bind only one
/// machine, so a lock saves work, and no result may depend on it.
class OutputLock {
 public:
  enum class IfBusy { refuse, wait };

  /// Throws OutputBusy if it is held and `if_busy` says to refuse.
  explicit OutputLock(const std::filesystem::path& output, IfBusy if_busy = IfBusy::refuse);
  ~OutputLock();

  /// False on a file system that says it has no locks.
  bool enforced() const { return enforced_; }
  /// Whether its file was there already, as after a kill.
  bool inherited() const { return inherited_; }

 private:
  std::filesystem::path file_;
  bool inherited_;
  std::optional<Descriptor> opened_;
  bool enforced_ = true;
};

}  // namespace rotorgas::storage
