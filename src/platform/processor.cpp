#include "platform/processor.hpp"

#include "platform/compiler.hpp"

#if TALLYSET_X86_64
#include <cpuid.h>
#endif

namespace tallyset {

#if TALLYSET_X86_64

namespace {

// __builtin_cpu_supports would be shorter, but with Zig's runtime on Windows it finds nothing.
struct Features {
  bool avx2 = false;
  bool avx512 = false;
  bool is_zen_1_or_2 = false;
};

struct Registers {
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
};

Registers cpuid(unsigned leaf) {
  Registers out;
  __cpuid_count(leaf, 0, out.a, out.b, out.c, out.d);
  return out;
}

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

Features detect_features() {
  const Registers maker = cpuid(0);
  const Registers basic = cpuid(1);
  if (maker.a < 7 || !has_all(basic.c, bit_OSXSAVE | bit_AVX | bit_FMA)) return {};
  const Registers more = cpuid(7);
  // The system must also save the wider registers when it switches between threads.
  constexpr unsigned kAvxRegisters = 0x06;
  constexpr unsigned kAvx512Registers = 0xE0;
  Registers saved;
  asm volatile("xgetbv" : "=a"(saved.a), "=d"(saved.d) : "c"(0));
  const bool avx2 = has_all(saved.a, kAvxRegisters) && has_all(more.b, bit_AVX2 | bit_BMI2);
  const bool avx512 = has_all(saved.a, kAvx512Registers) &&
                      has_all(more.b, bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ) &&
                      has_all(more.c, bit_AVX512VBMI2 | bit_AVX512VPOPCNTDQ | bit_AVX512BITALG);
  const unsigned family = (basic.a >> 8U & 0xFU) + (basic.a >> 20U & 0xFFU);
  return {avx2, avx2 && avx512, maker.b == signature_AMD_ebx && family == 0x17};
}

const Features& features() {
  static const Features found = detect_features();
  return found;
}

}  // namespace

bool runs_avx2_kernels() { return features().avx2; }
bool runs_avx512_kernels() { return features().avx512; }
bool has_slow_bit_extraction() { return features().is_zen_1_or_2; }

#else

bool runs_avx2_kernels() { return false; }
bool runs_avx512_kernels() { return false; }
bool has_slow_bit_extraction() { return false; }

#endif

}  // namespace tallyset
