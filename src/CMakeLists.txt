add_library(rotorgas_library INTERFACE)
add_library(rotorgas::rotorgas ALIAS rotorgas_library)

foreach(module model collision spatial engine observe theory storage setup run report cli)
  add_subdirectory(${module})
endforeach()
