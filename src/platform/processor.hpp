#pragma once

namespace tallyset {

/// Whether the processor and the system run all that the kernels of that Isa use.
bool runs_avx2_kernels();
bool runs_avx512_kernels();

/// AMD's Zen 1 and 2 run pext in microcode, some twenty times slower than shifts would be.
bool has_slow_bit_extraction();

}  // namespace tallyset
