# Installs the command, the library and its headers, for find_package(tallyset).

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tallyset)

if(TARGET tallyset_command)
  install(TARGETS tallyset_command)
endif()
install(TARGETS tallyset EXPORT tallyset INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tallyset TYPE INCLUDE)
install(EXPORT tallyset NAMESPACE tallyset:: FILE tallyset-targets.cmake
  DESTINATION ${package_folder})

# A program that asks for an earlier 0.x version still builds with this one.
write_basic_package_version_file(tallyset-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/tallyset-config.cmake ${PROJECT_BINARY_DIR}/tallyset-config-version.cmake
  DESTINATION ${package_folder})
