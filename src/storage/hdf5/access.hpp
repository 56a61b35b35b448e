#pragma once

// A thin layer over HDF5's C API: owned handles, one lock, and failures as exceptions. The
// library may be shared with h5py or a user's program, so none of its settings is changed for good.

#include <hdf5.h>

#include <filesystem>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "storage/hdf5/write_driver.hpp"
#include "storage/layout.hpp"

namespace rotorgas::storage::hdf5 {

/// One thread's turn in the library, during which that prints no errors.
class Turn {
 public:
  Turn();
  ~Turn();

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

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
    if (const int code = take_write_error(); result < 0 || code != 0) fail(code);
    return result;
  }
  Handle own(hid_t id) const {
    Handle owned(id);
    check(id);
    return owned;
  }

  /// Properties to open or create a file with.
  Handle file_properties() const;
  Handle value_type(const Layout& layout) const;
  Handle space(const Extents& shape, bool grow = false) const;
  /// Fills `values` with whole rows of a dataset, from row `first` on.
  void read_rows(hid_t dataset, const Layout& layout, std::size_t first,
                 std::span<unsigned char> values) const;

 private:
  /// `write_error` is that of the write driver, or 0.
  [[noreturn]] void fail(int write_error) const;

  Turn turn_;
  const std::filesystem::path& file_;
  Mode mode_;
};

inline std::vector<hsize_t> dimensions(const Extents& extents) {
  return {extents.begin(), extents.end()};
}

}  // namespace rotorgas::storage::hdf5
