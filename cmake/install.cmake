# What `cmake --install` puts in place, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

function(rotorgas_install_python folder)
  get_target_property(files rotorgas_python PYTHON_FILES)
  install(FILES ${files} DESTINATION ${folder})
  install(TARGETS rotorgas_python DESTINATION ${folder} OPTIONAL)
endfunction()

# A wheel, which stays with the libraries that it was built against.
if(SKBUILD)
  set_target_properties(rotorgas rotorgas_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  rotorgas_install_python(rotorgas)
  install(TARGETS rotorgas DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(DIRECTORY configs DESTINATION ${SKBUILD_DATA_DIR}/share/rotorgas)
  return()
endif()

if(ROTORGAS_PYTHON_PACKAGE)
  # Debian's Python looks in folders of its own under two prefixes, and the prefix may be chosen as
  # late as the installation.
  set(python_version ${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
  install(CODE "set(python_folder lib/python${python_version}/site-packages)")
  if(Python_SITEARCH MATCHES "dist-packages$")
    install(CODE "if(CMAKE_INSTALL_PREFIX MATCHES /usr/?$)
                    set(python_folder lib/python3/dist-packages)
                  elseif(CMAKE_INSTALL_PREFIX MATCHES /usr/local/?$)
                    set(python_folder lib/python${python_version}/dist-packages)
                  endif()")
  endif()
  rotorgas_install_python("\${python_folder}/rotorgas")
endif()

install(TARGETS rotorgas)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/rotorgas)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

# The library, as the CMake package `rotorgas` with the target rotorgas::rotorgas.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rotorgas)
get_target_property(modules rotorgas_library INTERFACE_LINK_LIBRARIES)
list(FILTER modules INCLUDE REGEX "^rotorgas_")
set_target_properties(rotorgas_library PROPERTIES EXPORT_NAME rotorgas)
install(TARGETS rotorgas_library ${modules} EXPORT rotorgas-targets
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/rotorgas
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/rotorgas TYPE INCLUDE)
install(EXPORT rotorgas-targets NAMESPACE rotorgas:: DESTINATION ${package_folder})
write_basic_package_version_file(rotorgas-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/rotorgas-config.cmake cmake/hdf5-version.cmake
              ${PROJECT_BINARY_DIR}/rotorgas-config-version.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The rotorgas project")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "The rotorgas program, its configs and manual, its Python package and its C++ library.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Only a program that links the library needs these.
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS libdeflate-dev libeigen3-dev libfmt-dev libhdf5-dev
         libhwy-dev libtbb-dev libtomlplusplus-dev nlohmann-json3-dev)
  if(ROTORGAS_PYTHON_PACKAGE)
    math(EXPR next_minor "${Python_VERSION_MINOR} + 1")
    string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS "python3 (>= ${python_version})"
           "python3 (<< 3.${next_minor})" python3-numpy)
    string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", python3-pandas, python3-xarray")
  endif()
  include(CPack)
endif()
