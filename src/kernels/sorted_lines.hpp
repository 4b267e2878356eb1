// Lines whose items are in label order. Included once for each target.
#if defined(TALLYSET_KERNELS_SORTED_LINES) == defined(HWY_TARGET_TOGGLE)
#ifdef TALLYSET_KERNELS_SORTED_LINES
#undef TALLYSET_KERNELS_SORTED_LINES
#else
#define TALLYSET_KERNELS_SORTED_LINES
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/tuning.hpp"
#include "kernels/line_copies.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {

/// Writes lines whose items are in label order. It keeps the sorted text of each prefix of the
/// required items. A label goes in after the bytes of all labels of lower rank.
template <std::size_t kLineBytes>
class SortedLines {
 public:
  SortedLines(const LineLabels& labels, std::string_view opening, LineScratch& scratch)
      : labels_(labels),
        opening_(opening),
        scratch_(scratch),
        prefixes_(scratch.prefixes.data()),
        items_(scratch.items.data()) {
    fit_prefix_text(opening.size());
    std::ranges::copy(opening, scratch.prefix_texts.data());
    prefixes_[0] = {0, opening.size()};
  }

  Count write(const SetBatch batch, LineEndings& endings, TextBuffer& text) {
    const EndingTable table(batch, endings);
    Cursor cursor;
    cursor.open(text, 0);
    const Item* next = batch.items.data();
    Count lines = 0;
    for (const Family& stored : batch.families) {
      const Family family = stored;
      const std::size_t size = family.kept + family.added;
      for (std::size_t at = family.kept; at < size; ++at) items_[at] = *next++;
      built_ = std::min<std::size_t>(built_, family.kept);
      // Sets that were sorted before come in label order, and need no insertions.
      const bool usual = size - 1 < tuning::kMostPrefixTexts &&
                         !(size > built_ + 2 && family.optional == 0 && is_in_order(size));
      built_ = std::min(built_, usual ? size - 1 : 0);
      while (usual && built_ < size - 1) build_prefix();

      const std::string_view ending = table.of(stored);
      const std::size_t longest = prefixes_[built_].size + ending.size() + 1 +
                                  label_bytes(labels_, items_ + built_, size - built_) +
                                  label_bytes(labels_, next, family.optional);
      cursor.need(text, longest << family.optional);
      char* const first = cursor.out;
      char* const list_end = usual ? extend_prefix(first) : write_whole(first, size);
      cursor.out = copy<kBufferSlack>(list_end, ending.data(), ending.size());
      if (family.optional != 0) {
        cursor.out = double_lines(first, cursor.out, size, {next, family.optional}, ending.size());
        next += family.optional;
      }
      if (HWY_UNLIKELY(size == 0)) {
        // The empty set has no separator to give up.
        std::memmove(list_end + 1, list_end, static_cast<std::size_t>(cursor.out++ - list_end));
        *list_end = ']';
      } else {
        list_end[-1] = ']';
      }
      lines += Count{1} << family.optional;
    }
    text.extend_to(cursor.out);
    return lines;
  }

 private:
  static HWY_INLINE char* insert(char* to, const char* from, std::size_t size, std::size_t place,
                                 std::string_view label) {
    char* const tail = put_label(copy<kLineBytes>(to, from, place), label);
    return copy<kLineBytes>(tail, from + place, size - place);
  }

  /// Where a label of this rank goes in the text of the longest built prefix.
  [[nodiscard]] HWY_INLINE std::size_t place_in_prefix(std::uint32_t rank) const {
    // Ranks are compared as signed numbers, so they are kept with their top bit flipped.
    const hn::CappedTag<std::int32_t, kRanksPerStep> tag;
    const auto limit = hn::Set(tag, signed_rank(rank));
    auto bytes = hn::Zero(tag);
    for (std::size_t at = 0; at < built_; at += hn::Lanes(tag)) {
      const auto before =
          hn::And(hn::Lt(hn::LoadU(tag, ranks_.data() + at), limit), hn::FirstN(tag, built_ - at));
      bytes = hn::Add(bytes, hn::IfThenElseZero(before, hn::LoadU(tag, lengths_.data() + at)));
    }
    return opening_.size() + static_cast<std::size_t>(hn::GetLane(hn::SumOfLanes(tag, bytes)));
  }

  static HWY_INLINE std::int32_t signed_rank(std::uint32_t rank) {
    return static_cast<std::int32_t>(rank ^ 0x80000000U);
  }

