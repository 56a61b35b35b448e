add_library(rotorgas_library INTERFACE)
add_library(rotorgas::rotorgas ALIAS rotorgas_library)

foreach(module numerics input arrays model collision spatial engine theory storage overlap observe
               migrate import start cost config impact run ensemble analysis export report cli)
  add_subdirectory(${module})
endforeach()
if(ROTORGAS_PYTHON_PACKAGE)
  add_subdirectory(python)
endif()
