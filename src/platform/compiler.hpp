#pragma once

// What the project needs of GCC and Clang beyond standard C++.

#include <cstdint>

#define TALLYSET_ALWAYS_INLINE [[gnu::always_inline]]
#define TALLYSET_NEVER_INLINE [[gnu::noinline]]

#define TALLYSET_PRAGMA(TEXT) _Pragma(#TEXT)
/// Stands before a loop, which the compiler then unrolls TIMES times.
#define TALLYSET_UNROLL(TIMES) TALLYSET_PRAGMA(GCC unroll TIMES)

#if defined(__x86_64__)
#define TALLYSET_X86_64 1
#else
#define TALLYSET_X86_64 0
#endif

namespace tallyset {

/// Whether the build runs under a sanitizer. cmake/Flags.cmake defines the macro.
#ifdef TALLYSET_SANITIZED
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

/// Starts to load a cache line. The address need not be valid. GCC drops a call to a function that
/// only prefetches, so such a function must be TALLYSET_ALWAYS_INLINE, as these are.
TALLYSET_ALWAYS_INLINE inline void prefetch_read(const void* address) {
  __builtin_prefetch(address);
}
TALLYSET_ALWAYS_INLINE inline void prefetch_write(const void* address) {
  __builtin_prefetch(address, 1);
}

/// Whether an odd number of bits is set. On baseline x86-64, std::popcount is a library call.
TALLYSET_ALWAYS_INLINE inline bool has_odd_parity(std::uint64_t bits) {
  return __builtin_parityll(bits) != 0;
}

}  // namespace tallyset
