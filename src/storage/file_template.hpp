#pragma once

// HDF5 takes about as long to lay out a run's hundred datasets as a small run takes, under one lock
// for all threads. But the replicas of an ensemble give files that differ only in the values of
// their arrays. A template is one such file, with a note of where those values are. To write
// another, put new values in a copy; to read another, check that all other bytes are the same, and
// take the values from the same places. Neither calls HDF5.

#include <filesystem>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "storage/hdf5/file_reader.hpp"

namespace rotorgas::storage {

/// Files beyond this size are not worth a template.
inline constexpr std::size_t largest_template_bytes = 8 << 20;

struct FileTemplate {
  struct Entry {
    Layout layout;
    std::vector<Slot> slots;
    std::string description;
  };

  std::string structure;  ///< a writer's account of all that the file holds but values
  FileHeader header;
  Bytes image;
  std::map<std::string, Entry> entries;
  std::vector<Slot> fixed_parts;  ///< the bytes outside all slots

  bool fits(ByteSpan file) const;
};

/// The templates most recently used, for any number of threads.
class FileTemplates {
 public:
  /// The template that was learnt with this `structure`, or null.
  std::shared_ptr<const FileTemplate> find(const std::string& structure);
  /// Makes a template of a file, if its arrays allow it.
  void learn(const FileReader& file, Bytes image, std::string structure = {});
  /// Opens a sealed file and checks it, through a template if one fits.
  std::unique_ptr<ArrayFile> open(const std::filesystem::path& file);

 private:
  template <class Test>
  std::shared_ptr<const FileTemplate> first_that(Test test);

  std::mutex mutex_;
  std::list<std::shared_ptr<const FileTemplate>> recent_;
};

}  // namespace rotorgas::storage