  [[nodiscard]] HWY_INLINE std::size_t bytes_before(Item item, std::uint32_t rank) const {
    return label_of(labels_, item).size() * (labels_.ranks[item] < rank ? 1 : 0);
  }

  /// Writes the longest built prefix with the next item.
  HWY_INLINE char* extend_prefix(char* to) const {
    const Item item = items_[built_];
    const LineScratch::Prefix prefix = prefixes_[built_];
    return insert(to, scratch_.prefix_texts.data() + prefix.start, prefix.size,
                  place_in_prefix(labels_.ranks[item]), label_of(labels_, item));
  }

  HWY_INLINE void fit_prefix_text(std::size_t end) {
    if (HWY_UNLIKELY(end + 2 * kOverrun > scratch_.prefix_texts.size())) {
      scratch_.prefix_texts.resize(2 * (end + 2 * kOverrun));
    }
  }

  HWY_INLINE void build_prefix() {
    const Item item = items_[built_];
    const std::size_t length = label_of(labels_, item).size();
    const LineScratch::Prefix shorter = prefixes_[built_];
    const LineScratch::Prefix longer{shorter.start + shorter.size + kOverrun,
                                     shorter.size + length};
    fit_prefix_text(longer.start + longer.size);
    extend_prefix(scratch_.prefix_texts.data() + longer.start);
    ranks_[built_] = signed_rank(labels_.ranks[item]);
    lengths_[built_] = static_cast<std::int32_t>(length);
    prefixes_[++built_] = longer;
  }

  [[nodiscard]] HWY_INLINE bool is_in_order(std::size_t size) const {
    for (std::size_t at = 1; at < size; ++at) {
      if (labels_.ranks[items_[at - 1]] > labels_.ranks[items_[at]]) return false;
    }
    return true;
  }

  char* write_whole(char* out, std::size_t size) {
    ItemSpan sorted(items_, size);
    if (size > tuning::kMostPrefixTexts) {
      scratch_.sorted_items.assign(items_, items_ + size);
      sort_by_rank(scratch_.sorted_items, labels_.ranks);
      sorted = scratch_.sorted_items;
    }
    out = copy<kLabelBytes>(out, scratch_.prefix_texts.data(), opening_.size());
    for (const Item item : sorted) out = put_label(out, label_of(labels_, item));
    return out;
  }

  /// Adds a family's other lines after its first, [first, out), and closes their lists.
  HWY_INLINE char* double_lines(char* first, char* out, std::size_t size, ItemSpan optional,
                                std::size_t ending_size) {
    std::size_t* const starts = scratch_.line_starts.data();
    std::size_t* const shifts = scratch_.shifts.data();
    starts[0] = 0;
    starts[1] = static_cast<std::size_t>(out - first);
    std::size_t done = 1;
    for (std::size_t j = 0; j < optional.size(); ++j, done *= 2) {
      const std::uint32_t rank = labels_.ranks[optional[j]];
      shifts[0] = place_in_prefix(rank);
      for (std::size_t at = built_; at < size; ++at) shifts[0] += bytes_before(items_[at], rank);
      for (std::size_t i = 0, known = 1; i < j; ++i, known *= 2) {
        const std::size_t shift = bytes_before(optional[i], rank);
        for (std::size_t line = 0; line < known; ++line)
          shifts[known + line] = shifts[line] + shift;
      }
      const std::string_view label = label_of(labels_, optional[j]);
      for (std::size_t line = 0; line < done; ++line) {
        out =
            insert(out, first + starts[line], starts[line + 1] - starts[line], shifts[line], label);
        starts[done + line + 1] = static_cast<std::size_t>(out - first);
      }
    }
    for (std::size_t line = 2; line <= done; ++line) first[starts[line] - ending_size - 1] = ']';
    return out;
  }

  static constexpr std::size_t kRanksPerStep = 16;

  LineLabels labels_;
  std::string_view opening_;
  LineScratch& scratch_;
  LineScratch::Prefix* prefixes_;
  Item* items_;
  /// The leading required items whose prefixes have their text, with their ranks and lengths.
  std::size_t built_ = 0;
  std::array<std::int32_t, tuning::kMostPrefixTexts + kRanksPerStep> ranks_{};
  std::array<std::int32_t, tuning::kMostPrefixTexts + kRanksPerStep> lengths_{};
};

}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
