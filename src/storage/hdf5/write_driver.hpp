#pragma once

// HDF5 does not survive a write that fails while it closes a file: it frees the file but keeps its
// identifier, and crashes on that at exit, or when h5py lists the open files. So we write through a
// driver that never tells the library of such a failure, and tells us instead.

#include <hdf5.h>

namespace rotorgas::storage::hdf5 {

/// Lays a file out as the default driver does, and takes no locks.
hid_t write_driver();

/// The system's error that the driver last met on this thread, or 0; asking forgets it. A file that
/// has met one meets it again at each write, and as it is closed.
int take_write_error();

}  // namespace rotorgas::storage::hdf5
