#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

namespace rotorgas {

/// Every page and export has this near its start.
inline constexpr std::string_view derived_mark = "made_by_rotorgas";

/// A page or an export, which takes its name only once it is whole. Since it can be made again, it
/// replaces an earlier one freely; any other file only if `replace`.
class DerivedFile {
 public:
  /// Throws InputError if it may not replace what is there.
  DerivedFile(const std::filesystem::path& file, bool replace);
  DerivedFile(const DerivedFile&) = delete;
  DerivedFile& operator=(const DerivedFile&) = delete;
  ~DerivedFile();

  /// These throw RunError, with the cause.
  void write(std::string_view bytes);
  /// Writes over the first bytes.
  void rewrite_start(std::string_view bytes);
  void finish();

  std::size_t size() const { return size_; }

 private:
  void check() const;

  std::filesystem::path file_;
  std::filesystem::path temporary_;
  std::ofstream stream_;
  std::size_t size_ = 0;
};

}  // namespace rotorgas
