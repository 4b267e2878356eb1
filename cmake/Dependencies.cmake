# Finds the libraries. Those that can be neither found nor fetched are reported together, with the
# lines that install them.

include(${CMAKE_CURRENT_LIST_DIR}/Fetch.cmake)

set(installers apt dnf brew conda pacman)
set(install_with_apt "sudo apt-get install")
set(install_with_dnf "sudo dnf install")
set(install_with_brew "brew install")
set(install_with_conda "conda install -c conda-forge")
set(install_with_pacman "pacman -S")

# Notes a missing library by its package for each of the installers.
function(tallyset_report_missing)
  foreach(installer package IN ZIP_LISTS installers ARGN)
    if(installer STREQUAL "pacman") # That of MSYS2, on Windows.
      string(PREPEND package mingw-w64-clang-x86_64-)
    endif()
    set_property(GLOBAL APPEND_STRING PROPERTY missing_${installer} " ${package}")
  endforeach()
endfunction()

# Sets `number` to the value of the macro `name`, as any of the header files defines it.
function(tallyset_read_macro number name)
  file(GLOB headers ${ARGN})
  set(lines 0)
  foreach(header IN LISTS headers)
    file(STRINGS "${header}" found REGEX "^#define ${name} +[0-9]+")
    list(APPEND lines ${found})
  endforeach()
  string(REGEX MATCH "[0-9]+$" value "${lines}")
  set(${number} "${value}" PARENT_SCOPE)
endfunction()

