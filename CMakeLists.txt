cmake_minimum_required(VERSION 3.25)
project(tallyset VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "Lossless summaries of frequent itemsets")

option(TALLYSET_TESTS "Build the C++ tests" OFF)
option(TALLYSET_BENCHMARKS "Build the C++ benchmarks" OFF)
option(TALLYSET_FUZZERS "Build the libFuzzer targets (needs Clang)" OFF)
option(TALLYSET_PYTHON "Build the Python module" OFF)
option(TALLYSET_WHEEL "Install into a wheel, and not for find_package" OFF)
option(TALLYSET_STABLE_ABI "Build one module for Python 3.12 and all later versions" OFF)
option(TALLYSET_PRECOMPILE "Precompile headers: a faster first build, which ccache cannot share" OFF)
option(TALLYSET_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)
set(TALLYSET_SANITIZE "" CACHE STRING "The value of -fsanitize=, such as address,undefined")
set(TALLYSET_FETCH none CACHE STRING "The libraries to fetch from conda-forge: none, missing or all")
set(TALLYSET_DOWNLOADS "${PROJECT_BINARY_DIR}/downloads" CACHE PATH "Where fetched libraries go")
set(TALLYSET_LIBRARY_SOURCES "" CACHE STRING "Compile zlib/, zstd/ and utf8proc/ from this folder")
set(TALLYSET_GTEST_SOURCES "" CACHE PATH "Compile GoogleTest from this folder")

if(MSVC)
  message(FATAL_ERROR "tallyset needs GCC or Clang. On Windows, install a wheel, or build with "
    "the Clang of MSYS2 or LLVM-MinGW as docs/install.md describes.")
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(cmake/Flags.cmake)
include(cmake/Dependencies.cmake)

# What the project's own code needs beyond the public headers.
add_library(tallyset_internal INTERFACE)
target_include_directories(tallyset_internal INTERFACE src)
target_link_libraries(tallyset_internal INTERFACE tallyset_headers)

file(GLOB page_sources CONFIGURE_DEPENDS src/analyses/report/page/*)
add_custom_command(OUTPUT report_page.cpp DEPENDS ${page_sources} cmake/ReportPage.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPAGE=${PROJECT_SOURCE_DIR}/src/analyses/report/page -DOUTPUT=report_page.cpp
    -P ${PROJECT_SOURCE_DIR}/cmake/ReportPage.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
if(WIN32)
  set(other_systems "posix|linux|macos")
elseif(APPLE)
  set(other_systems "windows|linux")
else()
  set(other_systems "windows|macos")
endif()
list(FILTER library_sources EXCLUDE REGEX "/src/platform/(${other_systems})/")
add_library(tallyset STATIC ${library_sources} report_page.cpp ${tallyset_fmt_source})
add_library(tallyset::tallyset ALIAS tallyset)
target_compile_features(tallyset PUBLIC cxx_std_20)
target_include_directories(tallyset PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(tallyset PRIVATE
  Threads::Threads "$<BUILD_INTERFACE:tallyset_internal;${tallyset_libraries}>")
tallyset_precompile(tallyset)
# A kernel includes itself for each instruction set, and the system's headers define many macros.
list(FILTER library_sources EXCLUDE REGEX "/src/(kernels|platform)/")
tallyset_join_folders(tallyset ${library_sources})
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # After a precompiled header, GCC mistakes the level of optimisation in Highway's pragmas.
  file(GLOB kernel_sources src/kernels/*.cpp)
  set_source_files_properties(${kernel_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endif()

if(TALLYSET_SANITIZE OR NOT CMAKE_BUILD_TYPE MATCHES "Rel|Quick")
  # Highway's assertions, which such builds keep, are the only part that needs its library.
  find_library(TALLYSET_HIGHWAY_LIBRARY hwy REQUIRED)
  target_link_libraries(tallyset PRIVATE ${TALLYSET_HIGHWAY_LIBRARY})
endif()

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
if(command_sources)
  add_executable(tallyset_command ${command_sources})
  set_target_properties(tallyset_command PROPERTIES OUTPUT_NAME tallyset)
  target_compile_definitions(tallyset_command PRIVATE TALLYSET_VERSION="${PROJECT_VERSION}")
  target_link_libraries(tallyset_command PRIVATE tallyset tallyset_internal)
  tallyset_compile_quickly(tallyset_command)
  tallyset_precompile(tallyset_command)
  tallyset_start_quickly(tallyset_command)
endif()

if(TALLYSET_PYTHON)
  add_subdirectory(python)
endif()
if(TALLYSET_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
if(TALLYSET_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(TALLYSET_BENCHMARKS)
  add_subdirectory(bench/cpp)
endif()

if(NOT TALLYSET_WHEEL)
  include(cmake/Install.cmake)
endif()
