#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "storage/array_file.hpp"

namespace rotorgas::storage {

/// A stretch of a file's bytes.
struct Slot {
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// One sealed HDF5 file. Its constructor says in an InputError if the file is missing, truncated,
/// foreign or of a newer format, and all that is read is checked against its checksum.
class FileReader final : public ArrayFile {
 public:
  explicit FileReader(std::filesystem::path file);
  ~FileReader() override;

  const std::filesystem::path& name() const override { return name_; }
  const FileHeader& header() const override { return header_; }
  std::vector<std::string> paths(const std::string& group) const override;
  std::string description(const std::string& path) const override;
  bool contains(const std::string& path) const override;
  Layout layout(const std::string& path) const override;
  void fetch(const std::string& path, std::size_t first,
             std::span<unsigned char> values) const override;

  /// Whether the file's list of contents, if it has one, names a path or a description.
  bool lists(const std::string& text) const;
  /// Whether `path` is an array that we wrote, and not one that a user added.
  bool is_own(const std::string& path) const;
  /// Whether an array of ours has the description that we gave it, as far as the file can tell.
  bool has_own_description(const std::string& path) const;
  /// One chunk as it is stored, counting row by row.
  Bytes stored_chunk(const std::string& path, std::size_t index) const;
  /// Where in the file an array's chunks are, or its one value.
  std::vector<Slot> slots(const std::string& path) const;
  /// Checks every chunk of ours, unless the file is so large that this would be felt.
  void verify_if_small() const;

 private:
  struct Open;

  /// fetch() from the byte `start` on, several times as fast as HDF5 and outside its lock.
  void fetch_compressed(const std::string& path, const Layout& stored, std::size_t start,
                        std::span<unsigned char> values) const;
  /// is_own(), for a file that does not list its contents.
  bool looks_own(const std::string& path) const;

  std::filesystem::path name_;
  FileHeader header_;
  std::unique_ptr<Open> open_;
};

}  // namespace rotorgas::storage
