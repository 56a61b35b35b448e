#include "storage/file_writer.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "storage/disk.hpp"
#include "storage/file_template.hpp"
#include "storage/hdf5/new_file.hpp"

namespace rotorgas::storage {
namespace {

constexpr std::size_t most_held_bytes = 6 << 20;
constexpr std::size_t copied_bytes_per_step = 4 << 20;

/// Shows `take` each chunk of `rows`, which start a chunk. A chunk at an edge is filled with zeros.
template <class Take>
void encode_rows(const Layout& layout, ByteSpan rows, bool padded, Take take) {
  const std::size_t chunk_bytes = layout.chunk_bytes();
  // Only chunks of one row are cut across, so the values of a chunk are always in one piece.
  const std::size_t band_bytes = layout.chunk[0] * layout.row_bytes();
  for (; !rows.empty(); rows = rows.subspan(std::min(band_bytes, rows.size()))) {
    const ByteSpan band = rows.first(std::min(band_bytes, rows.size()));
    for (std::size_t start = 0; start < band.size(); start += chunk_bytes) {
      const ByteSpan values = band.subspan(start, std::min(chunk_bytes, band.size() - start));
      Bytes filled(values.size() < chunk_bytes ? chunk_bytes : 0);
      if (!filled.empty()) std::ranges::copy(values, filled.begin());
      take(encode_chunk(layout, filled.empty() ? values : filled, padded));
    }
  }
}

/// The stored pieces of a whole array: its chunks, or its one value.
std::vector<Bytes> encode_whole(Layout& layout, const Bytes& values, bool padded) {
  choose_chunks(layout, false);
  std::vector<Bytes> pieces;
  if (layout.shape.empty()) pieces.push_back(values);
  if (layout.chunk.empty()) return pieces;
  encode_rows(layout, values, padded, [&](Bytes chunk) { pieces.push_back(std::move(chunk)); });
  return pieces;
}

void write_whole(NewFile& file, const std::string& path, const Layout& layout,
                 const std::string& description, const std::vector<Bytes>& pieces) {
  file.create(path, layout, description, false);
  if (layout.shape.empty()) file.write_value(path, layout, pieces[0]);
  for (std::size_t k = 0; k < layout.chunk_count(); ++k) {
    file.write_chunk(path, layout.chunk_origin(k), pieces[k]);
  }
  file.close(path);
}

/// Collects values into a text that only an equal sequence of values gives.
struct Structure {
  std::string text;

