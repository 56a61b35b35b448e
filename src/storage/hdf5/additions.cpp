// Each object of the earlier file gets a twin in the new one. Ours have theirs already, under the
// same path; a user's are copied bare. Attributes and references come last, when every twin is
// known. An object of ours that the new file lacks is copied only if something of the user's hangs
// on it or leads to it.

#include "storage/hdf5/additions.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <optional>
#include <set>

#include "storage/disk.hpp"
#include "storage/hdf5/file_reader.hpp"
#include "storage/hdf5/objects.hpp"

namespace rotorgas::storage {
namespace {

using hdf5::Address;
using hdf5::Handle;

/// Where an object is in the earlier file, and where it belongs in the new one. The root is "".
struct Route {
  std::string from;
  std::string to;
};

std::string top_group(const std::string& path) { return path.substr(0, path.find('/')); }

bool is_group(hid_t file, const std::string& path) {
  const Handle object(H5Oopen(file, ('/' + path).c_str(), H5P_DEFAULT));
  return object >= 0 && H5Iget_type(object) == H5I_GROUP;
}

bool is_object_reference(hid_t type) { return H5Tequal(type, H5T_STD_REF_OBJ) > 0; }

/// The references of HDF5 1.12 are of a third kind, which h5py does not write.
bool is_unknown_reference(hid_t type) {
  return H5Tget_class(type) == H5T_REFERENCE && !is_object_reference(type) &&
         H5Tequal(type, H5T_STD_REF_DSETREG) <= 0;
}

[[noreturn]] void cannot_keep(const std::filesystem::path& file, const std::string& path,
                              const std::string& reason) {
  throw InputError("/" + path + " of " + file.string() + " would be lost, since " + reason +
                   "; store it in another way, or in another file");
}

/// Values that lead to other places in the file are decoded to be copied, which takes their
/// filters.
void require_copyable(const hdf5::Access& access, const std::filesystem::path& file,
                      const std::string& path, hid_t dataset) {
  const Handle type = access.own(H5Dget_type(dataset));
  if (any_part(access, type, is_unknown_reference)) {
    cannot_keep(file, path, "it has references of an unknown kind");
  }
  const auto leads_elsewhere = [](hid_t part) {
    return H5Tget_class(part) == H5T_REFERENCE || H5Tget_class(part) == H5T_VLEN ||
           H5Tis_variable_str(part) > 0;
  };
  if (!any_part(access, type, leads_elsewhere)) return;
  const Handle properties = access.own(H5Dget_create_plist(dataset));
  // HDF5 would copy where that value was in the earlier file, and not the value.
  H5D_fill_value_t fill{};
  access.check(H5Pfill_value_defined(properties, &fill));
  if (fill == H5D_FILL_VALUE_USER_DEFINED)
    cannot_keep(file, path, "it has a fill value of variable length");
  for (int k = 0; k < H5Pget_nfilters(properties); ++k) {
    if (H5Zfilter_avail(
            H5Pget_filter2(properties, k, nullptr, nullptr, nullptr, 0, nullptr, nullptr)) <= 0) {
      cannot_keep(file, path, "its compression is one that this HDF5 library lacks");
    }
  }
}

class AdditionCopier {
 public:
  AdditionCopier(const EarlierFile& earlier, const std::filesystem::path& file)
      : earlier_(earlier),
        reader_(earlier.name),
        source_(earlier.name, hdf5::Access::Mode::read),
        access_(file, hdf5::Access::Mode::write),
        from_(
            source_.own(H5Fopen(earlier.name.c_str(), H5F_ACC_RDONLY, source_.file_properties()))),
        to_(access_.own(H5Fopen(file.c_str(), H5F_ACC_RDWR, access_.file_properties()))),
        linking_(access_.own(H5Pcreate(H5P_LINK_CREATE))),
        taken_(hard_links(access_, to_)) {
    access_.check(H5Pset_create_intermediate_group(linking_, 1));
    access_.check(H5Pset_char_encoding(linking_, H5T_CSET_UTF8));
  }

  void copy_all() {
    pair_own({});
    copy_members({});
    for (; !bare_.empty(); bare_.pop_front()) fill(bare_.front());
    access_.check(H5Fclose(to_.release()));
  }

 private:
  struct Twin {
    Address address;
    Route route;
  };

  Route member_of(const Route& group, const std::string& name) const {
    const std::string path = group.from.empty() ? name : group.from + '/' + name;
    if (earlier_.moves.contains(path)) return {path, earlier_.moves.at(path)};
    return {path, group.to.empty() ? name : group.to + '/' + name};
  }

  Address earlier_address(const Route& route) const {
    return address_of(source_, from_, '/' + route.from);
  }

