#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "rotorgas/run/run.hpp"
#include "rotorgas/storage/stored_run.hpp"

namespace rotorgas {

/// The single replicas in an ensemble's folder, for one thread at a time. `point` is a point's id,
/// and may be empty if there is only one. Each call throws InputError if there is no such replica.
class StoredReplicas {
 public:
  explicit StoredReplicas(const std::filesystem::path& folder);
  ~StoredReplicas();

  /// Its run file; nothing if it is packed.
  std::optional<std::filesystem::path> file(const std::string& point, std::size_t number);
  /// What is stored of it. Of a packed replica, that is its config, hash, results and last frame.
  StoredRun open(const std::string& point, std::size_t number);
  /// Writes it to an ordinary run file, as copy_run() does. A packed replica is computed again,
  /// under the `options`, and refused unless it ends with the stored hash. Returns false, and
  /// leaves nothing, if that is stopped.
  bool copy(const std::string& point, std::size_t number, const std::filesystem::path& output,
            const RunOptions& options = {});

 private:
  struct Folder;
  std::unique_ptr<Folder> folder_;
};

}  // namespace rotorgas
