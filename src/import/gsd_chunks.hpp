#pragma once

#include <istream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "import/gsd_layout.hpp"

namespace rotorgas {

/// The chunks of a GSD file's last frame, with those of frame 0 for any that it lacks. Every size
/// is checked against the file's before anything is allocated.
class GsdChunks {
 public:
  /// The file lacks the chunks that `ignored` names: "charge", "particles/charge", "bonds".
  GsdChunks(std::istream& stream, std::string origin, const std::vector<std::string>& ignored);

  /// The values of a chunk of any numeric type, row by row. It is empty if the chunk is absent, or
  /// only frame 0 has it and with other rows: the schema's default then holds.
  std::vector<double> numbers(const std::string& name, std::size_t rows, std::size_t columns);
  /// A chunk of one whole number.
  std::optional<std::size_t> count(const std::string& name);
  /// A chunk with a text in each row.
  std::vector<std::string> texts(const std::string& name);

  bool has(const std::string& name) const { return chunks_.contains(name); }
  /// Whether a chunk is of the last frame.
  bool is_current(const std::string& name) const;
  std::uint64_t last_frame() const { return last_frame_; }
  /// The program that wrote the file.
  const std::string& application() const { return application_; }

  [[noreturn]] void refuse(const std::string& message) const;

 private:
  std::string bytes(std::uint64_t at, std::uint64_t count, std::uint64_t each);

  std::istream& stream_;
  std::string origin_;
  std::string application_;
  std::uint64_t size_ = 0;
  std::uint64_t last_frame_ = 0;
  std::map<std::string, GsdEntry> chunks_;
};

}  // namespace rotorgas
