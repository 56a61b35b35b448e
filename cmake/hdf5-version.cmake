# Sets `hdf5_need`, and unsets HDF5_FOUND if the HDF5 that was found lacks H5Pset_file_locking. A
# version in find_package would not do: HDF5's own package refuses a request for an earlier series.
set(hdf5_need "HDF5 1.10.7 or later, other than 1.12.0")
if(HDF5_FOUND AND (HDF5_VERSION VERSION_LESS 1.10.7 OR HDF5_VERSION MATCHES "^1\\.(11|12\\.0)"))
  string(APPEND hdf5_need " (found ${HDF5_VERSION})")
  set(HDF5_FOUND OFF)
endif()
