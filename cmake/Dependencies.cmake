# Libraries come from the system. The missing ones are reported together, with the line that
# installs them.

# Notes the Debian and conda-forge packages to install unless the variable `found` is true.
macro(tallyset_need found debian conda)
  if(NOT ${found})
    string(APPEND missing_debian " ${debian}")
    string(APPEND missing_conda " ${conda}")
  endif()
endmacro()

set(missing_debian "")
set(missing_conda "")

find_package(Threads REQUIRED)
find_package(Iconv QUIET)
tallyset_need(Iconv_FOUND libc6-dev libiconv)
find_package(ZLIB QUIET)
tallyset_need(ZLIB_FOUND zlib1g-dev zlib)
find_package(Boost 1.74 CONFIG QUIET)
tallyset_need(Boost_FOUND libboost-dev libboost-devel)
find_package(CLI11 2 CONFIG QUIET)
tallyset_need(CLI11_FOUND libcli11-dev cli11)
find_package(fmt 9 CONFIG QUIET)
tallyset_need(fmt_FOUND libfmt-dev fmt)

# Only the headers of these two are used.
find_path(TALLYSET_HIGHWAY_HEADERS hwy/highway.h)
tallyset_need(TALLYSET_HIGHWAY_HEADERS libhwy-dev libhwy)
find_path(TALLYSET_XXHASH_HEADERS xxhash.h)
tallyset_need(TALLYSET_XXHASH_HEADERS libxxhash-dev xxhash)

# The static library is preferred: with it the command in a wheel needs no bundled library.
find_path(TALLYSET_ZSTD_HEADERS zstd.h)
find_library(TALLYSET_ZSTD_LIBRARY NAMES libzstd.a zstd)
tallyset_need(TALLYSET_ZSTD_LIBRARY libzstd-dev zstd-static)
find_path(TALLYSET_UTF8PROC_HEADERS utf8proc.h)
find_library(TALLYSET_UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc)
tallyset_need(TALLYSET_UTF8PROC_LIBRARY libutf8proc-dev libutf8proc)

if(TALLYSET_TESTS)
  find_package(GTest CONFIG QUIET)
  tallyset_need(GTest_FOUND libgtest-dev gtest)
endif()
if(TALLYSET_BENCHMARKS)
  find_package(benchmark CONFIG QUIET)
  tallyset_need(benchmark_FOUND libbenchmark-dev benchmark)
endif()

if(missing_debian)
  message(FATAL_ERROR "Libraries are missing. Install them with one of:\n"
    "  sudo apt-get install${missing_debian}\n"
    "  conda install -c conda-forge${missing_conda}")
endif()

add_library(tallyset_headers INTERFACE)
target_link_libraries(tallyset_headers INTERFACE
  Boost::headers CLI11::CLI11)
target_include_directories(tallyset_headers SYSTEM INTERFACE
  ${TALLYSET_HIGHWAY_HEADERS} ${TALLYSET_XXHASH_HEADERS} ${TALLYSET_ZSTD_HEADERS}
  ${TALLYSET_UTF8PROC_HEADERS}
  $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(tallyset_headers INTERFACE XXH_INLINE_ALL)

# Distributions ship fmt only as a shared library, which would slow the command's start. Its
# header-only mode adds two seconds to every file, so it serves only the versions whose compiled
# part fmt_once.cpp does not know.
if(fmt_VERSION VERSION_LESS 10)
  set(tallyset_fmt_source ${CMAKE_CURRENT_LIST_DIR}/fmt_once.cpp)
else()
  target_compile_definitions(tallyset_headers INTERFACE FMT_HEADER_ONLY)
endif()
