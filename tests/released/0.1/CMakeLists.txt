# A user's project from the days of release 0.1. It is never edited: every release must build it.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)

find_package(rotorgas 0.1 REQUIRED)
add_executable(user user.cpp)
target_link_libraries(user PRIVATE rotorgas::rotorgas)
