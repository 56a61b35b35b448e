rotorgas_module(storage USES arrays model LINKS HDF5::HDF5 ${LIBDEFLATE_LIBRARY})
target_include_directories(rotorgas_storage SYSTEM PRIVATE ${LIBDEFLATE_INCLUDE_DIR})