  Twin twin_on(const Route& route) const {
    return {address_of(access_, to_, '/' + route.to), route};
  }

  void add_twin(Address address, const Twin& twin) {
    if (twins_.try_emplace(address, twin).second) bare_.push_back(address);
  }

  /// Whether a dataset or group of ours has any attribute but a description as we wrote it.
  bool has_more_attributes(const std::string& path, Address address) const {
    const bool described = reader_.contains(path) && reader_.has_own_description(path);
    return attribute_names(source_, object_at(source_, from_, address)).size() >
           (described ? 1 : 0);
  }

  /// A dataset that a user has put in the place of one of ours lacks our chunks.
  bool is_own_array(const std::string& path) const {
    if (!reader_.is_own(path)) return false;
    const Layout layout = reader_.layout(path);
    return layout.shape.empty() || !layout.chunk.empty() || layout.rows() * layout.row_bytes() == 0;
  }

  void pair_own(const Route& route) {
    paired_.insert(route.from);
    const Address address = earlier_address(route);
    if (has_more_attributes(route.from, address)) add_twin(address, twin_on(route));
    twins_.try_emplace(address, twin_on(route));
    if (reader_.contains(route.from)) return;
    for (const auto& [name, link] : links_in(source_, from_, route.from)) {
      const Route member = member_of(route, name);
      if (link.type != H5L_TYPE_HARD || !taken_.contains(member.to)) continue;
      if (is_own_array(member.from) || (is_group(from_, member.from) && is_group(to_, member.to))) {
        pair_own(member);
      }
    }
  }

  /// Whether this is a dataset or group of ours that the new file is right to lack.
  bool is_passing(const std::string& path) const {
    if (path == kept_group) return is_group(from_, path);
    return (earlier_.all_groups_change ||
            std::ranges::count(earlier_.changing_groups, top_group(path)) > 0) &&
           (is_own_array(path) || !reader_.paths(path + '/').empty());
  }

  void copy_members(const Route& group) {
    for (const auto& [name, link] : links_in(source_, from_, group.from)) {
      Route member = member_of(group, name);
      if (link.type != H5L_TYPE_HARD) {
        copy_link(member, link);
        continue;
      }
      if (paired_.contains(member.from)) {
        if (!reader_.contains(member.from)) copy_members(member);
        continue;
      }
      const Address address = earlier_address(member);
      if (is_passing(member.from)) {
        pass_over(member, address);
      } else if (twins_.contains(address)) {
        access_.check(H5Olink(object_at(access_, to_, twins_.at(address).address), to_,
                              claim(member.to).c_str(), linking_, H5P_DEFAULT));
        continue;
      } else {
        member.to = copy_bare(member);
        add_twin(address, twin_on(member));
      }
      if (is_group(from_, member.from)) copy_members(member);
    }
  }

  void pass_over(Route route, Address address) {
    // Under its old name, a dataset would be read as one of the new file's.
    if (reader_.contains(route.from)) route.to = among_kept(route.to);
    passed_.emplace(address, route);
    if (has_more_attributes(route.from, address)) twin_of(address);
  }

  /// Null for what was deleted from the earlier file.
  const Twin* twin_of(Address address) {
    if (!twins_.contains(address) && passed_.contains(address)) {
      add_twin(address, twin_on({passed_.at(address).from, copy_bare(passed_.at(address))}));
    }
    return twins_.contains(address) ? &twins_.at(address) : nullptr;
  }

  /// A group that can move has a kept group of its own, which then moves with it.
  std::string among_kept(std::string path) const {
    std::size_t start = 0;
    for (const auto& move : earlier_.moves) {
      if (is_under(path, move.second)) start = move.second.size() + 1;
    }
    if (top_group(path.substr(start)) != kept_group) path.insert(start, kept_group + '/');
    return path;
  }

  /// Takes `wanted` if that is free, and else a path among the kept.
  std::string claim(const std::string& wanted) {
    std::string path = taken_.contains(wanted) ? among_kept(wanted) : wanted;
    for (std::size_t end = 0; end < path.size();) {
      end = std::min(path.find('/', end + 1), path.size());
      while (!taken_.insert(path.substr(0, end)).second &&
             (end == path.size() || !is_group(to_, path.substr(0, end)))) {
        path.insert(end++, 1, '_');
      }
    }
    return path;
  }

