# What `cmake --install` puts in place, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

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
install(FILES cmake/rotorgas-config.cmake ${PROJECT_BINARY_DIR}/rotorgas-config-version.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The rotorgas project")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "The rotorgas program, its example configs and manual, and its C++ library.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Only a program that links the library needs these.
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS libdeflate-dev libeigen3-dev libfmt-dev libhdf5-dev
         libhwy-dev libtbb-dev libtomlplusplus-dev nlohmann-json3-dev)
  include(CPack)
endif()
