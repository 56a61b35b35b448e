#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "rotorgas/arrays/named_arrays.hpp"
#include "rotorgas/model/body.hpp"

namespace rotorgas {

namespace storage {
class ArrayFile;
}

/// A run on disk: a finished file, or a running, stopped or killed job as of its last checkpoint.
/// Paths are those of docs/output.md without the first slash, such as "series/energy". A file that
/// is missing, foreign, truncated, damaged or too new gives an InputError that says so.
class StoredRun final : public ArraySource {
 public:
  explicit StoredRun(const std::filesystem::path& file);
  explicit StoredRun(std::unique_ptr<storage::ArrayFile> file);
  StoredRun(StoredRun&&) noexcept;
  StoredRun& operator=(StoredRun&&) noexcept;
  ~StoredRun() override;

  /// Whether the run reached its `run.time`. Only then is there a "results" group.
  bool finished() const;
  /// The resolved config, for parse_stored_config().
  std::string config_text() const;
  /// The release that wrote the run.
  std::string program_version() const;
  /// The version of its layout, as docs/output.md counts them.
  std::int64_t format() const;
  /// How far the run has come. If it is not finished, its last sample may be earlier.
  double time() const;
  /// Engine::state_hash() at time(), as 16 hexadecimal digits.
  std::string state_hash() const;
  Vec3 box_size() const;
  /// In the order in which bodies are numbered.
  std::vector<std::string> species_names() const;

  /// The length of "bodies/time".
  std::size_t frame_count() const;
  /// All bodies of one frame, in order of id. Their `species` indexes species_names().
  std::vector<Body> read_frame(std::size_t frame) const;

  /// The path of every array under a group, or of all, in alphabetical order.
  std::vector<std::string> paths(const std::string& group = {}) const;
  /// What an array holds. The arrays that read() returns leave it out.
  std::string description(const std::string& path) const;

  bool contains(const std::string& path) const override;
  std::vector<std::size_t> shape(const std::string& path) const override;
  Array read(const std::string& path) const override;
  Array read_rows(const std::string& path, std::size_t first, std::size_t count) const override;

 private:
  std::unique_ptr<storage::ArrayFile> file_;
};

}  // namespace rotorgas
