// A line is never built item by item. It is a copy of text that is already there, with one label
// put in. Copies move a fixed number of bytes and run past the end, where the next copy overwrites
// them, so their lengths cause no branches. A family doubles with each optional item:
//
//     required a b, optional x y      a b (7)
//     copy line 0, put in x           a b x (7)
//     copy lines 0 and 1, put in y    a b y (7)
//                                     a b x y (7)

#include "kernels/lines.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lines.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/plain_lines.hpp"
#include "kernels/sorted_lines.hpp"
#if HWY_TARGET == HWY_AVX3_DL
#include "kernels/stencil_lines.hpp"
#endif

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

struct Sizes {
  std::uint32_t least_required = ~0U;
  std::uint32_t largest = 0;
};

/// Makes room in `scratch` for the batch's largest set and family.
Sizes fit_scratch(const SetBatch& batch, LineScratch& scratch) {
  Sizes sizes;
  std::uint32_t optional = 0;
  for (const Family& family : batch.families) {
    sizes.least_required = std::min(sizes.least_required, family.kept + family.added);
    sizes.largest = std::max(sizes.largest, family.kept + family.added + family.optional);
    optional = std::max(optional, family.optional);
  }
  const std::size_t lines = std::size_t{1} << optional;
  scratch.prefixes.resize(
      std::max<std::size_t>(scratch.prefixes.size(), sizes.largest + lines + 1));
  scratch.items.resize(scratch.prefixes.size());
  scratch.line_starts.resize(std::max(scratch.line_starts.size(), lines + 1));
  scratch.shifts.resize(scratch.line_starts.size());
  return sizes;
}

Count write_plain(const SetBatch& batch, const LineLabels& labels, LineEndings& endings,
                  LineScratch& scratch, TextBuffer& text) {
  const std::size_t most_bytes = fit_scratch(batch, scratch).largest * labels.longest;
  constexpr bool kHasVectors = HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128;
  const auto write = !kHasVectors || most_bytes > kLabelMargin ? write_plain_lines<LongHeads>
                     : most_bytes <= 32                        ? write_plain_lines<ShortHeads<32>>
                     : most_bytes <= 64                        ? write_plain_lines<ShortHeads<64>>
                                        : write_plain_lines<ShortHeads<kLabelMargin>>;
  return write(batch, labels, endings, scratch, text);
}

Count write_sorted(const SetBatch& batch, const LineLabels& labels, std::string_view opening,
                   LineEndings& endings, LineScratch& scratch, TextBuffer& text) {
  [[maybe_unused]] const Sizes sizes = fit_scratch(batch, scratch);
#if HWY_TARGET == HWY_AVX3_DL
  if (sizes.least_required != 0) {
    if (const auto lines = write_stencilled(batch, labels, opening, endings, scratch, text)) {
      return *lines;
    }
  }
#endif
  const std::size_t before = text.size();
  const Count lines =
      scratch.usual_bytes <= 128
          ? SortedLines<64>(labels, opening, scratch).write(batch, endings, text)
          : SortedLines<kOverrun>(labels, opening, scratch).write(batch, endings, text);
  if (lines != 0) scratch.usual_bytes = (text.size() - before) / lines;
  return lines;
}

constexpr LineKernels kLineKernels{TALLYSET_TARGET_ISA, write_plain, write_sorted};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

const LineKernels& line_kernels(Isa isa) { return *TALLYSET_KERNEL(isa, kLineKernels); }

void sort_by_rank(std::span<Item> items, const std::uint32_t* ranks) {
  std::ranges::sort(items, {}, [ranks](Item item) { return ranks[item]; });
}

LineEndings::LineEndings(std::size_t slots, std::size_t stride)
    : mask_(slots - 1), stride_(stride), keys_(slots), texts_(slots * stride), latest_(kMostBytes) {
  // No count has the low bits of the next slot.
  for (std::size_t slot = 0; slot < slots; ++slot) keys_[slot].count = slot + 1;
}

std::string_view LineEndings::of(Count count, const Interval& bounds) {
  return {latest_.data(), write(latest_.data(), count, &bounds)};
}

void LineEndings::remember(Count count) {
  const std::size_t slot = count & mask_;
  const auto size =
      static_cast<std::size_t>(write(latest_.data(), count, nullptr) - latest_.data());
  std::memcpy(texts_.data() + slot * stride_, latest_.data(), size);
  keys_[slot] = {count, size};
}

}  // namespace tallyset::kernels
#endif
