#include "storage/hdf5/access.hpp"

#include <cerrno>
#include <cstdlib>

#include "storage/disk.hpp"

namespace rotorgas::storage::hdf5 {
namespace {

std::recursive_mutex library_mutex;

/// The library's messages about the last failure, from its root cause up.
std::vector<std::string> failure_messages() {
  std::vector<std::string> messages;
  const auto collect = [](unsigned /*depth*/, const H5E_error2_t* error, void* list) -> herr_t {
    if (error->desc != nullptr) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(error->desc);
    }
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, collect, &messages);
  return messages;
}

/// The library leaks what it had read of a damaged file, and complains of that as it cleans up at
/// exit. This handler is registered after the library's own, and so runs just before it.
void hush_clean_up() {
  [[maybe_unused]] static const int registered =
      std::atexit([] { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); });
}

}  // namespace

Turn::Turn() : lock_(library_mutex) {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  if (printer_ != nullptr) H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Turn::~Turn() {
  if (printer_ != nullptr) H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
  take_write_error();  // of a file that was dropped; one that is kept will tell it again
}

Handle::~Handle() {
  if (id_ < 0) return;
  const Turn turn;
  H5Idec_ref(id_);
}

Access::Access(const std::filesystem::path& file, Mode mode) : file_(file), mode_(mode) {}

void Access::fail(int write_error) const {
  hush_clean_up();
  if (write_error != 0) cannot_write(file_, write_error);
  const std::vector<std::string> messages = failure_messages();
  for (const std::string& message : messages) {
    constexpr std::string_view mark = "errno = ";
    if (const auto place = message.rfind(mark); place != std::string::npos) {
      const int code = std::atoi(&message[place + mark.size()]);
      mode_ == Mode::write ? cannot_write(file_, code) : cannot_read(file_, code);
    }
    if (message.starts_with("file is already open for write")) {
      throw OutputBusy(file_.string() +
                       " is open in another program (if that one crashed, `h5clear -s` frees it)");
    }
    if (mode_ == Mode::read && message.starts_with("truncated file")) {
      throw DamagedFile(file_.string() + " is truncated: its end is missing");
    }
  }
  if (!is_present(file_))
    mode_ == Mode::write ? cannot_write(file_, ENOENT) : cannot_read(file_, ENOENT);
  const std::string cause = messages.empty() ? "no reason given" : messages.front();
  if (mode_ == Mode::read) damaged(file_, "HDF5 says: " + cause);
  throw WriteFailure("cannot write " + file_.string() + ": " + cause, 0);
}

Handle Access::file_properties() const {
  Handle properties = own(H5Pcreate(H5P_FILE_ACCESS));
  // The format of HDF5 1.10 is the oldest in which a file's own structure has checksums throughout.
  if (mode_ == Mode::write) {
    check(H5Pset_libver_bounds(properties, H5F_LIBVER_V110, H5F_LIBVER_V110));
    check(H5Pset_driver(properties, check(write_driver()), nullptr));
  }
  // HDF5 shares a file among all in the process who open it through one driver, and refuses those
  // who ask for other locks, as h5py does. This driver, with nothing to log, works as the default.
  if (mode_ == Mode::read) check(H5Pset_fapl_log(properties, nullptr, 0, 0));
  // No file is read while it is written, and many cluster file systems refuse HDF5's locks.
  check(H5Pset_file_locking(properties, false, true));
  return properties;
}

Handle Access::value_type(const Layout& layout) const {
  if (layout.element == Element::float64) return own(H5Tcopy(H5T_IEEE_F64LE));
  if (layout.element == Element::float32) return own(H5Tcopy(H5T_IEEE_F32LE));
  if (layout.element == Element::int64) return own(H5Tcopy(H5T_STD_I64LE));
  Handle type = own(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, layout.element_size));
  check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Handle Access::space(const Extents& shape, bool grow) const {
  if (shape.empty()) return own(H5Screate(H5S_SCALAR));
  const auto now = dimensions(shape);
  auto most = now;
  if (grow) most[0] = H5S_UNLIMITED;
  return own(H5Screate_simple(static_cast<int>(now.size()), now.data(), most.data()));
}

void Access::read_rows(hid_t dataset, const Layout& layout, std::size_t first,
                       std::span<unsigned char> values) const {
  if (values.empty()) return;
  Extents shape = layout.shape;
  const Handle stored = own(H5Dget_space(dataset));
  if (!shape.empty()) {
    shape[0] = values.size() / layout.row_bytes();
    std::vector<hsize_t> start(shape.size());
    start[0] = first;
    check(H5Sselect_hyperslab(stored, H5S_SELECT_SET, start.data(), nullptr,
                              dimensions(shape).data(), nullptr));
  }
  const Handle type =
      layout.element == Element::text ? own(H5Dget_type(dataset)) : value_type(layout);
  const Handle wanted = space(shape);
  check(H5Dread(dataset, type, wanted, stored, H5P_DEFAULT, values.data()));
}

}  // namespace rotorgas::storage::hdf5
