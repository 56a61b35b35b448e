#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "rotorgas/arrays/named_arrays.hpp"
#include "rotorgas/numerics/vec3.hpp"
#include "storage/layout.hpp"

namespace rotorgas::storage {

/// The version of the layout in docs/output.md. Every release reads all earlier versions.
inline constexpr std::int64_t format_version = 5;

/// The attributes of a file's /parameters.
struct FileHeader {
  std::string content;  ///< "run", "ensemble", "pack", or a part of an unfinished run
  std::string program_version;
  Vec3 box_size;
  std::int64_t format = format_version;
};

/// The arrays of a sealed file of ours, or of several files taken as one.
class ArrayFile : public ArraySource {
 public:
  /// The file, for messages.
  virtual const std::filesystem::path& name() const = 0;
  virtual const FileHeader& header() const = 0;
  /// The path of every array of ours under a group, or of all, in alphabetical order.
  virtual std::vector<std::string> paths(const std::string& group) const = 0;
  virtual std::string description(const std::string& path) const = 0;
  /// Throws DamagedFile if there is no such array.
  virtual Layout layout(const std::string& path) const = 0;

  Extents shape(const std::string& path) const final { return layout(path).shape; }
  Array read(const std::string& path) const final;
  Array read_rows(const std::string& path, std::size_t first, std::size_t count) const final;

  std::string text(const std::string& path) const;
  template <class T>
  std::vector<T> values(const std::string& path) const {
    return read(path).as<T>();
  }
  template <class T>
  T value(const std::string& path) const {
    return read_rows(path, 0, 1).as<T>().at(0);
  }

  /// Fills `values` with whole rows from row `first` on, all of which exist.
  virtual void fetch(const std::string& path, std::size_t first,
                     std::span<unsigned char> values) const = 0;

 protected:
  /// Whether a lone number or text matches one of the file's checksums.
  bool has_checksum(const std::string& path) const;

 private:
  bool is_listed(const std::string& path, ByteSpan value) const;

  mutable std::vector<std::int64_t> checksums_;
};

/// Whether `path` is inside `group`. Every path is inside the empty group.
bool is_under(const std::string& path, const std::string& group);

}  // namespace rotorgas::storage
