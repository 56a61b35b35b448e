# A project of its own that embeds the simulator. It uses an installed rotorgas, or, given
# -DROTORGAS_GIT_URL=..., fetches and builds one.
cmake_minimum_required(VERSION 3.25)
project(embed LANGUAGES CXX)

if(ROTORGAS_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(rotorgas GIT_REPOSITORY ${ROTORGAS_GIT_URL} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(rotorgas)
else()
  find_package(rotorgas 0.3 REQUIRED)
endif()

foreach(program embed gas_in_code)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE rotorgas::rotorgas)
endforeach()
