#include "storage/array_file.hpp"

#include <algorithm>

#include "storage/disk.hpp"

namespace rotorgas::storage {

Array ArrayFile::read(const std::string& path) const {
  return read_rows(path, 0, layout(path).rows());
}

Array ArrayFile::read_rows(const std::string& path, std::size_t first, std::size_t count) const {
  const Layout stored = layout(path);
  if (first > stored.rows() || count > stored.rows() - first) {
    throw InputError(name().string() + " has only " + std::to_string(stored.rows()) + " rows of /" +
                     path);
  }
  Array array = blank_array(stored, count);
  fetch(path, first, bytes_of(array));
  if (stored.shape.empty()) {
    if (!is_listed(path, bytes_of(array))) {
      damaged(name(), "/" + path + " does not match its checksum");
    }
    trim_text(array);
  }
  return array;
}

bool ArrayFile::is_listed(const std::string& path, ByteSpan value) const {
  if (checksums_.empty()) {
    if (shape(checksums_path).empty()) damaged(name(), "its checksums are not a list");
    checksums_ = values<std::int64_t>(checksums_path);
  }
  return std::ranges::binary_search(checksums_, value_checksum(path, value));
}

bool ArrayFile::has_checksum(const std::string& path) const {
  Array array = blank_array(layout(path), 1);
  fetch(path, 0, bytes_of(array));
  return is_listed(path, bytes_of(array));
}

std::string ArrayFile::text(const std::string& path) const {
  Array array = read(path);
  auto* const text = std::get_if<std::string>(&array.values);
  if (text == nullptr) damaged(name(), "/" + path + " is not a text");
  return std::move(*text);
}

bool is_under(const std::string& path, const std::string& group) {
  if (!path.starts_with(group)) return false;
  return group.empty() || group.back() == '/' || path[group.size()] == '/';
}

}  // namespace rotorgas::storage
