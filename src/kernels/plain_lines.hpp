// Lines whose items stay in the order of the search. Included once for each target.
#if defined(TALLYSET_KERNELS_PLAIN_LINES) == defined(HWY_TARGET_TOGGLE)
#ifdef TALLYSET_KERNELS_PLAIN_LINES
#undef TALLYSET_KERNELS_PLAIN_LINES
#else
#define TALLYSET_KERNELS_PLAIN_LINES
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/buffers.hpp"
#include "kernels/line_copies.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {

/// 0, 1, 2, ...
alignas(kBufferSlack) inline constexpr auto kPlaces = [] {
  std::array<std::int8_t, kLabelMargin> places{};
  for (std::size_t at = 0; at < places.size(); ++at) places[at] = static_cast<std::int8_t>(at);
  return places;
}();

// A *head* is a list of labels that begins lines. Head r is that of the first r required items, and
// a family's other heads follow its first. Each member below also writes its head at the cursor,
// and returns the end.

/// Heads of any length, each copied from the line that first held it.
class LongHeads {
 public:
  explicit LongHeads(LineScratch& scratch) : heads_(scratch.prefixes.data()) { heads_[0] = {0, 0}; }

  [[nodiscard]] HWY_INLINE std::size_t most_bytes(const LineLabels& labels, const Family& family,
                                                  const Item* items) const {
    return heads_[family.kept].size + label_bytes(labels, items, family.added + family.optional);
  }
  HWY_INLINE char* put(std::size_t head, const Cursor& cursor) const {
    return copy<kOverrun>(cursor.out, cursor.base + heads_[head].start, heads_[head].size);
  }
  HWY_INLINE char* extend(std::size_t from, std::size_t to, std::string_view label,
                          const Cursor& cursor) {
    return keep(to, put_label(put(from, cursor), label), cursor);
  }
  HWY_INLINE char* begin(const LineLabels& labels, const Family& family, const Item* added,
                         const Cursor& cursor) {
    char* out = put(family.kept, cursor);
    for (std::size_t at = 0; at < family.added; ++at) {
      out = keep(family.kept + at + 1, put_label(out, label_of(labels, added[at])), cursor);
    }
    return out;
  }

 private:
  HWY_INLINE char* keep(std::size_t head, char* end, const Cursor& cursor) {
    heads_[head] = {static_cast<std::size_t>(cursor.out - cursor.base),
                    static_cast<std::size_t>(end - cursor.out)};
    return end;
  }

  LineScratch::Prefix* heads_;
};

/// Heads of up to kBytes. Loading text that several stores have just written stalls, so each is
/// kept whole in an aligned row, and a longer one is a blend of that row with the label loaded from
/// as far before its start as the head is long.
template <std::size_t kBytes>
class ShortHeads {
 public:
  explicit ShortHeads(LineScratch& scratch) {
    grow(scratch.prefix_texts, scratch.prefixes.size() * kBytes);
    grow(scratch.row_sizes, scratch.prefixes.size());
    rows_ = scratch.prefix_texts.data();
    sizes_ = scratch.row_sizes.data();
    sizes_[0] = 0;
  }