  void copy_link(const Route& route, const H5L_info_t& link) {
    std::vector<char> value(link.u.val_size);
    source_.check(H5Lget_val(from_, route.from.c_str(), value.data(), value.size(), H5P_DEFAULT));
    const std::string path = claim(route.to);
    if (link.type != H5L_TYPE_SOFT) {
      access_.check(H5Lcreate_ud(to_, path.c_str(), link.type, value.data(), value.size(), linking_,
                                 H5P_DEFAULT));
      return;
    }
    std::string target = value.data();
    const auto move = std::ranges::find_if(earlier_.moves, [&](const auto& entry) {
      return (target + '/').starts_with('/' + entry.first + '/');
    });
    if (move != earlier_.moves.end()) target.replace(1, move->first.size(), move->second);
    access_.check(H5Lcreate_soft(target.c_str(), to_, path.c_str(), linking_, H5P_DEFAULT));
  }

  /// Copies an object without its attributes and members, and returns where it went.
  std::string copy_bare(const Route& route) {
    const Handle object = source_.own(H5Oopen(from_, route.from.c_str(), H5P_DEFAULT));
    const H5I_type_t kind = H5Iget_type(object);
    if (kind == H5I_GROUP && taken_.contains(route.to) && is_group(to_, route.to)) return route.to;
    std::string path = claim(route.to);
    if (kind == H5I_GROUP) {
      make_group_like(object, path);
      return path;
    }
    // A dataset brings its named type along, unless that is there already.
    const Handle type = kind == H5I_DATASET ? source_.own(H5Dget_type(object)) : Handle();
    std::optional<Address> named;
    if (type >= 0 && H5Tcommitted(type) > 0) named = address_of(source_, type);
    const Handle copying = access_.own(H5Pcreate(H5P_OBJECT_COPY));
    const bool shares = named && twins_.contains(*named);
    access_.check(H5Pset_copy_object(
        copying, H5O_COPY_WITHOUT_ATTR_FLAG | (shares ? H5O_COPY_MERGE_COMMITTED_DTYPE_FLAG : 0)));
    access_.check(H5Ocopy(from_, route.from.c_str(), to_, path.c_str(), copying, linking_));
    if (named && !shares) {
      const Handle copy = access_.own(H5Dopen2(to_, path.c_str(), H5P_DEFAULT));
      add_twin(*named, {address_of(access_, access_.own(H5Dget_type(copy))), {route.from, path}});
    }
    return path;
  }

  /// A group's own properties hold addresses in its file, so only its orders are taken from them.
  void make_group_like(hid_t group, const std::string& path) const {
    const Handle earlier = source_.own(H5Gget_create_plist(group));
    const Handle properties = access_.own(H5Pcreate(H5P_GROUP_CREATE));
    unsigned order = 0;
    source_.check(H5Pget_link_creation_order(earlier, &order));
    access_.check(H5Pset_link_creation_order(properties, order));
    source_.check(H5Pget_attr_creation_order(earlier, &order));
    access_.check(H5Pset_attr_creation_order(properties, order));
    access_.own(H5Gcreate2(to_, path.c_str(), linking_, properties, H5P_DEFAULT));
  }

  /// Gives a twin the attributes and the references of its original.
  void fill(Address address) {
    const Twin& twin = twins_.at(address);
    const std::string& path = twin.route.from;
    const Handle object = object_at(source_, from_, address);
    std::vector<std::string> names = attribute_names(source_, object);
    if (paired_.contains(path) && reader_.contains(path) && reader_.has_own_description(path)) {
      std::erase(names, "description");
    }
    const Handle copy = object_at(access_, to_, twin.address);
    for (const std::string& name : names) copy_attribute(path, object, copy, name);
    if (H5Iget_type(object) != H5I_DATASET) return;
    const Handle type = source_.own(H5Dget_type(object));
    if (H5Tdetect_class(type, H5T_REFERENCE) <= 0) return;
    copy_values(
        type, source_.own(H5Dget_space(object)),
        [&](void* values) { return H5Dread(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values); },
        [&](void* values) { return H5Dwrite(copy, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values); });
  }