  template <class Number>
  requires std::is_arithmetic_v<Number>
  void add(Number number) { text.append(reinterpret_cast<const char*>(&number), sizeof number); }
  void add(const std::string& word) {
    add(word.size());
    text += word;
  }
  void add(const FixedText& fixed) { add(fixed.strings); }
  void add(const Reference& reference) { add(reference.path); }
  void add(const Bytes& piece) { add(piece.size()); }
  void add(const Link& link) { add_all(link.path, link.target); }
  void add(const Attribute& attribute) {
    add_all(attribute.path, attribute.name, attribute.value.index());
    std::visit([this](const auto& value) { this->add(value); }, attribute.value);
  }
  template <class Item>
  void add(const std::vector<Item>& list) {
    add(list.size());
    for (const Item& item : list) add(item);
  }
  template <class... Items>
  void add_all(const Items&... items) {
    (add(items), ...);
  }
};

}  // namespace

FileWriter::FileWriter(std::filesystem::path temporary, FileTemplates* templates)
    : temporary_(std::move(temporary)), templates_(templates) {}

FileWriter::~FileWriter() {
  if (sealed_) return;
  file_.reset();
  std::error_code ignored;
  std::filesystem::remove(temporary_, ignored);
}

const FileWriter::Column& FileWriter::column(const std::string& path) const {
  const auto found = columns_.find(path);
  if (found == columns_.end()) throw std::logic_error("nothing was stored under " + path);
  return found->second;
}

FileWriter::Column& FileWriter::column_like(const std::string& path, Layout layout,
                                            const std::string& description) {
  const auto [place, is_new] = columns_.try_emplace(path);
  Column& column = place->second;
  if (is_new) {
    if (!layout.shape.empty()) layout.shape[0] = 0;
    choose_chunks(layout, true);
    column.layout = std::move(layout);
    contents_.insert(contents_entry(path));
  } else if (const Extents& shape = column.layout.shape;
             layout.element != column.layout.element || shape.empty() || layout.shape.empty() ||
             !std::equal(shape.begin() + 1, shape.end(), layout.shape.begin() + 1,
                         layout.shape.end())) {
    throw std::logic_error("the new rows of " + path + " differ in form from the earlier ones");
  }
  if (column.description.empty()) {
    column.description = description;
    contents_.insert(contents_entry(description));
  }
  return column;
}

void FileWriter::add(const std::string& path, const Array& array, const std::string& description) {
  Column& column = column_like(path, layout_of(array),
                               array.description.empty() ? description : array.description);
  const ByteSpan values = bytes_of(array);
  const std::size_t rows = array.shape.empty() ? 1 : array.shape[0];
  if (values.size() != rows * column.layout.row_bytes()) {
    throw std::logic_error("the values of " + path + " do not fill its shape");
  }
  if (!array.shape.empty()) {
    column.layout.shape[0] += rows;
    add_rows(path, column, values);
    return;
  }
  column.held.assign(values.begin(), values.end());
  checksums_.push_back(value_checksum(path, values));
  if (column.layout.element == Element::text) {
    // Texts of nearly one length then take the same room, and so the same template.
    column.held.resize((values.size() / 256 + 1) * 256);
    column.layout.element_size = column.held.size();
  }
}

void FileWriter::add(const NamedArrays& arrays, const std::string& prefix,
                     const std::string& description) {
  for (const auto& [path, array] : arrays.arrays) add(prefix + path, array, description);
}

void FileWriter::add_rows(const std::string& path, Column& column, ByteSpan rows) {
  if (rows.empty()) return;
  const auto hold = [&](std::size_t size) {
    column.held.insert(column.held.end(), rows.begin(), rows.begin() + static_cast<long>(size));
    rows = rows.subspan(size);
  };
  held_bytes_ += rows.size();
  if (!file_ && held_bytes_ <= most_held_bytes) return hold(rows.size());

  const std::size_t band_bytes = column.layout.chunk[0] * column.layout.row_bytes();
  hold(std::min(rows.size(), (band_bytes - column.held.size() % band_bytes) % band_bytes));
  if (column.held.size() % band_bytes == 0)
    write_rows(path, column, std::exchange(column.held, {}));
  const std::size_t whole = rows.size() / band_bytes * band_bytes;
  write_rows(path, column, rows.first(whole));
  rows = rows.subspan(whole);
  hold(rows.size());
}

std::size_t FileWriter::grow(const std::string& path, Column& column, std::size_t count) {
  if (!file_) file_ = std::make_unique<NewFile>(temporary_);
  if (column.rows_in_file == 0) file_->create(path, column.layout, column.description, true);
  const std::size_t first = column.rows_in_file / column.layout.chunk[0];
  Extents shape = column.layout.shape;
  shape[0] = column.rows_in_file += count;
  file_->resize(path, shape);
  return first * column.layout.chunks_across();
}

void FileWriter::write_rows(const std::string& path, Column& column, ByteSpan rows) {
  if (rows.empty()) return;
  std::size_t index = grow(path, column, rows.size() / column.layout.row_bytes());
  encode_rows(column.layout, rows, false, [&](const Bytes& chunk) {
    file_->write_chunk(path, column.layout.chunk_origin(index++), chunk);
  });
}

bool FileWriter::add_from(const FileReader& source, const std::string& path, std::size_t rows,
                          const std::function<bool()>& stop) {
  const Layout stored = source.layout(path);
  const std::string description = contains(path) ? "" : source.description(path);
  if (stored.shape.empty()) {
    add(path, source.read(path), description);
    return true;
  }
  if (rows > stored.rows()) damaged(source.name(), "/" + path + " lacks rows");
  Column& column = column_like(path, stored, description);
  const bool lined_up = !stored.chunk.empty() && stored.chunk[0] == 1 &&
                        stored.chunk == column.layout.chunk &&
                        stored.compressed == column.layout.compressed;
  const std::size_t step = lined_up ? 1 : copied_bytes_per_step / (stored.row_bytes() + 1) + 1;
  for (std::size_t row = 0; row < rows; row += step) {
    if (stop && stop()) return false;
    if (!lined_up) {
      add(path, source.read_rows(path, row, std::min(step, rows - row)));
      continue;
    }
    write_rows(path, column, std::exchange(column.held, {}));
    ++column.layout.shape[0];
    const std::size_t first = grow(path, column, 1);
    for (std::size_t k = 0; k < stored.chunks_across(); ++k) {
      file_->write_chunk(path, column.layout.chunk_origin(first + k),
                         source.stored_chunk(path, row * stored.chunks_across() + k));
    }
  }
  return true;
}

Array FileWriter::read(const std::string& path) const {
  return read_rows(path, 0, column(path).layout.rows());
}

Array FileWriter::read_rows(const std::string& path, std::size_t first, std::size_t count) const {
  const Column& stored = column(path);
  if (first + count > stored.layout.rows()) throw std::logic_error(path + " lacks rows");
  Array array = blank_array(stored.layout, count);
  const std::span<unsigned char> values = bytes_of(array);
  const std::size_t row_bytes = stored.layout.row_bytes();
  const std::size_t split = std::clamp(stored.rows_in_file, first, first + count);
  const std::size_t from_file = (split - first) * row_bytes;
  if (from_file > 0) file_->read_rows(path, stored.layout, first, values.first(from_file));
  if (from_file < values.size()) {
    std::memcpy(&values[from_file], &stored.held[(split - stored.rows_in_file) * row_bytes],
                values.size() - from_file);
  }
  trim_text(array);
  return array;
}

void FileWriter::flush() {
  if (!file_) file_ = std::make_unique<NewFile>(temporary_);
  for (auto& [path, column] : columns_) {
    if (column.rows_in_file > 0) {
      write_rows(path, column, column.held);
      file_->close(path);
    } else {
      const std::vector<Bytes> pieces = encode_whole(column.layout, column.held, false);
      write_whole(*file_, path, column.layout, column.description, pieces);
    }
  }
  columns_.clear();
}

void FileWriter::reopen() {
  flush();
  file_->close(Annotations{});
  file_ = std::make_unique<NewFile>(temporary_, true);
}

NamedArrays FileWriter::suspend(const std::filesystem::path& unfinished) {
  file_->close(Annotations{});
  replace_file(temporary_, unfinished);
  NamedArrays state;
  state.put(checksums_path, checksums_);
  state.put(contents_path, std::vector(contents_.begin(), contents_.end()));
  return state;
}

void FileWriter::resume(const std::filesystem::path& unfinished, const NamedArrays& state) {
  replace_file(unfinished, temporary_, false);
  file_ = std::make_unique<NewFile>(temporary_, true);
  checksums_ = state.at(checksums_path).as<std::int64_t>();
  const auto& contents = state.at(contents_path).as<std::int64_t>();
  contents_.insert(contents.begin(), contents.end());
}

void FileWriter::write_small_file() {
  std::vector<std::vector<Bytes>> pieces;
  Structure structure;
  structure.add_all(annotations_.attributes, annotations_.links);
  for (auto& [path, column] : columns_) {
    pieces.push_back(encode_whole(column.layout, column.held, true));
    structure.add_all(path, column.description, static_cast<int>(column.layout.element),
                      column.layout.shape, pieces.back());
  }

  auto next = pieces.begin();
  if (const auto known = templates_->find(structure.text)) {
    Bytes image = known->image;
    for (const auto& [path, column] : columns_) {
      const std::vector<Slot>& slots = known->entries.at(path).slots;
      for (std::size_t k = 0; k < slots.size(); ++k) {
        std::ranges::copy((*next)[k], &image[slots[k].offset]);
      }
      ++next;
    }
    write_bytes(temporary_, image);
    return;
  }
  NewFile file(temporary_);
  for (const auto& [path, column] : columns_) {
    write_whole(file, path, column.layout, column.description, *next++);
  }
  file.close(annotations_);
  templates_->learn(FileReader(temporary_), read_bytes(temporary_), std::move(structure.text));
}

void FileWriter::seal(const FileHeader& header, const std::filesystem::path& file, bool durable) {
  std::ranges::sort(checksums_);
  add(checksums_path, {checksums_,
                       {checksums_.size()},
                       "Checksums of the lone numbers and texts; every other dataset has its own"});
  for (const Link& link : annotations_.links) contents_.insert(contents_entry(link.path));
  const std::string purpose = "Digests of the paths and descriptions that rotorgas wrote";
  contents_.insert({contents_entry(contents_path), contents_entry(purpose)});
  add(contents_path,
      {std::vector(contents_.begin(), contents_.end()), {contents_.size()}, purpose});
  auto& attributes = annotations_.attributes;
  attributes.push_back({"parameters", "format_version", header.format});
  attributes.push_back({"parameters", "program_version", FixedText{{header.program_version}}});
  attributes.push_back({"parameters", "content", FixedText{{header.content}}});
  if (const Vec3 size = header.box_size; size != Vec3{}) {
    attributes.push_back({"parameters", "box_size", std::vector<double>{size.x, size.y, size.z}});
  }

  if (templates_ != nullptr && !file_) {
    write_small_file();
  } else {
    flush();
    file_->close(annotations_);
  }
  if (!earlier_.name.empty()) copy_additions(earlier_, temporary_);
  replace_file(temporary_, file, durable);
  sealed_ = true;
}

}  // namespace rotorgas::storage
