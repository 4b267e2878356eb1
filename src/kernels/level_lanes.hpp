// Vector helpers of the level-wise search. Included once for each target, as lanes.hpp is.
#if defined(TALLYSET_KERNELS_LEVEL_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef TALLYSET_KERNELS_LEVEL_LANES
#undef TALLYSET_KERNELS_LEVEL_LANES
#else
#define TALLYSET_KERNELS_LEVEL_LANES
#endif

#include <hwy/highway.h>

#include <bit>

#include "kernels/lanes.hpp"
#include "tallyset/types.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {

/// How many leading items two lists of `size` share. Both are in Buffers. Lists within one vector
/// take no branch.
template <typename Tag>
HWY_INLINE std::size_t shared_length(Tag tag, const Item* left, const Item* right,
                                     std::size_t size) {
  for (std::size_t at = 0;; at += hn::Lanes(tag)) {
    Word differ =
        bits_from_lanes(tag, hn::Ne(hn::LoadU(tag, left + at), hn::LoadU(tag, right + at)));
    if (size - at <= hn::Lanes(tag)) {
      differ |= Word{1} << (size - at);
    } else if (differ == 0) {
      continue;
    }
    return at + static_cast<std::size_t>(std::countr_zero(differ));
  }
}

/// first, first + 1, ... Highway's Iota builds that on the stack, and loading it stalls.
HWY_INLINE hn::Vec<decltype(kInts)> count_from(std::size_t first) {
  return hn::Add(hn::Iota(kInts, 0), hn::Set(kInts, static_cast<std::uint32_t>(first)));
}

}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
