#pragma once

// Where an ensemble's folder keeps its parts.

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <string>

namespace rotorgas::storage {

inline std::filesystem::path plan_path(const std::filesystem::path& folder) {
  return folder / "ensemble.json";
}

inline std::filesystem::path point_path(const std::filesystem::path& folder,
                                        const std::string& id) {
  return folder / "runs" / id;
}

inline std::string replica_name(std::size_t number) {
  return fmt::format("replica-{:06}.h5md", number);
}

inline std::filesystem::path replica_path(const std::filesystem::path& folder,
                                          const std::string& id, std::size_t number) {
  return point_path(folder, id) / replica_name(number);
}

/// The pack for the replicas from `first` on.
inline std::string pack_name(std::size_t first) { return fmt::format("pack-{:06}.h5", first); }

inline std::filesystem::path pack_path(const std::filesystem::path& folder, const std::string& id,
                                       std::size_t first) {
  return point_path(folder, id) / pack_name(first);
}

/// The number after the first dash in the name of one of those, or of a file that goes with it.
inline std::size_t number_in(const std::string& name) {
  return std::strtoull(name.substr(name.find('-') + 1).c_str(), nullptr, 10);
}

}  // namespace rotorgas::storage