  static HWY_INLINE std::size_t most_bytes(const LineLabels& /*labels*/, const Family& /*family*/,
                                           const Item* /*items*/) {
    return kBytes;
  }
  HWY_INLINE char* put(std::size_t head, const Cursor& cursor) const {
    const std::size_t size = sizes_[head];
    move<kPart>(cursor.out, rows_ + head * kBytes);
    if (kBytes > kPart && size > kPart)
      move<kPart>(cursor.out + kPart, rows_ + head * kBytes + kPart);
    return cursor.out + size;
  }
  HWY_INLINE char* extend(std::size_t from, std::size_t to, std::string_view label,
                          const Cursor& cursor) {
    const hn::CappedTag<std::int8_t, kPart> tag;
    auto* const rows = reinterpret_cast<std::int8_t*>(rows_);
    const std::size_t size = sizes_[from];
    const auto* const shifted = reinterpret_cast<const std::int8_t*>(label.data()) - size;
    const auto last_kept = hn::Set(tag, static_cast<std::int8_t>(size - 1));
    for (std::size_t at = 0; at < kBytes; at += hn::Lanes(tag)) {
      const auto row =
          hn::IfThenElse(hn::Gt(hn::Load(tag, kPlaces.data() + at), last_kept),
                         hn::LoadU(tag, shifted + at), hn::Load(tag, rows + from * kBytes + at));
      hn::Store(row, tag, rows + to * kBytes + at);
      hn::StoreU(row, tag, reinterpret_cast<std::int8_t*>(cursor.out) + at);
      if (kBytes > kPart && at + hn::Lanes(tag) == kPart && size + label.size() <= kPart) break;
    }
    sizes_[to] = size + label.size();
    return cursor.out + size + label.size();
  }
  HWY_INLINE char* begin(const LineLabels& labels, const Family& family, const Item* added,
                         const Cursor& cursor) {
    if (HWY_UNLIKELY(family.added == 0)) return put(family.kept, cursor);
    std::size_t head = family.kept;
    char* out = extend(head, head + 1, label_of(labels, added[0]), cursor);
    for (std::size_t at = 1; HWY_UNLIKELY(at < family.added); ++at) {
      out = extend(head + at, head + at + 1, label_of(labels, added[at]), cursor);
    }
    return out;
  }

 private:
  /// Most heads are far shorter than the longest, so a second part is only written if needed.
  static constexpr std::size_t kPart = std::min(kBytes, kBufferSlack);

  char* rows_ = nullptr;
  std::size_t* sizes_ = nullptr;
};

/// Writes the lines of a family after its first, whose head is `first`. The first two optional
/// items and the ending make four *tails*, and the other optional items make more heads.
template <typename Heads>
HWY_INLINE char* write_other_lines(Heads heads, std::size_t first, ItemSpan optional,
                                   const LineLabels& labels, std::string_view ending,
                                   Cursor cursor) {
  std::array<std::string_view, 4> tails{ending};
  const auto write_tail = [&](std::size_t tail, auto... parts) HWY_ATTR {
    char* const start = heads.put(first, cursor);
    cursor.out = start;
    ((cursor.out = put_label(cursor.out, parts)), ...);
    cursor.out = put_label(cursor.out, ending);
    tails[tail] = {start, cursor.out};
  };
  write_tail(1, label_of(labels, optional[0]));
  if (optional.size() == 1) return cursor.out;
  write_tail(2, label_of(labels, optional[1]));
  write_tail(3, label_of(labels, optional[0]), label_of(labels, optional[1]));
  std::size_t done = 1;
  for (const Item item : optional.subspan(2)) {
    const std::string_view label = label_of(labels, item);
    for (std::size_t head = first; head < first + done; ++head) {
      cursor.out = put_label(heads.extend(head, head + done, label, cursor), ending);
      TALLYSET_UNROLL(3)
      for (std::size_t tail = 1; tail < tails.size(); ++tail) {
        cursor.out = copy<2 * kLabelBytes>(heads.put(head + done, cursor), tails[tail].data(),
                                           tails[tail].size());
        prefetch_write(cursor.out + kPrefetchBytes);
      }
    }
    done *= 2;
  }
  return cursor.out;
}

template <typename Heads>
Count write_plain_lines(const SetBatch batch, const LineLabels labels, LineEndings& endings,
                        LineScratch& scratch, TextBuffer& text) {
  Heads heads(scratch);
  const EndingTable table(batch, endings);
  Cursor cursor;
  cursor.open(text, 0);
  const Item* next = batch.items.data();
  Count lines = batch.families.size();
  for (const Family& family : batch.families) {
    const std::string_view ending = table.of(family);
    const std::size_t optional = family.optional;
    const std::size_t first = family.kept + family.added;
    const Item* const added = std::exchange(next, next + family.added + optional);
    cursor.need(text, (heads.most_bytes(labels, family, added) + ending.size()) << optional);
    cursor.out = put_label(heads.begin(labels, family, added, cursor), ending);
    if (optional == 0) continue;
    cursor.out =
        write_other_lines(heads, first, {next - optional, optional}, labels, ending, cursor);
    lines += (Count{1} << optional) - 1;
  }
  text.extend_to(cursor.out);
  return lines;
}

}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
