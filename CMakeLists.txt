cmake_minimum_required(VERSION 3.25)
project(rotorgas VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Exact, parallel simulation of a gas of rigid rotors and spheres")

option(ROTORGAS_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ROTORGAS_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(ROTORGAS_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(ROTORGAS_WERROR "Treat warnings as errors" OFF)
set(ROTORGAS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(CLI11 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

include(cmake/modules.cmake)
add_subdirectory(src)

if(ROTORGAS_INSTALL)
  include(cmake/install.cmake)
elseif(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(rotorgas PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(ROTORGAS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(ROTORGAS_BENCHMARKS)
  add_subdirectory(bench)
endif()
