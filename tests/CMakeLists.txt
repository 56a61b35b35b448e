find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)
set(ROTORGAS_PROPERTY_TESTS seed=1 CACHE STRING "The RC_PARAMS of the property tests")

# Makes test_<name> of every source in the current folder, linked to the targets that follow.
function(rotorgas_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  rotorgas_options(test_${name})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(test_${name} PRIVATE ROTORGAS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(test_${name} PRIVATE ${ARGN} fmt::fmt TBB::tbb GTest::gmock
                                             GTest::gtest_main rapidcheck)
  if(name STREQUAL engine)
    set(label engine)
    target_compile_options(test_${name} PRIVATE -O1)  # the reference engine has much to do
  else()
    set(label quick)
    target_compile_options(test_${name} PRIVATE ${light_optimisation})
  endif()
  gtest_discover_tests(test_${name} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
                       PROPERTIES ENVIRONMENT "RC_PARAMS=${ROTORGAS_PROPERTY_TESTS}" TIMEOUT 600
                                  LABELS ${label})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# The tests in program/ use the built program as a user would.
set(quick_programs analyze impact layers pins released_files scenes)
file(GLOB scripts CONFIGURE_DEPENDS program/test_*.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  string(REGEX REPLACE ^test_ "" name ${name})
  set(labels program)
  if(name IN_LIST quick_programs)
    list(APPEND labels quick)
  endif()
  set(name program.${name})
  set(command ${ROTORGAS_PYTHON} -B -m pytest -q -p no:cacheprovider ${script})
  if(name STREQUAL program.sequences)  # one half for each of two cores
    add_test(NAME ${name}.1 COMMAND ${command} -k first_half)
    add_test(NAME ${name}.2 COMMAND ${command} -k "not first_half")
    set(name ${name}.1 ${name}.2)
  else()
    add_test(NAME ${name} COMMAND ${command})
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS "${labels}"
                       ENVIRONMENT ROTORGAS=${PROJECT_BINARY_DIR}/rotorgas)
endforeach()
