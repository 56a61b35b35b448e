#pragma once

// What has been worked out from an ensemble's runs is kept in its folder ensemble.cache, so that no
// command reads a run that has not changed. An entry counts only under the key that it was written
// with, a digest of all that it was made from. So the folder may be removed at any time, and its
// files have no format that another release must read.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

std::filesystem::path cache_folder(const std::filesystem::path& ensemble);

class CacheEntry {
 public:
  CacheEntry(const std::filesystem::path& ensemble, const std::string& name, std::uint64_t key);

  /// Nothing unless it is there, whole, and of this key.
  std::optional<NamedArrays> read_brief() const { return read(0); }
  std::optional<NamedArrays> read_rest() const { return read(1); }
  void write(const NamedArrays& brief, const NamedArrays& rest = {}) const;

 private:
  std::optional<NamedArrays> read(std::size_t section) const;

  std::filesystem::path file_;
  std::uint64_t key_;
};

}  // namespace rotorgas
