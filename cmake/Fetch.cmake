# Brings packages from conda-forge into the build folder, for systems that lack a library.

# Sets `folder` to where the package `name` of this `version` was unpacked, or to "" on failure.
function(tallyset_fetch folder name version)
  set(${folder} "" PARENT_SCOPE)
  get_property(failure GLOBAL PROPERTY tallyset_fetch_failure)
  if(failure) # One wait for a network that is not there is enough.
    return()
  endif()
  set(destination "${TALLYSET_DOWNLOADS}/${name}-${version}")
  find_package(Python 3.11 QUIET COMPONENTS Interpreter)
  message(STATUS "Fetching ${name} ${version} from conda-forge")
  execute_process(
    COMMAND "${Python_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/tools/conda_packages.py"
      "${destination}" "${name} ${version}.*"
    TIMEOUT 600 RESULT_VARIABLE status ERROR_VARIABLE errors ERROR_STRIP_TRAILING_WHITESPACE)
  if(EXISTS "${destination}") # It takes this name only when it is whole.
    set(${folder} "${destination}" PARENT_SCOPE)
  else()
    string(REGEX MATCH "[^\n]*$" last_line "${errors}")
    set_property(GLOBAL PROPERTY tallyset_fetch_failure
      "Fetching ${name} from conda-forge failed (${status}). ${last_line}")
  endif()
endfunction()

# Notes licence files, which a wheel then holds in licenses/bundled/LIBRARY.
function(tallyset_add_notices library)
  file(GLOB_RECURSE notices ${ARGN})
  if(NOT notices)
    message(FATAL_ERROR "There is no licence notice of ${library} in ${ARGN}")
  endif()
  if(TALLYSET_WHEEL)
    install(FILES ${notices} DESTINATION "${SKBUILD_METADATA_DIR}/licenses/bundled/${library}")
  endif()
endfunction()
