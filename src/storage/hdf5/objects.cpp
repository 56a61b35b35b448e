#include "storage/hdf5/objects.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>

namespace rotorgas::storage::hdf5 {

Address address_of(const Access& access, hid_t place, const std::string& path) {
  Address address{};
  access.check(H5Rcreate(&address, place, path.c_str(), H5R_OBJECT, -1));
  return address;
}

Handle object_at(const Access& access, hid_t file, Address address) {
  return access.own(H5Rdereference2(file, H5P_DEFAULT, H5R_OBJECT, &address));
}

std::set<std::string> hard_links(const Access& access, hid_t file) {
  struct Found {
    std::set<std::string> paths;
    std::map<std::string, std::string> first_paths;  ///< by the object's place in the file
  };
  // HDF5 enters a group under only the first of its names, which may be a user's.
  const H5L_iterate_t collect = [](hid_t, const char* path, const H5L_info_t* link, void* data) {
    if (link->type != H5L_TYPE_HARD) return herr_t{0};
    auto& [paths, first_paths] = *static_cast<Found*>(data);
    const std::string place(reinterpret_cast<const char*>(&link->u), sizeof link->u);
    if (const auto [first, is_new] = first_paths.try_emplace(place, path); !is_new) {
      const std::string& group = first->second;
      const std::vector inside(paths.lower_bound(group + '/'),
                               paths.lower_bound(group + static_cast<char>('/' + 1)));
      for (const std::string& member : inside) paths.insert(path + member.substr(group.size()));
    }
    paths.insert(path);
    return herr_t{0};
  };
  Found found;
  access.check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, collect, &found));
  return std::move(found.paths);
}

std::vector<NamedLink> links_in(const Access& access, hid_t file, const std::string& group) {
  const H5L_iterate_t collect = [](hid_t, const char* name, const H5L_info_t* info, void* links) {
    static_cast<std::vector<NamedLink>*>(links)->push_back({name, *info});
    return herr_t{0};
  };
  std::vector<NamedLink> links;
  access.check(H5Literate_by_name(file, ('/' + group).c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr,
                                  collect, &links, H5P_DEFAULT));
  std::ranges::stable_sort(links, {}, [](const NamedLink& link) {
    return link.info.corder_valid ? link.info.corder : 0;
  });
  return links;
}

std::vector<std::string> attribute_names(const Access& access, hid_t object) {
  using Names = std::multimap<H5O_msg_crt_idx_t, std::string>;
  const H5A_operator2_t collect = [](hid_t, const char* name, const H5A_info_t* info, void* names) {
    static_cast<Names*>(names)->emplace(info->corder_valid ? info->corder : 0, name);
    return herr_t{0};
  };
  Names ordered;
  access.check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &ordered));
  std::vector<std::string> names;
  for (auto& entry : ordered) names.push_back(std::move(entry.second));
  return names;
}

bool read_attribute(const Access& access, hid_t object, const char* name, hid_t type,
                    hssize_t count, void* values) {
  if (access.check(H5Aexists(object, name)) == 0) return false;
  const Handle attribute = access.own(H5Aopen(object, name, H5P_DEFAULT));
  const Handle space = access.own(H5Aget_space(attribute));
  if (H5Sget_simple_extent_npoints(space) != count) return false;
  access.check(H5Aread(attribute, type, values));
  return true;
}

std::string text_attribute(const Access& access, hid_t object, const char* name) {
  if (access.check(H5Aexists(object, name)) == 0) return {};
  const Handle attribute = access.own(H5Aopen(object, name, H5P_DEFAULT));
  const Handle type = access.own(H5Aget_type(attribute));
  if (H5Tget_class(type) != H5T_STRING) return {};
  if (H5Tis_variable_str(type) <= 0) {
    std::vector<char> letters(H5Tget_size(type) + 1);
    read_attribute(access, object, name, type, 1, letters.data());
    return letters.data();
  }
  char* letters = nullptr;
  read_attribute(access, object, name, type, 1, &letters);
  const std::unique_ptr<void, herr_t (*)(void*)> owner(letters, H5free_memory);
  return letters == nullptr ? "" : letters;
}

bool any_part(const Access& access, hid_t type, const std::function<bool(hid_t)>& test) {
  if (test(type)) return true;
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_ARRAY || kind == H5T_VLEN) {
    return any_part(access, access.own(H5Tget_super(type)), test);
  }
  for (int k = 0; kind == H5T_COMPOUND && k < H5Tget_nmembers(type); ++k) {
    if (any_part(access, access.own(H5Tget_member_type(type, k)), test)) return true;
  }
  return false;
}

void for_each_reference(const Access& access, hid_t type, unsigned char* values, std::size_t count,
                        const std::function<void(hid_t, unsigned char*)>& visit) {
  if (access.check(H5Tdetect_class(type, H5T_REFERENCE)) == 0) return;
  const H5T_class_t kind = H5Tget_class(type);
  const std::size_t size = H5Tget_size(type);
  for (unsigned char* value = values; value != values + count * size; value += size) {
    if (kind == H5T_REFERENCE) {
      visit(type, value);
    } else if (kind == H5T_COMPOUND) {
      for (int k = 0; k < H5Tget_nmembers(type); ++k) {
        for_each_reference(access, access.own(H5Tget_member_type(type, k)),
                           value + H5Tget_member_offset(type, k), 1, visit);
      }
    } else {
      const Handle element = access.own(H5Tget_super(type));
      hvl_t list{size / H5Tget_size(element), value};
      if (kind == H5T_VLEN) std::memcpy(&list, value, sizeof list);
      for_each_reference(access, element, static_cast<unsigned char*>(list.p), list.len, visit);
    }
  }
}

bool agree_in(const Access& access, hid_t region, hid_t dataset, hid_t other) {
  const Handle there = access.own(H5Dget_space(other));
  if (H5Sget_simple_extent_ndims(there) != H5Sget_simple_extent_ndims(region)) return false;
  access.check(H5Sselect_copy(there, region));
  const hssize_t count = access.check(H5Sget_select_npoints(region));
  if (H5Sselect_valid(there) <= 0 || H5Sget_select_npoints(there) != count) return false;
  const Handle type = access.own(H5Dget_type(dataset));
  const Handle list = access.space({static_cast<std::size_t>(count)});
  const auto values_of = [&](hid_t source, hid_t selection) {
    Bytes values(count * H5Tget_size(type));
    if (count > 0) access.check(H5Dread(source, type, list, selection, H5P_DEFAULT, values.data()));
    return values;
  };
  return values_of(dataset, region) == values_of(other, there);
}

}  // namespace rotorgas::storage::hdf5
