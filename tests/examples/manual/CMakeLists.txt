cmake_minimum_required(VERSION 3.25)
project(manual LANGUAGES CXX)
find_package(rotorgas 0.1 REQUIRED)  # as the manuals of earlier releases have it
add_executable(manual manual.cpp)
target_link_libraries(manual PRIVATE rotorgas::rotorgas)
