#pragma once

// Looking into the objects of any HDF5 file, whoever made them.

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "storage/hdf5/access.hpp"

namespace rotorgas::storage::hdf5 {

/// What tells the objects of one file apart, whatever their names. An object reference holds one.
using Address = hobj_ref_t;

Address address_of(const Access& access, hid_t place, const std::string& path = ".");
Handle object_at(const Access& access, hid_t file, Address address);

/// The path of every hard link, under each name that its groups have.
std::set<std::string> hard_links(const Access& access, hid_t file);

struct NamedLink {
  std::string name;
  H5L_info_t info;
};

/// These two keep the order of creation, where that is recorded.
std::vector<NamedLink> links_in(const Access& access, hid_t file, const std::string& group);
std::vector<std::string> attribute_names(const Access& access, hid_t object);

/// Reads an attribute of exactly `count` values, if the object has one.
bool read_attribute(const Access& access, hid_t object, const char* name, hid_t type,
                    hssize_t count, void* values);
/// Empty if the object has no such attribute, or that is not one text.
std::string text_attribute(const Access& access, hid_t object, const char* name);

/// Whether `test` holds for a type, or for any that it is made of.
bool any_part(const Access& access, hid_t type, const std::function<bool(hid_t)>& test);
/// Shows `visit` the type and the place of each reference among `count` values in memory.
void for_each_reference(const Access& access, hid_t type, unsigned char* values, std::size_t count,
                        const std::function<void(hid_t, unsigned char*)>& visit);

/// Whether the dataset `other` has the values that `dataset` has in its `region`, and in the same
/// places. Both have values of a fixed size.
bool agree_in(const Access& access, hid_t region, hid_t dataset, hid_t other);

}  // namespace rotorgas::storage::hdf5
