#pragma once

#include "platform/compiler.hpp"

// Every kernel file includes this before Highway. Highway then compiles the file once for each
// Isa, marking only the functions in the per-target namespace with that target, so no shared
// inline function can pick up instructions that an older processor lacks. Choosing among the
// copies here, and not by Highway's own dispatch, needs only its headers: loading its shared
// library would take longer than a small job.
#define HWY_WANT_AVX3_DL
#define HWY_COMPILE_ALL_ATTAINABLE
#if TALLYSET_X86_64
#define HWY_DISABLED_TARGETS (~(HWY_AVX3_DL | HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#else
#undef HWY_COMPILE_ALL_ATTAINABLE
#define HWY_COMPILE_ONLY_STATIC
#endif

#include "tallyset/isa.hpp"

/// The address of the copy of NAME, a function or object in HWY_NAMESPACE, that was compiled for
/// ISA.
#if TALLYSET_X86_64
#define TALLYSET_KERNEL(ISA, NAME)                      \
  ((ISA) == ::tallyset::Isa::kAvx512 ? &N_AVX3_DL::NAME \
   : (ISA) == ::tallyset::Isa::kAvx2 ? &N_AVX2::NAME    \
                                     : &HWY_STATIC_DISPATCH(NAME))
#else
#define TALLYSET_KERNEL(ISA, NAME) (static_cast<void>(ISA), &HWY_STATIC_DISPATCH(NAME))
#endif

/// The Isa of the copy being compiled.
#define TALLYSET_TARGET_ISA                             \
  (HWY_TARGET == HWY_AVX3_DL ? ::tallyset::Isa::kAvx512 \
   : HWY_TARGET == HWY_AVX2  ? ::tallyset::Isa::kAvx2   \
                             : ::tallyset::Isa::kPortable)
