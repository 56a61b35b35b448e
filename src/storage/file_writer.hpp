#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "storage/annotations.hpp"
#include "storage/hdf5/additions.hpp"
#include "storage/hdf5/file_reader.hpp"

namespace rotorgas::storage {

class FileTemplates;
class NewFile;

/// Builds one file under a temporary name, and seals it by renaming. A small file is held in memory
/// until then; a larger one goes to disk chunk by chunk. What was written can be read back.
class FileWriter final : public ArraySource {
 public:
  /// A small file is written through `templates`, if there are any.
  explicit FileWriter(std::filesystem::path temporary, FileTemplates* templates = nullptr);
  /// Removes the file unless it was sealed.
  ~FileWriter() override;

  /// Adds an array, or more rows to the one at `path`. `description` serves if it has none.
  void add(const std::string& path, const Array& array, const std::string& description = {});
  void add(const NamedArrays& arrays, const std::string& prefix = {},
           const std::string& description = {});
  /// Adds the first `rows` rows of an array in `source`, as stored chunks where those line up.
  /// Returns false, part of the way, if `stop` says so.
  bool add_from(const FileReader& source, const std::string& path, std::size_t rows,
                const std::function<bool()>& stop = {});
  /// Writes out all arrays and forgets them, for a file with too many to keep.
  void flush();
  /// Flushes, closes the file and opens it again. A suspend() here changes no byte of the result.
  void reopen();
  /// Leaves the file, as it was reopened, under the name `unfinished`. Returns what resume() needs.
  NamedArrays suspend(const std::filesystem::path& unfinished);
  /// Takes up the work of a writer that was suspended. Nothing may have been added yet.
  void resume(const std::filesystem::path& unfinished, const NamedArrays& state);
  Annotations& annotations() { return annotations_; }
  /// Has seal() carry over what a user added to an `earlier` file, as copy_additions() describes.
  void keep_additions_of(EarlierFile earlier) { earlier_ = std::move(earlier); }
  /// Completes the file, and puts it in the place of `file`.
  void seal(const FileHeader& header, const std::filesystem::path& file, bool durable = true);

  bool contains(const std::string& path) const override { return columns_.contains(path); }
  Extents shape(const std::string& path) const override { return column(path).layout.shape; }
  Array read(const std::string& path) const override;
  Array read_rows(const std::string& path, std::size_t first, std::size_t count) const override;

 private:
  struct Column {
    Layout layout;  ///< its shape counts the rows in the file and those held
    std::string description;
    std::size_t rows_in_file = 0;
    Bytes held;
  };

  const Column& column(const std::string& path) const;
  Column& column_like(const std::string& path, Layout layout, const std::string& description);
  void add_rows(const std::string& path, Column& column, ByteSpan rows);
  /// Makes room in the file for `count` more rows, and returns the index of their first chunk.
  std::size_t grow(const std::string& path, Column& column, std::size_t count);
  void write_rows(const std::string& path, Column& column, ByteSpan rows);
  void write_small_file();

  std::filesystem::path temporary_;
  FileTemplates* templates_;
  std::unique_ptr<NewFile> file_;  ///< null while everything is held
  std::map<std::string, Column> columns_;
  Annotations annotations_;
  EarlierFile earlier_;
  std::vector<std::int64_t> checksums_;
  std::set<std::int64_t> contents_;
  std::size_t held_bytes_ = 0;
  bool sealed_ = false;
};

}  // namespace rotorgas::storage
