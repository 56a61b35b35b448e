#pragma once

// A thin layer over HDF5's C API: owned handles, one lock, and failures as exceptions.

#include <hdf5.h>

#include <filesystem>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "storage/layout.hpp"

namespace rotorgas::storage::hdf5 {

/// Owns one identifier of any kind.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// The right to call the library, which one thread has at a time, for work on one file.
class Access {
 public:
  enum class Mode { read, write };

  Access(const std::filesystem::path& file, Mode mode);

  /// Passes on a call's result. If that is a failure, throws an InputError that calls the file
  /// damaged when reading, or a RunError with the system's reason when writing.
  template <class Result>
  Result check(Result result) const {
    if (result < 0) fail();
    return result;
  }
  Handle own(hid_t id) const { return Handle(check(id)); }

  /// Properties to open or create a file with.
  Handle file_properties() const;
  Handle value_type(const Layout& layout) const;
  Handle space(const Extents& shape, bool grow = false) const;
  /// Fills `values` with whole rows of a dataset, from row `first` on.
  void read_rows(hid_t dataset, const Layout& layout, std::size_t first,
                 std::span<unsigned char> values) const;

 private:
  [[noreturn]] void fail() const;

  std::unique_lock<std::recursive_mutex> lock_;
  const std::filesystem::path& file_;
  Mode mode_;
};

inline std::vector<hsize_t> dimensions(const Extents& extents) {
  return {extents.begin(), extents.end()};
}

}  // namespace rotorgas::storage::hdf5
