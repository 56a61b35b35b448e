#include "storage/hdf5/additions.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "storage/hdf5/access.hpp"

namespace rotorgas::storage {
namespace {

/// Every link of a file, each group before what it holds.
std::map<std::string, H5L_info_t> links_of(const hdf5::Access& access, hid_t file) {
  using Links = std::map<std::string, H5L_info_t>;
  const H5L_iterate_t collect = [](hid_t, const char* path, const H5L_info_t* link, void* links) {
    static_cast<Links*>(links)->emplace(path, *link);
    return herr_t{0};
  };
  Links links;
  access.check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, collect, &links));
  return links;
}

void copy_attributes(const hdf5::Access& access, hid_t from, hid_t to) {
  const H5A_operator2_t collect = [](hid_t, const char* name, const H5A_info_t*, void* names) {
    static_cast<std::vector<std::string>*>(names)->emplace_back(name);
    return herr_t{0};
  };
  std::vector<std::string> names;
  access.check(H5Aiterate2(from, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &names));
  for (const std::string& name : names) {
    if (access.check(H5Aexists(to, name.c_str())) > 0) continue;
    const hdf5::Handle attribute = access.own(H5Aopen(from, name.c_str(), H5P_DEFAULT));
    const hdf5::Handle stored_type = access.own(H5Aget_type(attribute));
    const hdf5::Handle type = access.own(H5Tcopy(stored_type));
    // A reference is a place in the earlier file.
    if (H5Tdetect_class(type, H5T_REFERENCE) > 0) continue;
    const hdf5::Handle space = access.own(H5Aget_space(attribute));
    const auto count = static_cast<std::size_t>(access.check(H5Sget_simple_extent_npoints(space)));
    Bytes values(count * H5Tget_size(type));
    const hdf5::Handle copy =
        access.own(H5Acreate2(to, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
    if (values.empty()) continue;
    access.check(H5Aread(attribute, type, values.data()));
    access.check(H5Awrite(copy, type, values.data()));
    H5Dvlen_reclaim(type, space, H5P_DEFAULT, values.data());
  }
}

}  // namespace

void copy_additions(const std::filesystem::path& earlier, const std::filesystem::path& file,
                    const std::vector<std::string>& changing_groups) {
  const hdf5::Access source(earlier, hdf5::Access::Mode::read);
  const hdf5::Access access(file, hdf5::Access::Mode::write);
  const hdf5::Handle from =
      source.own(H5Fopen(earlier.c_str(), H5F_ACC_RDONLY, source.file_properties()));
  hdf5::Handle to = access.own(H5Fopen(file.c_str(), H5F_ACC_RDWR, access.file_properties()));
  {
    const hdf5::Handle creation = access.own(H5Pcreate(H5P_LINK_CREATE));
    access.check(H5Pset_create_intermediate_group(creation, 1));
    access.check(H5Pset_char_encoding(creation, H5T_CSET_UTF8));
    const auto present = links_of(access, to);
    std::set<std::string> copied;
    copy_attributes(access, from, to);
    for (const auto& [path, link] : links_of(source, from)) {
      const char* const name = path.c_str();
      if (path.find('/') != std::string::npos && copied.contains(path.substr(0, path.rfind('/')))) {
        copied.insert(path);
      } else if (link.type == H5L_TYPE_HARD) {
        const hdf5::Handle object = source.own(H5Oopen(from, name, H5P_DEFAULT));
        if (present.contains(path)) {
          copy_attributes(access, object, access.own(H5Oopen(to, name, H5P_DEFAULT)));
        } else if (std::ranges::count(changing_groups, path.substr(0, path.find('/'))) == 0 ||
                   (H5Iget_type(object) == H5I_DATASET && H5Aexists(object, "description") == 0)) {
          access.check(H5Ocopy(from, name, to, name, H5P_DEFAULT, creation));
          copied.insert(path);
        }
      } else if (!present.contains(path)) {
        std::vector<char> value(link.u.val_size);
        source.check(H5Lget_val(from, name, value.data(), value.size(), H5P_DEFAULT));
        access.check(link.type == H5L_TYPE_SOFT
                         ? H5Lcreate_soft(value.data(), to, name, creation, H5P_DEFAULT)
                         : H5Lcreate_ud(to, name, link.type, value.data(), value.size(), creation,
                                        H5P_DEFAULT));
      }
    }
  }
  access.check(H5Fclose(to.release()));
}

}  // namespace rotorgas::storage