  void copy_attribute(const std::string& path, hid_t object, hid_t copy, const std::string& name) {
    if (access_.check(H5Aexists(copy, name.c_str())) > 0) {
      // Of our own attributes, these are labels that a user may put right. The rest are facts.
      if ((name != "description" && name != "unit" && name != "name") ||
          text_attribute(source_, object, name.c_str()) ==
              text_attribute(access_, copy, name.c_str())) {
        return;
      }
      access_.check(H5Adelete(copy, name.c_str()));
    }
    const Handle attribute = source_.own(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    const Handle type = source_.own(H5Aget_type(attribute));
    if (any_part(source_, type, is_unknown_reference)) {
      cannot_keep(earlier_.name, path, "its attribute has references of an unknown kind");
    }
    const Twin* const named = H5Tcommitted(type) > 0 ? twin_of(address_of(source_, type)) : nullptr;
    const Handle stored_type =
        named != nullptr ? object_at(access_, to_, named->address) : access_.own(H5Tcopy(type));
    const Handle space = source_.own(H5Aget_space(attribute));
    const Handle made =
        access_.own(H5Acreate2(copy, name.c_str(), stored_type, space,
                               source_.own(H5Aget_create_plist(attribute)), H5P_DEFAULT));
    copy_values(
        type, space, [&](void* values) { return H5Aread(attribute, type, values); },
        [&](void* values) { return H5Awrite(made, type, values); });
  }

  template <class Read, class Write>
  void copy_values(hid_t type, hid_t space, Read read, Write write) {
    const auto count = static_cast<std::size_t>(source_.check(H5Sget_simple_extent_npoints(space)));
    if (count == 0) return;
    Bytes values(count * H5Tget_size(type));
    source_.check(read(values.data()));
    for_each_reference(source_, type, values.data(), count, [&](hid_t kind, unsigned char* value) {
      is_object_reference(kind) ? redirect_object(value) : redirect_region(value);
    });
    access_.check(write(values.data()));
    H5Dvlen_reclaim(type, space, H5P_DEFAULT, values.data());
  }

  void redirect_object(unsigned char* reference) {
    Address address{};
    std::memcpy(&address, reference, sizeof address);
    const Twin* const twin = twin_of(address);
    address = twin != nullptr ? twin->address : Address{};
    std::memcpy(reference, &address, sizeof address);
  }

  void redirect_region(unsigned char* reference) {
    const std::span bytes(reference, sizeof(hdset_reg_ref_t));
    if (std::ranges::count(bytes, 0) == std::ssize(bytes)) return;
    const Handle dataset(H5Rdereference2(from_, H5P_DEFAULT, H5R_DATASET_REGION, reference));
    const Handle region(H5Rget_region(from_, H5R_DATASET_REGION, reference));
    std::ranges::fill(bytes, 0);
    const Twin* const twin =
        dataset >= 0 && region >= 0 ? twin_of(address_of(source_, dataset)) : nullptr;
    if (twin == nullptr) return;
    Address target = twin->address;
    if (const Route& route = twin->route; paired_.contains(route.from)) {
      // A region stands for values, so it follows a dataset of ours only where those are the same.
      const Extents shape = reader_.shape(route.from);
      if (H5Sget_select_type(region) == H5S_SEL_ALL && !shape.empty()) {
        source_.check(H5Sselect_hyperslab(region, H5S_SELECT_SET,
                                          std::vector<hsize_t>(shape.size()).data(), nullptr,
                                          hdf5::dimensions(shape).data(), nullptr));
      }
      if (!agree_in(source_, region, dataset, object_at(access_, to_, target))) {
        const auto [values, is_new] = earlier_values_.try_emplace(route.from);
        if (is_new) values->second = address_of(access_, to_, copy_bare(route));
        target = values->second;
      }
    }
    access_.check(
        H5Rcreate(reference, object_at(access_, to_, target), ".", H5R_DATASET_REGION, region));
  }

  const EarlierFile& earlier_;
  const FileReader reader_;
  const hdf5::Access source_;
  const hdf5::Access access_;
  const Handle from_;
  Handle to_;
  const Handle linking_;
  std::set<std::string> taken_;   ///< the paths in the new file
  std::set<std::string> paired_;  ///< the earlier paths of the twins that we wrote ourselves
  std::map<Address, Twin> twins_;
  std::map<Address, Route> passed_;
  std::map<std::string, Address> earlier_values_;  ///< the copies that regions lead to
  std::deque<Address> bare_;                       ///< whose twins are still to be filled
};

}  // namespace

void require_copyable_additions(const std::filesystem::path& earlier) {
  const FileReader reader(earlier);
  const hdf5::Access access(earlier, hdf5::Access::Mode::read);
  const Handle file =
      access.own(H5Fopen(earlier.c_str(), H5F_ACC_RDONLY, access.file_properties()));
  for (const std::string& path : hard_links(access, file)) {
    if (reader.lists(path)) continue;
    const Handle object(H5Oopen(file, path.c_str(), H5P_DEFAULT));
    if (object < 0) {
      cannot_keep(earlier, path, "this HDF5 library cannot open it, as when a newer one wrote it");
    }
    if (H5Iget_type(object) == H5I_DATASET) require_copyable(access, earlier, path, object);
  }
}

void copy_additions(const EarlierFile& earlier, const std::filesystem::path& file) {
  AdditionCopier(earlier, file).copy_all();
}

}  // namespace rotorgas::storage
