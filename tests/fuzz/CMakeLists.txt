# One program for each NAME_fuzz.cpp. Its seeds are in seeds/NAME.
file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
add_custom_target(fuzzers)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name} PRIVATE tallyset tallyset_internal)
  add_dependencies(fuzzers ${name})
endforeach()

# Only the code that reads untrusted bytes reports its coverage. Tracing the searches would slow
# the tests that share this build. The options are those of -fsanitize=fuzzer-no-link, which itself
# cannot differ from the precompiled header's.
list(FILTER library_sources INCLUDE REGEX "/src/(read|sources/index|analyses/query|theory/formula)")
set_source_files_properties(${library_sources} TARGET_DIRECTORY tallyset
  PROPERTIES COMPILE_OPTIONS -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
