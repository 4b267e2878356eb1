# Read by find_package(tallyset), which then provides the target tallyset::tallyset.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
if(NOT WIN32)
  find_dependency(Iconv)
endif()
find_dependency(ZLIB)
find_library(TALLYSET_ZSTD_LIBRARY zstd)
find_library(TALLYSET_UTF8PROC_LIBRARY utf8proc)
if(NOT TALLYSET_ZSTD_LIBRARY OR NOT TALLYSET_UTF8PROC_LIBRARY)
  set(tallyset_FOUND FALSE)
  set(tallyset_NOT_FOUND_MESSAGE
    "tallyset needs zstd and utf8proc: sudo apt-get install libzstd-dev libutf8proc-dev")
  return()
endif()

if(NOT TARGET tallyset::tallyset)
  include(${CMAKE_CURRENT_LIST_DIR}/tallyset-targets.cmake)
  target_link_libraries(tallyset::tallyset INTERFACE
    $<TARGET_NAME_IF_EXISTS:Iconv::Iconv> ZLIB::ZLIB ${TALLYSET_ZSTD_LIBRARY} ${TALLYSET_UTF8PROC_LIBRARY})
endif()
