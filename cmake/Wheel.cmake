# Installs what a wheel holds beside the Python sources: the module, the command and the notices.

install(TARGETS tallyset_python LIBRARY DESTINATION tallyset)
install(TARGETS tallyset_command RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}")

# The build folder is gone once pip has finished, so a shared library that was fetched goes along.
# The module and the command each get a copy, since installers differ in how far apart they put them.
get_property(shared_libraries GLOBAL PROPERTY tallyset_fetched_shared_libraries)
foreach(library IN LISTS shared_libraries)
  # Programs ask for the name that has only the major version, which is a link in the package.
  string(REGEX REPLACE "\\.(so|dylib)$" "" stem "${library}")
  file(GLOB versioned "${stem}.so.[0-9]" "${stem}.[0-9].dylib")
  cmake_path(GET versioned FILENAME name)
  file(REAL_PATH "${library}" file)
  install(FILES "${file}" RENAME ${name} DESTINATION tallyset)
  install(FILES "${file}" RENAME ${name} DESTINATION "${SKBUILD_DATA_DIR}/lib/tallyset")
  set(origin $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
  set_target_properties(tallyset_python PROPERTIES INSTALL_RPATH "${origin}")
  set_target_properties(tallyset_command PROPERTIES INSTALL_RPATH "${origin}/../lib/tallyset")
endforeach()

# nanobind holds robin-map, whose notice is only at the top of its headers.
file(GLOB nanobind_notices "${NB_DIR}-*.dist-info/licenses")
tallyset_add_notices(nanobind "${nanobind_notices}/*")
file(READ "${NB_DIR}/ext/robin_map/include/tsl/robin_map.h" header)
string(FIND "${header}" "*/" end)
string(SUBSTRING "${header}" 0 ${end} notice)
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/robin-map/LICENSE" "${notice}*/\n")
tallyset_add_notices(robin-map "${CMAKE_CURRENT_BINARY_DIR}/robin-map/LICENSE")

if(TALLYSET_NOTICES) # Those of the compiler's own libraries.
  cmake_path(ABSOLUTE_PATH TALLYSET_NOTICES BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
  install(DIRECTORY "${TALLYSET_NOTICES}/" DESTINATION "${SKBUILD_METADATA_DIR}/licenses/bundled")
endif()
