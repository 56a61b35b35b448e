#include "storage/hdf5/new_file.hpp"

#include <algorithm>

namespace rotorgas::storage {
namespace {

constexpr auto writing = hdf5::Access::Mode::write;

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// Makes the group at `path` and those above it, unless something is there.
void require_object(const hdf5::Access& access, hid_t file, const std::string& path, hid_t links,
                    hid_t groups) {
  for (std::size_t end = 0; end < path.size();) {
    end = std::min(path.find('/', end + 1), path.size());
    const std::string part = path.substr(0, end);
    if (access.check(H5Lexists(file, part.c_str(), H5P_DEFAULT)) == 0) {
      access.own(H5Gcreate2(file, part.c_str(), links, groups, H5P_DEFAULT));
    }
  }
}

std::string group_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string::npos ? 0 : slash);
}

}  // namespace

// No object records when it was made, so equal runs give equal bytes.
NewFile::NewFile(std::filesystem::path file, bool goes_on) : name_(std::move(file)) {
  const hdf5::Access access(name_, writing);
  link_properties_ = access.own(H5Pcreate(H5P_LINK_CREATE));
  access.check(H5Pset_char_encoding(link_properties_, H5T_CSET_UTF8));
  group_properties_ = access.own(H5Pcreate(H5P_GROUP_CREATE));
  access.check(H5Pset_obj_track_times(group_properties_, false));
  const hdf5::Handle creation = access.own(H5Pcreate(H5P_FILE_CREATE));
  access.check(H5Pset_obj_track_times(creation, false));
  const hdf5::Handle properties = access.file_properties();
  file_ = access.own(goes_on ? H5Fopen(name_.c_str(), H5F_ACC_RDWR, properties)
                             : H5Fcreate(name_.c_str(), H5F_ACC_TRUNC, creation, properties));
}

void NewFile::create(const std::string& path, Layout layout, const std::string& description,
                     bool grow) {
  const hdf5::Access access(name_, writing);
  const hdf5::Handle properties = access.own(H5Pcreate(H5P_DATASET_CREATE));
  access.check(H5Pset_obj_track_times(properties, false));
  if (!layout.chunk.empty()) {
    access.check(H5Pset_chunk(properties, static_cast<int>(layout.chunk.size()),
                              hdf5::dimensions(layout.chunk).data()));
    if (layout.compressed) {
      access.check(H5Pset_shuffle(properties));
      access.check(H5Pset_deflate(properties, 1));
    }
    access.check(H5Pset_fletcher32(properties));
  }
  if (grow) layout.shape[0] = 0;
  require_object(access, file_, group_of(path), link_properties_, group_properties_);
  const hdf5::Handle type = access.value_type(layout);
  const hdf5::Handle space = access.space(layout.shape, grow);
  hdf5::Handle& dataset = datasets_[path] = access.own(
      H5Dcreate2(file_, path.c_str(), type, space, link_properties_, properties, H5P_DEFAULT));
  attach(access, dataset, {path, "description", description});
}

void NewFile::resize(const std::string& path, const Extents& shape) {
  const hdf5::Access access(name_, writing);
  access.check(H5Dset_extent(datasets_.at(path), hdf5::dimensions(shape).data()));
}

void NewFile::write_chunk(const std::string& path, const Extents& origin, ByteSpan stored) {
  const hdf5::Access access(name_, writing);
  access.check(H5Dwrite_chunk(datasets_.at(path), H5P_DEFAULT, 0, hdf5::dimensions(origin).data(),
                              stored.size(), stored.data()));
}

void NewFile::write_value(const std::string& path, const Layout& layout, ByteSpan value) {
  const hdf5::Access access(name_, writing);
  const hdf5::Handle type = access.value_type(layout);
  access.check(H5Dwrite(datasets_.at(path), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, value.data()));
}

void NewFile::read_rows(const std::string& path, const Layout& layout, std::size_t first,
                        std::span<unsigned char> values) const {
  const hdf5::Access access(name_, writing);
  access.read_rows(datasets_.at(path), layout, first, values);
}

void NewFile::close(const std::string& path) {
  const hdf5::Access access(name_, writing);
  access.check(H5Dclose(datasets_.extract(path).mapped().release()));
}

void NewFile::close(const Annotations& annotations) {
  const hdf5::Access access(name_, writing);
  for (const Link& link : annotations.links) {
    require_object(access, file_, group_of(link.path), link_properties_, group_properties_);
    access.check(H5Lcreate_hard(file_, link.target.c_str(), file_, link.path.c_str(),
                                link_properties_, H5P_DEFAULT));
  }
  for (const Attribute& attribute : annotations.attributes) {
    require_object(access, file_, attribute.path, link_properties_, group_properties_);
    attach(access, access.own(H5Oopen(file_, attribute.path.c_str(), H5P_DEFAULT)), attribute);
  }
  while (!datasets_.empty()) close(std::string(datasets_.begin()->first));
  access.check(H5Fclose(file_.release()));
}

void NewFile::attach(const hdf5::Access& access, hid_t object, const Attribute& attribute) const {
  const auto write = [&](hid_t type, const Extents& shape, const void* values) {
    const hdf5::Handle space = access.space(shape);
    const hdf5::Handle made = access.own(
        H5Acreate2(object, attribute.name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
    access.check(H5Awrite(made, type, values));
  };
  const auto text_type = [&](std::size_t size) {
    return access.value_type({.element = Element::text, .element_size = size});
  };
  const Overloaded cases{
      [&](std::int64_t number) { write(H5T_STD_I64LE, {}, &number); },
      [&](const std::vector<std::int64_t>& list) {
        write(H5T_STD_I64LE, {list.size()}, list.data());
      },
      [&](const std::vector<double>& list) { write(H5T_IEEE_F64LE, {list.size()}, list.data()); },
      [&](const std::string& text) {
        const char* const letters = text.c_str();
        write(text_type(H5T_VARIABLE), {}, &letters);
      },
      [&](const FixedText& text) {
        const std::size_t count = text.strings.size();
        std::size_t width = 1;
        for (const std::string& one : text.strings) width = std::max(width, one.size());
        std::string letters(width * count, '\0');
        for (std::size_t k = 0; k < count; ++k) text.strings[k].copy(&letters[k * width], width);
        write(text_type(width), count == 1 ? Extents{} : Extents{count}, letters.data());
      },
      [&](const Reference& reference) {
        hobj_ref_t address{};
        access.check(H5Rcreate(&address, file_, reference.path.c_str(), H5R_OBJECT, -1));
        write(H5T_STD_REF_OBJ, {}, &address);
      }};
  std::visit(cases, attribute.value);
}

}  // namespace rotorgas::storage
