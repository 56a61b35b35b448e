find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_program(ROTORGAS_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python with pytest and h5py")
include(GoogleTest)

# Makes test_<name> of every source in the current folder, linked to the targets that follow.
function(rotorgas_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  rotorgas_options(test_${name})
  target_compile_options(test_${name} PRIVATE -O1)  # tests compile longer than they run
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(test_${name} PRIVATE ROTORGAS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(test_${name} PRIVATE ${ARGN} fmt::fmt TBB::tbb GTest::gmock
                                             GTest::gtest_main rapidcheck)
  gtest_discover_tests(test_${name} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
                       PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 600)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# The tests in program/ use the built program as a user would.
file(GLOB scripts CONFIGURE_DEPENDS program/test_*.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  string(REPLACE test_ program. name ${name})
  add_test(NAME ${name} COMMAND ${ROTORGAS_PYTHON} -B -m pytest -q -p no:cacheprovider ${script})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
                       ENVIRONMENT ROTORGAS=${PROJECT_BINARY_DIR}/rotorgas)
endforeach()
