set(TALLYSET_PYTHON_PACKAGE "" CACHE PATH
  "An unpacked conda package of the Python to build for, if not the one that runs the build")

if(TALLYSET_PYTHON_PACKAGE)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
else()
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter
    OPTIONAL_COMPONENTS Development.Module ${SKBUILD_SABI_COMPONENT})
  if(NOT TARGET Python::Module AND NOT TALLYSET_FETCH STREQUAL "none")
    # Every release of one minor version has the same binary interface.
    tallyset_fetch(TALLYSET_PYTHON_PACKAGE python ${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
  endif()
endif()

if(TALLYSET_PYTHON_PACKAGE)
  # This stands in for FindPython, which can examine only a Python that runs here.
  file(GLOB Python_INCLUDE_DIRS "${TALLYSET_PYTHON_PACKAGE}/include/python3.[0-9][0-9]")
  if(WIN32)
    set(Python_INCLUDE_DIRS "${TALLYSET_PYTHON_PACKAGE}/include")
  endif()
  tallyset_read_macro(minor PY_MINOR_VERSION "${Python_INCLUDE_DIRS}/patchlevel.h")
  set(Python_VERSION 3.${minor})
  add_library(Python::Module INTERFACE IMPORTED)
  add_library(Python::SABIModule INTERFACE IMPORTED)
  if(WIN32)
    target_link_libraries(Python::Module INTERFACE "${TALLYSET_PYTHON_PACKAGE}/libs/python3${minor}.lib")
    target_link_libraries(Python::SABIModule INTERFACE "${TALLYSET_PYTHON_PACKAGE}/libs/python3.lib")
    set(NB_SUFFIX .pyd)
    set(NB_SUFFIX_S .pyd)
  else()
    set(NB_SUFFIX .so)
    set(NB_SUFFIX_S .abi3.so)
  endif()
  unset(Python_SOABI)
  unset(Python_SOSABI)
elseif(NOT TARGET Python::Module)
  get_property(failure GLOBAL PROPERTY tallyset_fetch_failure)
  message(FATAL_ERROR "Python's headers are missing. Install them with one of:\n"
    "  sudo apt-get install python3-dev\n  sudo dnf install python3-devel\n${failure}")
endif()

execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "nanobind is missing. Install it with: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

if(TALLYSET_STABLE_ABI OR SKBUILD_SABI_COMPONENT)
  set(abi STABLE_ABI) # nanobind ignores it before Python 3.12.
endif()
# The bindings hold the loops that convert data, so they are optimised for speed, not size.
file(GLOB binding_sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(tallyset_python ${abi} NOMINSIZE NB_SUPPRESS_WARNINGS ${binding_sources})
set_target_properties(tallyset_python PROPERTIES OUTPUT_NAME _core)
target_compile_definitions(tallyset_python PRIVATE TALLYSET_VERSION="${PROJECT_VERSION}")
target_link_libraries(tallyset_python PRIVATE tallyset tallyset_internal ${CMAKE_DL_LIBS})
tallyset_precompile(tallyset_python <nanobind/nanobind.h>)
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library}) # Our warnings are not for its sources.
    target_compile_options(${library} PRIVATE -w)
  endif()
endforeach()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Debian compiles its static libraries for programs. They fit a module only if it hides them.
  target_link_options(tallyset_python PRIVATE LINKER:--exclude-libs,ALL)
elseif(APPLE AND CMAKE_CROSSCOMPILING)
  # Zig's linker makes no bundles, and does not read nanobind's list of Python's symbols.
  set(CMAKE_SHARED_MODULE_CREATE_CXX_FLAGS -shared)
  set_property(TARGET tallyset_python PROPERTY LINK_OPTIONS LINKER:-undefined,dynamic_lookup)
elseif(WIN32)
  # Python's own pyconfig.h finds out the word size only under Microsoft's compiler.
  set_property(DIRECTORY APPEND PROPERTY COMPILE_DEFINITIONS MS_WIN64)
endif()

if(TALLYSET_WHEEL)
  include(${PROJECT_SOURCE_DIR}/cmake/Wheel.cmake)
elseif(TALLYSET_SANITIZE)
  target_compile_options(tallyset_python PRIVATE -O0) # Its tests are short, and its files long.
  set_target_properties(tallyset_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY tallyset)
else()
  # The module goes beside the package's sources, so that PYTHONPATH=python imports both.
  set_target_properties(tallyset_python PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/tallyset")
endif()
