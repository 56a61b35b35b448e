#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>

namespace rotorgas {

/// Every page and export has this near its start.
inline constexpr std::string_view derived_mark = "made_by_rotorgas";
/// A DerivedFile has this word once in its first megabyte, where its readers take any text. When
/// the file is whole, its checksum takes the place of the zeros.
inline constexpr std::string_view derived_seal = "seal_crc32_00000000";

/// `text` as a DerivedFile would hold it.
std::string sealed(std::string text);
/// Whether a text is as it was sealed; nothing if it has no seal.
std::optional<bool> seal_holds(const std::string& text);

/// Whether nothing is lost by replacing `file`: it is absent, empty, or as a DerivedFile left it.
bool is_replaceable(const std::filesystem::path& file);

/// A page, an export or a script, which takes its name only once it is whole. It replaces a file
/// that is_replaceable() freely, and any other only if `replace`.
class DerivedFile {
 public:
  /// Throws InputError if it may not replace what is there.
  DerivedFile(const std::filesystem::path& file, bool replace);
  ~DerivedFile();

  /// These throw RunError, with the cause.
  void write(std::string_view bytes);
  /// Writes over the first bytes.
  void rewrite_start(std::string_view bytes);
  /// Throws InputError too, if what is there has been changed meanwhile.
  void finish();

  std::size_t size() const { return size_; }

 private:
  void check() const;
  void require_replaceable() const;

  std::filesystem::path file_;
  std::filesystem::path temporary_;
  bool replace_;
  std::ofstream stream_;
  std::size_t size_ = 0;
};

}  // namespace rotorgas
