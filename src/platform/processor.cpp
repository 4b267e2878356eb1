#include "platform/processor.hpp"

#include "platform/compiler.hpp"

namespace tallyset {

#if TALLYSET_X86_64

bool runs_avx2_kernels() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
         __builtin_cpu_supports("fma");
}

bool runs_avx512_kernels() {
  return runs_avx2_kernels() && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vpopcntdq") &&
         __builtin_cpu_supports("avx512bitalg");
}

bool has_slow_bit_extraction() { return __builtin_cpu_is("amdfam17h"); }

#else

bool runs_avx2_kernels() { return false; }
bool runs_avx512_kernels() { return false; }
bool has_slow_bit_extraction() { return false; }

#endif

}  // namespace tallyset
