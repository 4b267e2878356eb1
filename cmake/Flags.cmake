# Compiler and linker settings. There is no -march: kernels choose their instructions at run time.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TALLYSET_WARNINGS_AS_ERRORS})

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Clang blames its caller for what libstdc++ 12 uses inside std::stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees an overlap in std::string's assignment that is not there.
  add_compile_options(-Wno-restrict)
endif()
# Fused multiply-add would make statistics differ between instruction sets.
add_compile_options(-ffp-contract=off)

# The build type Quick is for smoke tests, which spend their time in the compiler.
set(CMAKE_C_FLAGS_QUICK "-O0 -DNDEBUG")
set(CMAKE_CXX_FLAGS_QUICK "-O0 -DNDEBUG")

if(WIN32)
  # Programs and the module hold the compiler's runtime, which Windows does not have. The main
  # thread gets the stack that platform/thread.hpp gives the others.
  add_link_options(-static $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-Wl,--stack,8388608>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC cannot align the stack for AVX on Windows, yet stores vectors there as if it had.
    add_compile_options(-Wa,-muse-unaligned-vector-move)
  endif()
endif()

if(TALLYSET_SANITIZE)
  add_compile_options(-fsanitize=${TALLYSET_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  add_compile_definitions(TALLYSET_SANITIZED)
  add_link_options(-fsanitize=${TALLYSET_SANITIZE})
endif()

# For code that only translates arguments or checks results, where optimising costs more time in
# the compiler than it saves in the program.
function(tallyset_compile_quickly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# Usage: tallyset_precompile(TARGET [MORE HEADERS...])
function(tallyset_precompile target)
  if(TALLYSET_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE ${ARGN} <algorithm> <array> <atomic> <charconv>
      <chrono> <cmath> <functional> <map> <memory> <mutex> <numeric> <optional> <span> <string>
      <unordered_map> <variant> <vector> <fmt/format.h>)
  endif()
endfunction()

# Usage: tallyset_join_folders(TARGET SOURCES...)
# Builds that only check the code compile each folder of these as one unit, which is much quicker.
function(tallyset_join_folders target)
  if(NOT CMAKE_BUILD_TYPE MATCHES "Sanitized|Quick")
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
    cmake_path(GET path PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Loading a shared library takes as long as mining a small file, so the program gets its own copy
# of all but the C library, which iconv needs shared.
function(tallyset_start_quickly target)
  if(TALLYSET_SANITIZE OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
  endif()
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--as-needed,--gc-sections,--exclude-libs,ALL)
  string(REGEX REPLACE "\\.so$" ".a" static_zlib "${TALLYSET_ZLIB_LIBRARY}")
  if(IS_ABSOLUTE "${static_zlib}" AND EXISTS "${static_zlib}")
    target_link_libraries(${target} PRIVATE ${static_zlib})
  endif()
endfunction()
