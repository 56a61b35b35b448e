#include "storage/hdf5/write_driver.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <memory>
#include <new>
#include <utility>

#include "storage/descriptor.hpp"

namespace rotorgas::storage::hdf5 {
namespace {

thread_local int write_error = 0;

struct DriverFile : H5FD_t {
  DriverFile(const char* name, int flags) : H5FD_t{}, opened(name, flags) {}

  /// Keeps the first failure, and gives the library's answer of success.
  herr_t note(int code) {
    if (error == 0) error = code;
    if (error != 0) write_error = error;
    return 0;
  }

  Descriptor opened;
  haddr_t allocated = 0;
  haddr_t size = 0;
  int error = 0;
};

DriverFile& ours(H5FD_t* file) { return *static_cast<DriverFile*>(file); }
const DriverFile& ours(const H5FD_t* file) { return *static_cast<const DriverFile*>(file); }

H5FD_t* driver_open(const char* name, unsigned flags, hid_t /*properties*/, haddr_t /*most*/) {
  const auto where = [&](unsigned flag, int meaning) { return (flags & flag) != 0 ? meaning : 0; };
  std::unique_ptr<DriverFile> file(new (std::nothrow) DriverFile(
      name, where(H5F_ACC_RDWR, O_RDWR) | where(H5F_ACC_CREAT, O_CREAT) |
                where(H5F_ACC_TRUNC, O_TRUNC) | where(H5F_ACC_EXCL, O_EXCL)));
  struct stat status {};
  if (!file || file->opened.number < 0 || ::fstat(file->opened.number, &status) != 0) {
    const int code = errno;  // the library survives this one, so it is told as its own drivers tell
    H5Epush2(H5E_DEFAULT, __FILE__, __func__, __LINE__, H5E_ERR_CLS, H5E_VFL, H5E_CANTOPENFILE,
             "errno = %d", code);
    return nullptr;
  }
  file->size = static_cast<haddr_t>(status.st_size);
  return file.release();
}

/// A network file system may report a full disk only now.
herr_t driver_close(H5FD_t* closed) {
  const std::unique_ptr<DriverFile> file(&ours(closed));
  return file->note(::close(std::exchange(file->opened.number, -1)) == 0 ? 0 : errno);
}

herr_t driver_read(H5FD_t* from, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t place,
                   std::size_t size, void* buffer) {
  DriverFile& file = ours(from);
  auto* const bytes = static_cast<unsigned char*>(buffer);
  std::size_t done = 0;
  for (ssize_t count = 1; done < size && count != 0; done += std::max<ssize_t>(count, 0)) {
    count =
        ::pread(file.opened.number, bytes + done, size - done, static_cast<off_t>(place + done));
    if (count < 0 && errno != EINTR) {
      file.note(errno);
      return -1;
    }
  }
  std::fill(bytes + done, bytes + size, 0);  // allocated, and not yet written
  return 0;
}

herr_t driver_write(H5FD_t* to, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t place,
                    std::size_t size, const void* buffer) {
  DriverFile& file = ours(to);
  file.size = std::max<haddr_t>(file.size, place + size);
  for (std::size_t done = 0; done < size && file.error == 0;) {
    const ssize_t count = ::pwrite(file.opened.number, static_cast<const char*>(buffer) + done,
                                   size - done, static_cast<off_t>(place + done));
    if (count < 0 && errno != EINTR) file.note(errno);
    done += std::max<ssize_t>(count, 0);
  }
  return file.note(0);
}

herr_t driver_truncate(H5FD_t* cut, hid_t /*transfer*/, hbool_t /*closing*/) {
  DriverFile& file = ours(cut);
  if (std::exchange(file.size, file.allocated) == file.allocated) return 0;
  return file.note(::ftruncate(file.opened.number, static_cast<off_t>(file.size)) == 0 ? 0 : errno);
}

H5FD_class_t driver_class() {
  H5FD_class_t driver{};
#if H5_VERSION_GE(1, 13, 2)
  driver.version = H5FD_CLASS_VERSION;
  driver.value = H5_VFD_RESERVED + 114;  // those from there to 511 are for private use
#endif
  driver.name = "rotorgas";
  driver.maxaddr = std::numeric_limits<off_t>::max();
  driver.fc_degree = H5F_CLOSE_WEAK;
  driver.open = driver_open;
  driver.close = driver_close;
  driver.read = driver_read;
  driver.write = driver_write;
  driver.truncate = driver_truncate;
  driver.query = [](const H5FD_t* /*file*/, unsigned long* features) {
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA |
                H5FD_FEAT_DATA_SIEVE | H5FD_FEAT_AGGREGATE_SMALLDATA;
    return herr_t{0};
  };
  driver.get_eof = [](const H5FD_t* file, H5FD_mem_t /*kind*/) { return ours(file).size; };
  driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t /*kind*/) { return ours(file).allocated; };
  driver.set_eoa = [](H5FD_t* file, H5FD_mem_t /*kind*/, haddr_t end) {
    ours(file).allocated = end;
    return herr_t{0};
  };
  const H5FD_mem_t free_lists[] = H5FD_FLMAP_DICHOTOMY;
  std::ranges::copy(free_lists, driver.fl_map);
  return driver;
}

}  // namespace

hid_t write_driver() {
  static const H5FD_class_t driver = driver_class();
  static const hid_t id = H5FDregister(&driver);
  return id;
}

int take_write_error() { return std::exchange(write_error, 0); }

}  // namespace rotorgas::storage::hdf5
