#pragma once

#include <filesystem>
#include <memory>

#include "storage/array_file.hpp"

namespace rotorgas::storage {

class FileTemplates;
class FileWriter;

/// Opens and creates the files of runs, for any number of threads. The default store hands every
/// file to HDF5. Copies of a store share what it has learnt.
class FileStore {
 public:
  /// A store for many files that differ only in their values, as an ensemble's replicas do. It
  /// reads and writes small ones without HDF5, as file_template.hpp explains.
  static FileStore for_replicas();

  /// Opens a sealed file, and checks all of it unless it is large.
  std::unique_ptr<ArrayFile> open(const std::filesystem::path& file) const;
  /// Starts a file under a `temporary` name. The store must outlive the writer.
  std::unique_ptr<FileWriter> create(const std::filesystem::path& temporary) const;

 private:
  std::shared_ptr<FileTemplates> templates_;
};

}  // namespace rotorgas::storage
