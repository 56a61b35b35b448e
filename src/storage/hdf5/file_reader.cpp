#include "storage/hdf5/file_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "storage/disk.hpp"
#include "storage/hdf5/objects.hpp"

namespace rotorgas::storage {
namespace {

constexpr std::size_t most_open_datasets = 32;
constexpr hsize_t most_verified_bytes = 256 << 20;

void require_signature(const std::filesystem::path& file) {
  constexpr std::string_view signature = "\211HDF\r\n\032\n";
  const std::string text = read_text(file, 64);
  if (text.empty()) throw DamagedFile(file.string() + " is empty");
  if (text == std::string(64, '\0')) damaged(file, "it starts with zeros, as after a power cut");
  if (!signature.starts_with(text.substr(0, signature.size()))) {
    throw InputError(file.string() + " is not a rotorgas result: it is not an HDF5 file");
  }
  if (text.size() < 64) throw DamagedFile(file.string() + " is truncated: its end is missing");
}

/// Fills in the chunks, if they are the kind that encode_chunk() makes.
void find_chunks(const hdf5::Access& access, hid_t dataset, Layout& layout) {
  const hdf5::Handle properties = access.own(H5Dget_create_plist(dataset));
  if (H5Pget_layout(properties) != H5D_CHUNKED) return;
  std::vector<H5Z_filter_t> filters(access.check(H5Pget_nfilters(properties)));
  for (unsigned k = 0; k < filters.size(); ++k) {
    filters[k] = H5Pget_filter2(properties, k, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
  }
  layout.compressed = layout.element == Element::int64 &&
                      filters == std::vector<H5Z_filter_t>{H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE,
                                                           H5Z_FILTER_FLETCHER32};
  if (!layout.compressed && filters != std::vector<H5Z_filter_t>{H5Z_FILTER_FLETCHER32}) return;
  std::vector<hsize_t> chunk(layout.shape.size());
  access.check(H5Pget_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
  for (std::size_t k = 2; k < chunk.size(); ++k) {
    if (chunk[k] != layout.shape[k]) return;
  }
  layout.chunk.assign(chunk.begin(), chunk.end());
}

/// Nothing for a group, or for a dataset of a type that we do not store.
std::optional<Layout> find_layout(const hdf5::Access& access, hid_t object) {
  if (H5Iget_type(object) != H5I_DATASET) return std::nullopt;
  const hdf5::Handle space = access.own(H5Dget_space(object));
  std::vector<hsize_t> shape(access.check(H5Sget_simple_extent_ndims(space)));
  access.check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  const hdf5::Handle type = access.own(H5Dget_type(object));
  Layout layout{.element_size = H5Tget_size(type), .shape = {shape.begin(), shape.end()}};
  if (H5Tequal(type, H5T_IEEE_F32LE) > 0) {
    layout.element = Element::float32;
  } else if (H5Tequal(type, H5T_STD_I64LE) > 0) {
    layout.element = Element::int64;
  } else if (H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0 && shape.empty()) {
    layout.element = Element::text;
  } else if (H5Tequal(type, H5T_IEEE_F64LE) <= 0) {
    return std::nullopt;
  }
  find_chunks(access, object, layout);
  return layout;
}

}  // namespace

struct FileReader::Open {
  hdf5::Handle file;
  std::set<std::string> links;
  std::vector<std::int64_t> contents;  ///< empty if the file has no such list
  std::map<std::string, std::optional<Layout>> layouts;
  // An open dataset keeps its last chunks, which serves a reader that goes row by row.
  std::map<std::string, hdf5::Handle> objects;
  std::mutex inflating;
  std::map<std::string, std::pair<std::size_t, Bytes>> inflated;  ///< the last chunk, by its index

  hid_t object(const hdf5::Access& access, const std::string& path) {
    if (!objects.contains(path)) {
      if (objects.size() >= most_open_datasets) objects.clear();
      objects.emplace(path, access.own(H5Oopen(file, path.c_str(), H5P_DEFAULT)));
    }
    return objects.at(path);
  }
};

FileReader::FileReader(std::filesystem::path file)
    : name_(std::move(file)), open_(std::make_unique<Open>()) {
  require_signature(name_);
  const hdf5::Access access(name_, hdf5::Access::Mode::read);
  const hdf5::Handle properties = access.file_properties();
  open_->file = access.own(H5Fopen(name_.c_str(), H5F_ACC_RDONLY, properties));

  std::int64_t& version = header_.format;
  const bool ours = access.check(H5Lexists(open_->file, "parameters", H5P_DEFAULT)) > 0 &&
                    read_attribute(access, open_->object(access, "parameters"), "format_version",
                                   H5T_NATIVE_INT64, 1, &version);
  if (!ours || version < 1) {
    throw InputError(name_.string() + " is an HDF5 file, but not a rotorgas result");
  }
  const hid_t parameters = open_->object(access, "parameters");
  header_.program_version = text_attribute(access, parameters, "program_version");
  if (version > format_version) {
    throw InputError(fmt::format(
        "{} has format version {}, which is newer than the version {} that this rotorgas reads; "
        "upgrade rotorgas (the file was written by release {})",
        name_.string(), version, format_version, header_.program_version));
  }
  header_.content = text_attribute(access, parameters, "content");
  std::array<double, 3> size{};
  read_attribute(access, parameters, "box_size", H5T_NATIVE_DOUBLE, 3, size.data());
  header_.box_size = {size[0], size[1], size[2]};

  open_->links = hdf5::hard_links(access, open_->file);
  if (!contains(contents_path)) return;
  // Ours is a list of integers that names itself. Anything else of that name is a user's.
  if (const Layout list = layout(contents_path);
      list.element == Element::int64 && list.shape.size() == 1) {
    open_->contents = values<std::int64_t>(contents_path);
  }
  if (!lists(contents_path)) open_->contents.clear();
}

FileReader::~FileReader() = default;

bool FileReader::contains(const std::string& path) const {
  const hdf5::Access access(name_, hdf5::Access::Mode::read);
  if (!open_->links.contains(path)) return false;
  if (!open_->layouts.contains(path)) {
    open_->layouts.emplace(path, find_layout(access, open_->object(access, path)));
  }
  return open_->layouts.at(path).has_value();
}

bool FileReader::lists(const std::string& text) const {
  return std::ranges::binary_search(open_->contents, contents_entry(text));
}

bool FileReader::is_own(const std::string& path) const {
  return open_->contents.empty() ? contains(path) && looks_own(path)
                                 : lists(path) && contains(path);
}

bool FileReader::has_own_description(const std::string& path) const {
  return open_->contents.empty() || lists(description(path));
}

bool FileReader::looks_own(const std::string& path) const {
  const hdf5::Access access(name_, hdf5::Access::Mode::read);
  const std::string words = description(path);
  // The description of a result names its path, as that of a user's copy does not.
  constexpr std::string_view results = "results/";
  const std::size_t at = path.starts_with("points/") ? path.find('/', 7) + 1 : 0;
  if (path.compare(at, results.size(), results) == 0 &&
      !words.starts_with("The mean of " + path.substr(at + results.size()) + ", and its")) {
    return false;
  }
  if (words.empty()) return false;
  const Layout stored = layout(path);
  if (stored.shape.empty()) return has_checksum(path);
  if (stored.chunk.empty()) return stored.rows() * stored.row_bytes() == 0;
  // HDF5 makes a chunk only once it is written to, and we write them all.
  const hid_t dataset = open_->object(access, path);
  hsize_t chunks = 0;
  access.check(H5Dget_num_chunks(dataset, access.own(H5Dget_space(dataset)), &chunks));
  return chunks == stored.chunk_count();
}

Layout FileReader::layout(const std::string& path) const {
  const hdf5::Access access(name_, hdf5::Access::Mode::read);
  if (!contains(path)) damaged(name_, "it lacks /" + path);
  return *open_->layouts.at(path);
}

std::vector<std::string> FileReader::paths(const std::string& group) const {
  std::vector<std::string> found;
  for (auto link = open_->links.lower_bound(group);
       link != open_->links.end() && link->starts_with(group); ++link) {
    if (is_under(*link, group) && is_own(*link)) found.push_back(*link);
  }
  return found;
}

std::string FileReader::description(const std::string& path) const {
  const hdf5::Access access(name_, hdf5::Access::Mode::read);
  return text_attribute(access, open_->object(access, path), "description");
}

void FileReader::fetch(const std::string& path, std::size_t first,
                       std::span<unsigned char> values) const {
  const Layout stored = layout(path);
  if (stored.compressed && stored.chunks_across() == 1 && lists(path)) {
    return fetch_compressed(path, stored, first * stored.row_bytes(), values);
  }
  const hdf5::Access access(name_, hdf5::Access::Mode::read);
  access.read_rows(open_->object(access, path), stored, first, values);
}

void FileReader::fetch_compressed(const std::string& path, const Layout& stored, std::size_t start,
                                  std::span<unsigned char> values) const {
  const std::size_t size = stored.chunk_bytes();
  const std::scoped_lock lock(open_->inflating);
  auto& [index, chunk] = open_->inflated[path];
  while (!values.empty()) {
    if (chunk.empty() || index != start / size) {
      Bytes fresh(size);
      if (!decode_chunk(stored, stored_chunk(path, start / size), fresh)) {
        damaged(name_, "/" + path + " cannot be decompressed");
      }
      index = start / size;
      chunk = std::move(fresh);
    }
    const ByteSpan part = ByteSpan(chunk).subspan(start % size);
    const std::size_t count = std::min(part.size(), values.size());
    std::ranges::copy(part.first(count), values.begin());
    values = values.subspan(count);
    start += count;
  }
  if (open_->inflated.size() >= most_open_datasets) open_->inflated.clear();
}

Bytes FileReader::stored_chunk(const std::string& path, std::size_t index) const {
  Bytes chunk;
  {
    const hdf5::Access access(name_, hdf5::Access::Mode::read);
    const auto origin = hdf5::dimensions(layout(path).chunk_origin(index));
    const hid_t dataset = open_->object(access, path);
    hsize_t size = 0;
    access.check(H5Dget_chunk_storage_size(dataset, origin.data(), &size));
    chunk.resize(size);
    std::uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
    std::size_t room = chunk.size();
    access.check(
        H5Dread_chunk2(dataset, H5P_DEFAULT, origin.data(), &skipped_filters, chunk.data(), &room));
#else
    access.check(
        H5Dread_chunk(dataset, H5P_DEFAULT, origin.data(), &skipped_filters, chunk.data()));
#endif
  }
  if (!chunk_is_intact(chunk)) damaged(name_, "/" + path + " does not match its checksum");
  return chunk;
}

std::vector<Slot> FileReader::slots(const std::string& path) const {
  const hdf5::Access access(name_, hdf5::Access::Mode::read);
  const Layout stored = layout(path);
  const hid_t dataset = open_->object(access, path);
  if (stored.shape.empty()) return {{H5Dget_offset(dataset), stored.element_size}};
  std::vector<Slot> found;
  for (std::size_t index = 0; index < stored.chunk_count(); ++index) {
    unsigned skipped_filters = 0;
    haddr_t offset = 0;
    hsize_t size = 0;
    access.check(H5Dget_chunk_info_by_coord(dataset,
                                            hdf5::dimensions(stored.chunk_origin(index)).data(),
                                            &skipped_filters, &offset, &size));
    found.push_back({offset, size});
  }
  return found;
}

void FileReader::verify_if_small() const {
  hsize_t size = 0;
  {
    const hdf5::Access access(name_, hdf5::Access::Mode::read);
    access.check(H5Fget_filesize(open_->file, &size));
  }
  if (size > most_verified_bytes) return;
  for (const std::string& path : paths({})) {
    const std::size_t chunks = layout(path).chunk_count();
    for (std::size_t index = 0; index < chunks; ++index) stored_chunk(path, index);
  }
}

}  // namespace rotorgas::storage
