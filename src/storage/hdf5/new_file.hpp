#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "storage/annotations.hpp"
#include "storage/hdf5/access.hpp"
#include "storage/layout.hpp"

namespace rotorgas::storage {

/// An HDF5 file that is being made, from chunks that are already encoded. Any failure is a RunError
/// with the cause, after which the file is only fit to be removed.
class NewFile {
 public:
  /// With `goes_on`, it adds to what an earlier one of that name held when it was closed.
  explicit NewFile(std::filesystem::path file, bool goes_on = false);

  /// Adds a dataset. One that will `grow` starts without rows.
  void create(const std::string& path, Layout layout, const std::string& description, bool grow);
  void resize(const std::string& path, const Extents& shape);
  void write_chunk(const std::string& path, const Extents& origin, ByteSpan stored);
  /// Writes a lone number or text.
  void write_value(const std::string& path, const Layout& layout, ByteSpan value);
  void read_rows(const std::string& path, const Layout& layout, std::size_t first,
                 std::span<unsigned char> values) const;
  /// Ends the work on a dataset.
  void close(const std::string& path);
  /// Ends the work on the file.
  void close(const Annotations& annotations);

 private:
  void attach(const hdf5::Access& access, hid_t object, const Attribute& attribute) const;

  std::filesystem::path name_;
  hdf5::Handle file_;
  hdf5::Handle link_properties_;
  hdf5::Handle group_properties_;
  std::map<std::string, hdf5::Handle> datasets_;
};

}  // namespace rotorgas::storage
