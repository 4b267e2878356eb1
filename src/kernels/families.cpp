#include "kernels/families.hpp"

#include <algorithm>

#include "base/buffers.hpp"
#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/families.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

HWY_INLINE std::uint32_t bit_count(std::uint32_t mask) {
  return static_cast<std::uint32_t>(hwy::PopCount(mask));
}

HWY_INLINE std::size_t highest_bit(std::uint32_t mask) {
  return 31 - hwy::Num0BitsAboveMS1Bit_Nonzero32(mask);
}

/// Writes the items of a mask from its highest bit down, with no branch on how many they usually
/// are.
HWY_INLINE void pick(std::uint32_t mask, const Item* items, Item* out) {
  if constexpr (hn::MaxLanes(kInts) == kMostSubsetBits) {
    const auto rising = hn::Compress(hn::LoadU(kInts, items), lanes_from_bits(kInts, mask));
    const auto falling = hn::And(hn::Sub(hn::Set(kInts, bit_count(mask) - 1), hn::Iota(kInts, 0)),
                                 hn::Set(kInts, kMostSubsetBits - 1));
    hn::StoreU(hn::TableLookupLanes(rising, hn::IndicesFromVec(kInts, falling)), kInts, out);
  } else {
    const auto pick_next = [&]() HWY_ATTR {
      const std::size_t bit = highest_bit(mask | 1U);
      *out++ = items[bit];
      mask &= ~(1U << bit);
    };
    pick_next();
    pick_next();
    while (mask != 0) pick_next();
  }
}

WrittenFamilies write_subsets(std::span<const Subset> subsets, const FamilyRun& shared,
                              const FamilyLimits& bounds) {
  const FamilyRun run = shared;
  const FamilyLimits limits = bounds;
  Family* family = run.families;
  Item* out = run.out;
  std::size_t load = 0;
  std::uint32_t previous = 0;
  for (const Subset subset : subsets) {
    const std::uint32_t size = run.base + bit_count(subset.required);
    const auto optional =
        static_cast<std::uint32_t>(run.optional.size()) + bit_count(subset.optional);
    if (size < limits.least_required || size + optional > limits.most_items ||
        optional > limits.most_optional || load >= limits.most_load) {
      break;
    }
    const std::uint32_t changed =
        subset.required & ((2U << highest_bit(subset.required ^ previous)) - 1);
    const std::uint32_t added = bit_count(changed);
    pick(changed, run.items, out);
    copy_few(run.optional.data(), run.optional.size(), out + added);
    pick(subset.optional, run.items, out + added + run.optional.size());
    out += added + optional;
    *family++ = {subset.count, size - added, added, optional};
    load += load_of(size, optional, limits.most_optional == kUnlimited);
    previous = subset.required;
  }
  return {static_cast<std::size_t>(family - run.families), static_cast<std::size_t>(out - run.out),
          load};
}

void write_extensions(std::span<const std::uint32_t> masks, const std::uint32_t* counts,
                      const FamilyRun& shared) {
  const FamilyRun run = shared;
  const auto optional = static_cast<std::uint32_t>(run.optional.size());
  Family* family = run.families;
  Item* out = run.out;
  for (const std::uint32_t mask : masks) {
    *out++ = run.items[hwy::Num0BitsBelowLS1Bit_Nonzero32(mask)];
    if (optional != 0) copy_few(run.optional.data(), optional, out);
    out += optional;
    *family++ = {counts[mask], run.base + bit_count(mask) - 1, 1, optional};
  }
}

constexpr FamilyKernels kFamilyKernels{write_subsets, write_extensions};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

const FamilyKernels& family_kernels(Isa isa) { return *TALLYSET_KERNEL(isa, kFamilyKernels); }

}  // namespace tallyset::kernels
#endif
