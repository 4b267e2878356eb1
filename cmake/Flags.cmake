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
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Clang blames its caller for what libstdc++ 12 uses inside std::stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees an overlap in std::string's assignment that is not there.
  add_compile_options(-Wno-restrict)
endif()
# Fused multiply-add would make statistics differ between instruction sets.
add_compile_options(-ffp-contract=off)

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

# Loading a shared library takes as long as mining a small file, so the program gets its own copy
# of all but the C library, which iconv needs shared.
function(tallyset_start_quickly target)
  if(TALLYSET_SANITIZE OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
  endif()
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--as-needed,--gc-sections,--exclude-libs,ALL)
  find_library(TALLYSET_STATIC_ZLIB libz.a)
  if(TALLYSET_STATIC_ZLIB)
    target_link_libraries(${target} PRIVATE ${TALLYSET_STATIC_ZLIB})
  endif()
endfunction()
