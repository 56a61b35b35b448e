add_library(rotorgas_library INTERFACE)
add_library(rotorgas::rotorgas ALIAS rotorgas_library)

foreach(module model collision spatial engine observe theory storage setup run report cli)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${module}/CMakeLists.txt)
    add_subdirectory(${module})
  endif()
endforeach()
