#pragma once

// Where an ensemble's folder keeps its parts.

#include <fmt/core.h>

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

inline std::filesystem::path replica_path(const std::filesystem::path& folder,
                                          const std::string& id, std::size_t number) {
  return point_path(folder, id) / fmt::format("replica-{:06}.h5md", number);
}

}  // namespace rotorgas::storage