function(tallyset_is_new_enough accepted folder)
  if(NOT wanted_OLDEST)
    return()
  endif()
  list(POP_FRONT wanted_OLDEST macro oldest)
  list(TRANSFORM wanted_OLDEST PREPEND "${folder}/")
  tallyset_read_macro(version ${macro} ${wanted_OLDEST})
  if(NOT version GREATER_EQUAL oldest)
    set(${accepted} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Sets TALLYSET_NAME_HEADERS and, unless only its headers are used, TALLYSET_NAME_LIBRARY.
#   HEADER    a file to know it by
#   LIBRARY   the names of its library, best first
#   OLDEST    the macro that holds its version, the lowest that serves, and the headers to look in
#   PINNED    the version to fetch of its conda package
#   PACKAGES  its package for each of the installers
function(tallyset_find name)
  cmake_parse_arguments(PARSE_ARGV 1 wanted "" "HEADER;PINNED" "LIBRARY;OLDEST;PACKAGES")
  set(headers TALLYSET_${name}_HEADERS)
  set(library TALLYSET_${name}_LIBRARY)
  if(TARGET "${${library}}")
    return()
  endif()
  if(NOT TALLYSET_FETCH STREQUAL "all")
    find_path(${headers} ${wanted_HEADER} VALIDATOR tallyset_is_new_enough)
    if(wanted_LIBRARY)
      find_library(${library} NAMES ${wanted_LIBRARY})
    endif()
    if(${headers} AND (${library} OR NOT wanted_LIBRARY))
      return()
    endif()
  endif()
  # On Windows, conda's compiled libraries are made for another compiler.
  if(NOT TALLYSET_FETCH STREQUAL "none" AND NOT (WIN32 AND wanted_LIBRARY))
    list(GET wanted_PACKAGES 3 package)
    tallyset_fetch(fetched ${package} ${wanted_PINNED})
  endif()
  if(NOT fetched)
    tallyset_report_missing(${wanted_PACKAGES})
    return()
  endif()
  string(TOLOWER ${name} title)
  tallyset_add_notices(${title} "${fetched}/info/licenses/*")
  file(GLOB folder "${fetched}/include" "${fetched}/Library/include")
  set(${headers} "${folder}" PARENT_SCOPE)
  if(wanted_LIBRARY)
    list(GET wanted_LIBRARY -1 stem)
    find_library(file NAMES lib${stem}.a ${stem} PATHS "${fetched}/lib"
      NO_DEFAULT_PATH NO_CACHE REQUIRED)
    set(${library} "${file}" PARENT_SCOPE)
    if(NOT file MATCHES "\\.a$")
      set_property(GLOBAL APPEND PROPERTY tallyset_fetched_shared_libraries "${file}")
    endif()
  endif()
endfunction()

# A conda environment's compiler goes with its libraries. Left alone, CMake would pair them with the
# system's headers.
if(DEFINED ENV{CONDA_PREFIX})
  file(TO_CMAKE_PATH "$ENV{CONDA_PREFIX}" conda_prefix)
  cmake_path(IS_PREFIX conda_prefix "${CMAKE_CXX_COMPILER}" NORMALIZE compiler_is_condas)
  if(compiler_is_condas)
    list(APPEND CMAKE_PREFIX_PATH "${conda_prefix}")
  endif()
endif()

find_package(Threads REQUIRED)
if(TALLYSET_LIBRARY_SOURCES)
  include(${CMAKE_CURRENT_LIST_DIR}/LibrarySources.cmake)
endif()

tallyset_find(BOOST HEADER boost/version.hpp OLDEST BOOST_VERSION 107400 boost/version.hpp
  PINNED 1.85.0 PACKAGES libboost-dev boost-devel boost libboost-headers boost)
tallyset_find(FMT HEADER fmt/format.h OLDEST FMT_VERSION 90000 fmt/core.h fmt/base.h
  PINNED 9.1.0 PACKAGES libfmt-dev fmt-devel fmt fmt fmt)
tallyset_find(HIGHWAY HEADER hwy/per_target.h # New in 1.0.
  PINNED 1.4.0 PACKAGES libhwy-dev highway-devel highway libhwy highway)
tallyset_find(XXHASH HEADER xxhash.h OLDEST XXH_VERSION_MINOR 8 xxhash.h
  PINNED 0.8.3 PACKAGES libxxhash-dev xxhash-devel xxhash xxhash xxhash)

# Static libraries come first, since each shared one slows the command's start. Debian's static
# zlib cannot go into a Python module, so tallyset_start_quickly adds it to the command alone.
tallyset_find(ZLIB HEADER zlib.h LIBRARY z
  PINNED 1.3.1 PACKAGES zlib1g-dev zlib-devel zlib zlib zlib)
tallyset_find(ZSTD HEADER zstd.h LIBRARY libzstd.a zstd
  PINNED 1.5.7 PACKAGES libzstd-dev libzstd-devel zstd zstd zstd)
tallyset_find(UTF8PROC HEADER utf8proc.h LIBRARY libutf8proc.a utf8proc
  PINNED 2.11.3 PACKAGES libutf8proc-dev utf8proc-devel utf8proc libutf8proc libutf8proc)

if(TALLYSET_TESTS AND TALLYSET_GTEST_SOURCES)
  set(INSTALL_GTEST OFF CACHE BOOL "")
  add_subdirectory(${TALLYSET_GTEST_SOURCES} googletest EXCLUDE_FROM_ALL SYSTEM)
elseif(TALLYSET_TESTS)
  find_package(GTest CONFIG QUIET)
  if(NOT GTest_FOUND)
    tallyset_report_missing(libgtest-dev gtest-devel googletest gtest gtest)
  endif()
endif()
if(TALLYSET_BENCHMARKS)
  find_package(benchmark CONFIG QUIET)
  if(NOT benchmark_FOUND)
    tallyset_report_missing(libbenchmark-dev google-benchmark-devel google-benchmark benchmark benchmark)
  endif()
endif()

get_property(missing GLOBAL PROPERTY missing_apt)
if(missing)
  get_property(failure GLOBAL PROPERTY tallyset_fetch_failure)
  set(text "Libraries are missing or too old. Install them with one of:\n")
  foreach(installer IN LISTS installers)
    get_property(missing GLOBAL PROPERTY missing_${installer})
    if(WIN32 OR NOT installer STREQUAL "pacman")
      string(APPEND text "  ${install_with_${installer}}${missing}\n")
    endif()
  endforeach()
  message(FATAL_ERROR "${text}${failure}")
endif()

add_library(tallyset_headers INTERFACE)
foreach(name BOOST FMT HIGHWAY XXHASH ZLIB ZSTD UTF8PROC)
  target_include_directories(tallyset_headers SYSTEM INTERFACE ${TALLYSET_${name}_HEADERS})
endforeach()
target_compile_definitions(tallyset_headers INTERFACE BOOST_ALL_NO_LIB XXH_INLINE_ALL)
if(WIN32)
  target_compile_definitions(tallyset_headers INTERFACE UTF8PROC_STATIC)
endif()

set(tallyset_libraries ${TALLYSET_ZLIB_LIBRARY} ${TALLYSET_ZSTD_LIBRARY} ${TALLYSET_UTF8PROC_LIBRARY})
if(APPLE)
  list(APPEND tallyset_libraries iconv)
elseif(NOT WIN32)
  # It is part of the C library, but conda may put the headers of another in front.
  find_package(Iconv REQUIRED)
  list(APPEND tallyset_libraries Iconv::Iconv)
endif()

# Distributions ship fmt only as a shared library, which would slow the command's start. Its
# header-only mode adds two seconds to every file, so it serves only the versions whose compiled
# part fmt_once.cpp does not know.
tallyset_read_macro(fmt_version FMT_VERSION
  "${TALLYSET_FMT_HEADERS}/fmt/core.h" "${TALLYSET_FMT_HEADERS}/fmt/base.h")
if(fmt_version LESS 100000)
  set(tallyset_fmt_source ${CMAKE_CURRENT_LIST_DIR}/fmt_once.cpp)
else()
  target_compile_definitions(tallyset_headers INTERFACE FMT_HEADER_ONLY)
endif()
