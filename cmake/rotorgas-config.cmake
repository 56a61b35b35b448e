# What find_package(rotorgas) reads. The library is static, so its users link what it links.
include(CMakeFindDependencyMacro)

if(NOT CMAKE_C_COMPILER_LOADED)
  enable_language(C)  # FindHDF5 needs it
endif()
find_dependency(Eigen3 NO_MODULE)
find_dependency(fmt)
find_dependency(HDF5 COMPONENTS C)
include(${CMAKE_CURRENT_LIST_DIR}/hdf5-version.cmake)
if(NOT HDF5_FOUND)
  set(rotorgas_FOUND OFF)
  set(rotorgas_NOT_FOUND_MESSAGE "rotorgas needs ${hdf5_need}")
  return()
endif()
find_dependency(hwy)
find_dependency(nlohmann_json)
find_dependency(TBB)
find_dependency(Threads)
find_dependency(tomlplusplus)

include(${CMAKE_CURRENT_LIST_DIR}/rotorgas-targets.cmake)
