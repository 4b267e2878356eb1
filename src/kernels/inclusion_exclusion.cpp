#include "kernels/inclusion_exclusion.hpp"

#include "kernels/dispatch.hpp"
#include "tallyset/inclusion_exclusion.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/inclusion_exclusion.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<std::uint64_t, 8>;
using Vector = hn::Vec<Tag>;
constexpr std::size_t kLanes = hn::MaxLanes(Tag());

/// The passes whose pairs lie within one vector. For bit 2 of four lanes:
///
///     values       a    b    c    d
///     partners     c    d    a    b      lane ^ 2
///     result       a    b    c-a  d-b    where lane & 2
template <std::size_t kBit = 1>
HWY_INLINE Vector subtract_within(Vector values) {
  if constexpr (kBit >= kLanes) {
    return values;
  } else {
    const Tag tag;
    const auto lanes = hn::Iota(tag, 0);
    const auto bit = hn::Set(tag, kBit);
    const auto partners =
        hn::TableLookupLanes(values, hn::IndicesFromVec(tag, hn::Xor(lanes, bit)));
    return subtract_within<2 * kBit>(
        hn::Sub(values, hn::IfThenElseZero(hn::TestBit(lanes, bit), partners)));
  }
}

/// Does the passes between kWays vectors `stride` apart while they are in registers, so that up to
/// three passes cost one load and one store.
template <std::size_t kWays, bool kWithin>
HWY_INLINE void subtract_across(std::uint64_t* values, std::size_t stride) {
  const Tag tag;
  Vector vectors[kWays];  // NOLINT(*-avoid-c-arrays): std::array drops the vector's attributes.
  TALLYSET_UNROLL(8)
  for (std::size_t way = 0; way < kWays; ++way) {
    vectors[way] = hn::LoadU(tag, values + way * stride);
    if constexpr (kWithin) vectors[way] = subtract_within(vectors[way]);
  }
  TALLYSET_UNROLL(3)
  for (std::size_t bit = 1; bit < kWays; bit *= 2) {
    TALLYSET_UNROLL(8)
    for (std::size_t way = 0; way < kWays; ++way) {
      if ((way & bit) != 0) vectors[way] = hn::Sub(vectors[way], vectors[way ^ bit]);
    }
  }
  TALLYSET_UNROLL(8)
  for (std::size_t way = kWithin ? 0 : 1; way < kWays; ++way) {
    hn::StoreU(vectors[way], tag, values + way * stride);
  }
}

template <std::size_t kWays>
void subtract_parts(std::uint64_t* values, std::size_t size);

/// Finishes each part before it combines them, so all but the last passes run in cache.
void subtract_subsets(std::uint64_t* values, std::size_t size) {
  if (size < 8 * kLanes) {
    scalar_quick_inclusion_exclusion(std::span(values, size));
  } else if (size == 8 * kLanes) {
    subtract_across<8, true>(values, kLanes);
  } else if (size == 16 * kLanes) {
    subtract_parts<2>(values, size);
  } else if (size == 32 * kLanes) {
    subtract_parts<4>(values, size);
  } else {
    subtract_parts<8>(values, size);
  }
}

template <std::size_t kWays>
void subtract_parts(std::uint64_t* values, std::size_t size) {
  const std::size_t part = size / kWays;
  for (std::size_t way = 0; way < kWays; ++way) subtract_subsets(values + way * part, part);
  for (std::size_t at = 0; at < part; at += kLanes)
    subtract_across<kWays, false>(values + at, part);
}

constexpr InclusionExclusionKernels kInclusionExclusion{TALLYSET_TARGET_ISA, subtract_subsets};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

const InclusionExclusionKernels& inclusion_exclusion_kernels(Isa isa) {
  return *TALLYSET_KERNEL(isa, kInclusionExclusion);
}

}  // namespace tallyset::kernels
#endif
