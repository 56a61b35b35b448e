#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

namespace rotorgas::storage {

/// Owns a file descriptor, which is negative if the file did not open.
struct Descriptor {
  int number;

  Descriptor(const std::filesystem::path& file, int flags, mode_t mode = 0666)
      : number(::open(file.c_str(), flags | O_CLOEXEC, mode)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) ::close(number);
  }
};

}  // namespace rotorgas::storage
