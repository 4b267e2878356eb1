// Lines in label order for a batch of few distinct items, as dense data gives. The *stencil* is the
// line that holds them all, and every other line is some of its bytes:
//
//     stencil    ["a","b","c","d",
//     mask       1 1111 0000 1111 0000
//     line       ["a","c",              whose last byte becomes ], before the ending
//
// Only AVX-512 can pack bytes under a mask, so this is included for that target alone.
#pragma once

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <optional>

#include "kernels/line_copies.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {

/// A line costs a step for each 64 bytes of the stencil. Past this many, insertions are cheaper.
inline constexpr std::size_t kMostStencilParts = 8;
inline constexpr std::size_t kPartBytes = 64;

/// The distinct items of a batch by rank, unless their labels take more than `most_bytes`.
/// scratch.places then has each one's position.
inline std::optional<ItemSpan> few_items(const SetBatch& batch, const LineLabels& labels,
                                         std::size_t most_bytes, LineScratch& scratch) {
  std::vector<Item>& distinct = scratch.stencil_items;
  for (const Item item : distinct) scratch.places[item] = 0;
  distinct.clear();
  std::size_t bytes = 0;
  for (const Item item : batch.items) {
    if (HWY_LIKELY(item < scratch.places.size() && scratch.places[item] != 0)) continue;
    bytes += label_of(labels, item).size();
    if (bytes > most_bytes) return std::nullopt;
    if (item >= scratch.places.size()) scratch.places.resize(2 * std::size_t{item} + 1, 0);
    scratch.places[item] = 1;
    distinct.push_back(item);
  }
  sort_by_rank(distinct, labels.ranks);
  for (std::uint32_t at = 0; at < distinct.size(); ++at) scratch.places[distinct[at]] = at + 1;
  return distinct;
}

template <std::size_t kParts>
Count write_through_stencil(const SetBatch batch, const LineLabels& labels,
                            std::string_view opening, LineEndings& endings, LineScratch& scratch,
                            TextBuffer& text) {
  using Mask = std::array<std::uint64_t, kParts>;
  alignas(kPartBytes) std::array<char, kParts * kPartBytes> stencil{};
  std::size_t size = 0;
  const auto add = [&](std::string_view label) {
    Mask mask{};
    for (const char byte : label) {
      mask[size / kPartBytes] |= std::uint64_t{1} << size % kPartBytes;
      stencil[size++] = byte;
    }
    return mask;
  };
  // The masks of the items by place, and those of the prefixes and then a family's other lines.
  std::vector<Mask> item_masks = {add(opening)};
  for (const Item item : scratch.stencil_items) item_masks.push_back(add(label_of(labels, item)));
  std::vector<Mask> line_masks(scratch.prefixes.size(), item_masks[0]);
  const Mask* const of_items = item_masks.data();
  Mask* const of_lines = line_masks.data();
  const std::uint32_t* const places = scratch.places.data();
  const auto extend = [&](std::size_t from, std::size_t to, const Mask& item) HWY_ATTR {
    for (std::size_t part = 0; part < kParts; ++part) {
      of_lines[to][part] = of_lines[from][part] | item[part];
    }
  };

  const EndingTable table(batch, endings);
  Cursor cursor;
  cursor.open(text, 0);
  const auto write = [&](const Mask mask, std::string_view ending) HWY_ATTR {
    char* out = cursor.out;
    TALLYSET_UNROLL(8)
    for (std::size_t part = 0; part < kParts; ++part) {
      const __m512i bytes = _mm512_load_si512(stencil.data() + part * kPartBytes);
      _mm512_storeu_si512(out, _mm512_maskz_compress_epi8(mask[part], bytes));
      out += hwy::PopCount(mask[part]);
    }
    out[-1] = ']';
    cursor.out = copy<2 * kLabelBytes>(out, ending.data(), ending.size());
    prefetch_write(out + kPrefetchBytes);
    prefetch_write(out + kPrefetchBytes + kPartBytes);
  };
  const Item* next = batch.items.data();
  Count lines = 0;
  for (const Family& stored : batch.families) {
    const Family family = stored;
    const std::string_view ending = table.of(stored);
    cursor.make_room(text, (size + ending.size()) << family.optional);
    const std::size_t first = family.kept + family.added;
    for (std::size_t at = family.kept; at < first; ++at)
      extend(at, at + 1, of_items[places[*next++]]);
    write(of_lines[first], ending);
    std::size_t done = 1;
    for (std::uint32_t j = 0; j < family.optional; ++j, done *= 2) {
      const Mask item = of_items[places[*next++]];
      for (std::size_t line = first; line < first + done; ++line) {
        extend(line, line + done, item);
        write(of_lines[line + done], ending);
      }
    }
    lines += done;
  }
  text.extend_to(cursor.out);
  return lines;
}

/// Writes a batch without the empty set, if its items are few enough.
inline std::optional<Count> write_stencilled(const SetBatch& batch, const LineLabels& labels,
                                             std::string_view opening, LineEndings& endings,
                                             LineScratch& scratch, TextBuffer& text) {
  const auto items =
      few_items(batch, labels, kMostStencilParts * kPartBytes - opening.size(), scratch);
  if (!items) return std::nullopt;
  std::size_t bytes = opening.size();
  for (const Item item : *items) bytes += label_of(labels, item).size();
  const auto write = bytes <= 2 * kPartBytes   ? write_through_stencil<2>
                     : bytes <= 3 * kPartBytes ? write_through_stencil<3>
                     : bytes <= 4 * kPartBytes ? write_through_stencil<4>
                     : bytes <= 6 * kPartBytes ? write_through_stencil<6>
                                               : write_through_stencil<kMostStencilParts>;
  return write(batch, labels, opening, endings, scratch, text);
}

}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
