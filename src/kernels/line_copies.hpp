// The copies that lines are made of. Included once for each target, as lanes.hpp is.
#if defined(TALLYSET_KERNELS_LINE_COPIES) == defined(HWY_TARGET_TOGGLE)
#ifdef TALLYSET_KERNELS_LINE_COPIES
#undef TALLYSET_KERNELS_LINE_COPIES
#else
#define TALLYSET_KERNELS_LINE_COPIES
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

#include "kernels/lines.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// How far past its end a copy may read and write.
inline constexpr std::size_t kOverrun = 128;
inline constexpr std::size_t kLabelBytes = 16;
inline constexpr std::size_t kPrefetchBytes = 1024;

template <std::size_t kBytes>
HWY_INLINE void move(char* to, const char* from) {
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  for (std::size_t at = 0; at < kBytes; at += 16) std::memmove(to + at, from + at, 16);
#else
  const hn::CappedTag<std::uint8_t, kBytes> tag;
  for (std::size_t at = 0; at < kBytes; at += hn::Lanes(tag)) {
    hn::StoreU(hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(from + at)), tag,
               reinterpret_cast<std::uint8_t*>(to + at));
  }
#endif
}

/// `from` is in another buffer, or ends by `to`.
template <std::size_t kUsualBytes>
HWY_INLINE char* copy(char* to, const char* from, std::size_t size) {
  constexpr std::size_t kStep = std::min<std::size_t>(2 * kUsualBytes, kBufferSlack);
  move<kUsualBytes>(to, from);
  if (HWY_UNLIKELY(size > kUsualBytes)) {
    for (std::size_t at = kUsualBytes; at < size; at += kStep) move<kStep>(to + at, from + at);
  }
  return to + size;
}

HWY_INLINE std::string_view label_of(const LineLabels& labels, Item item) {
  return {labels.text + labels.offsets[item], labels.offsets[item + 1] - labels.offsets[item]};
}

HWY_INLINE char* put_label(char* to, std::string_view label) {
  return copy<kLabelBytes>(to, label.data(), label.size());
}

/// At least the bytes of these items' labels.
HWY_INLINE std::size_t label_bytes(const LineLabels& labels, const Item* items, std::size_t size) {
  if (HWY_LIKELY(labels.longest <= kOverrun)) return size * labels.longest;
  std::size_t bytes = 0;
  for (std::size_t at = 0; at < size; ++at) bytes += label_of(labels, items[at]).size();
  return bytes;
}

/// The endings of a batch's families. Each lasts until the next is asked for.
class EndingTable {
 public:
  EndingTable(const SetBatch& batch, LineEndings& endings)
      : batch_(batch),
        has_bounds_(!batch.bounds.empty()),
        endings_(endings),
        table_(endings.table()) {}

  [[nodiscard]] HWY_INLINE std::string_view of(const Family& family) const {
    if (HWY_UNLIKELY(has_bounds_)) {
      return endings_.of(family.count, batch_.bounds[&family - batch_.families.data()]);
    }
    const std::size_t slot = family.count & table_.mask;
    if (HWY_UNLIKELY(table_.keys[slot].count != family.count)) endings_.remember(family.count);
    return {table_.texts + slot * table_.stride, table_.keys[slot].size};
  }

 private:
  const SetBatch& batch_;
  bool has_bounds_;
  LineEndings& endings_;
  LineEndings::Table table_;
};

/// The end of a TextBuffer, held in registers.
struct Cursor {
  char* base = nullptr;
  char* out = nullptr;
  char* limit = nullptr;

  HWY_INLINE void open(TextBuffer& text, std::size_t bytes) {
    out = text.room(bytes + 2 * kOverrun);
    base = out - text.size();
    limit = base + text.capacity() - 2 * kOverrun;
  }
  HWY_INLINE void make_room(TextBuffer& text, std::size_t bytes) {
    if (HWY_LIKELY(static_cast<std::size_t>(limit - out) >= bytes)) return;
    text.extend_to(out);
    open(text, bytes);
  }
  /// Also fetches ahead: a batch's text outgrows the first-level cache, and stores finish in order.
  HWY_INLINE void need(TextBuffer& text, std::size_t bytes) {
    prefetch_write(out + kPrefetchBytes);
    prefetch_write(out + kPrefetchBytes + kBufferSlack);
    make_room(text, bytes);
  }
};

}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
