# Compiles zlib, zstd and utf8proc from the folders of those names in TALLYSET_LIBRARY_SOURCES.
# Wheels need them as static libraries, for systems that have no such packages.

enable_language(C)
cmake_path(ABSOLUTE_PATH TALLYSET_LIBRARY_SOURCES)

# Usage: tallyset_compile_library(NAME FOLDER-OF-HEADERS SOURCE-PATTERN...)
function(tallyset_compile_library name headers)
  string(TOLOWER ${name} library)
  set(folder "${TALLYSET_LIBRARY_SOURCES}/${library}")
  list(TRANSFORM ARGN PREPEND "${folder}/")
  file(GLOB sources ${ARGN})
  add_library(bundled_${library} STATIC ${sources})
  set_target_properties(bundled_${library} PROPERTIES C_VISIBILITY_PRESET hidden)
  target_compile_options(bundled_${library} PRIVATE -w)
  tallyset_add_notices(${library} "${folder}/LICENSE" "${folder}/LICENSE.md")
  set(TALLYSET_${name}_HEADERS "${folder}/${headers}" PARENT_SCOPE)
  set(TALLYSET_${name}_LIBRARY bundled_${library} PARENT_SCOPE)
endfunction()

tallyset_compile_library(ZLIB . adler32.c crc32.c deflate.c inf*.c trees.c zutil.c)
if(APPLE) # Otherwise zlib takes the system for the classic Mac OS, and defines fdopen away.
  target_compile_definitions(bundled_zlib PRIVATE fdopen=fdopen)
endif()
tallyset_compile_library(ZSTD lib lib/common/*.c lib/compress/*.c lib/decompress/*.c)
target_compile_definitions(bundled_zstd PRIVATE ZSTD_DISABLE_ASM)
tallyset_compile_library(UTF8PROC . utf8proc.c)
target_compile_definitions(bundled_utf8proc PUBLIC UTF8PROC_STATIC)
