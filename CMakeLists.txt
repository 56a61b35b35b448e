cmake_minimum_required(VERSION 3.25)
project(rotorgas VERSION 0.3.0 LANGUAGES C CXX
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
# Most of a file's time goes into library templates, so a target's files are compiled together.
# -DCMAKE_UNITY_BUILD=OFF suits editing better.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)

include(cmake/libraries.cmake)
include(cmake/python.cmake)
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
