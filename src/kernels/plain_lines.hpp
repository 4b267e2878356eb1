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

/// Writes lines of any length. A prefix is copied from the line that first held it.
inline Count write_long_lines(const SetBatch batch, const LineLabels labels, LineEndings& endings,
                              LineScratch& scratch, TextBuffer& text) {
  LineScratch::Prefix* const prefixes = scratch.prefixes.data();
  std::size_t* const starts = scratch.line_starts.data();
  prefixes[0] = {0, 0};
  starts[0] = 0;
  Cursor cursor;
  cursor.open(text, 0);
  const Item* next = batch.items.data();
  Count lines = 0;
  for (const Family& stored : batch.families) {
    const Family family = stored;
    const LineScratch::Prefix kept = prefixes[family.kept];
    const std::string_view ending = ending_of(batch, stored, endings);
    const std::size_t longest =
        kept.size + label_bytes(labels, next, family.added + family.optional) + ending.size();
    cursor.need(text, longest << family.optional);

    char* const first = cursor.out;
    char* out = copy<kOverrun>(first, cursor.base + kept.start, kept.size);
    for (std::size_t size = family.kept + 1; size <= family.kept + family.added; ++size) {
      out = put_label(out, label_of(labels, *next++));
      prefixes[size] = {static_cast<std::size_t>(first - cursor.base),
                        static_cast<std::size_t>(out - first)};
    }
    out = put_label(out, ending);
    starts[1] = static_cast<std::size_t>(out - first);
    std::size_t done = 1;
    for (std::uint32_t j = 0; j < family.optional; ++j, done *= 2) {
      const std::string_view label = label_of(labels, *next++);
      for (std::size_t line = 0; line < done; ++line) {
        const std::size_t list_size = starts[line + 1] - starts[line] - ending.size();
        out = put_label(put_label(copy<kOverrun>(out, first + starts[line], list_size), label),
                        ending);
        starts[done + line + 1] = static_cast<std::size_t>(out - first);
      }
    }
    lines += done;
    cursor.out = out;
  }
  text.extend_to(cursor.out);
  return lines;
}

/// Writes lines whose labels fit in kBytes. Loading text that several stores have just written
/// stalls, so each list of labels is also kept whole in an aligned row, and a longer list is a
/// blend of that row with the label loaded from as far before its start as the list is long.
template <std::size_t kBytes>
Count write_short_lines(const SetBatch batch, const LineLabels labels, LineEndings& endings,
                        LineScratch& scratch, TextBuffer& text) {
  const hn::CappedTag<std::int8_t, std::min(kBytes, kBufferSlack)> tag;
  // Row r is the list of the first r required items. A family's other lines follow its first.
  const std::size_t row_count = scratch.prefixes.size() + scratch.line_starts.size();
  grow(scratch.prefix_texts, row_count * kBytes);
  grow(scratch.row_sizes, row_count);
  auto* const rows = reinterpret_cast<std::int8_t*>(scratch.prefix_texts.data());
  std::size_t* const sizes = scratch.row_sizes.data();
  sizes[0] = 0;
  Cursor cursor;
  cursor.open(text, 0);
  const auto extend_row = [&](std::size_t from, std::size_t to, std::string_view label) HWY_ATTR {
    const std::size_t size = sizes[from];
    const auto* const shifted = reinterpret_cast<const std::int8_t*>(label.data()) - size;
    const auto last_kept = hn::Set(tag, static_cast<std::int8_t>(size - 1));
    for (std::size_t at = 0; at < kBytes; at += hn::Lanes(tag)) {
      const auto row =
          hn::IfThenElse(hn::Gt(hn::Load(tag, kPlaces.data() + at), last_kept),
                         hn::LoadU(tag, shifted + at), hn::Load(tag, rows + from * kBytes + at));
      hn::Store(row, tag, rows + to * kBytes + at);
      hn::StoreU(row, tag, reinterpret_cast<std::int8_t*>(cursor.out) + at);
    }
    return sizes[to] = size + label.size();
  };

  const Item* next = batch.items.data();
  Count lines = 0;
  for (const Family& stored : batch.families) {
    const Family family = stored;
    const std::string_view ending = ending_of(batch, stored, endings);
    cursor.need(text, (kBytes + ending.size()) << family.optional);
    const std::size_t first = family.kept + family.added;
    std::size_t size = sizes[family.kept];
    if (HWY_UNLIKELY(family.added == 0)) {
      move<kBytes>(cursor.out, reinterpret_cast<const char*>(rows + first * kBytes));
    }
    for (std::size_t row = family.kept; row < first; ++row) {
      size = extend_row(row, row + 1, label_of(labels, *next++));
    }
    cursor.out = put_label(cursor.out + size, ending);
    std::size_t done = 1;
    for (std::uint32_t j = 0; j < family.optional; ++j, done *= 2) {
      const std::string_view label = label_of(labels, *next++);
      for (std::size_t row = first; row < first + done; ++row) {
        cursor.out = put_label(cursor.out + extend_row(row, row + done, label), ending);
      }
    }
    lines += done;
  }
  text.extend_to(cursor.out);
  return lines;
}

}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
