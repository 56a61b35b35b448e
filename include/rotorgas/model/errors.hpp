#pragma once

#include <stdexcept>

namespace rotorgas {

/// A config, table, file or argument that cannot be used. The message names the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A run that began and cannot go on: runaway heating, a jam, a full disk.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace rotorgas
