#include <algorithm>
#include <bit>
#include <cstring>

#include "sources/index/file_format.hpp"
#include "sources/index/sections.hpp"

namespace tallyset {
namespace {

template <typename Values>
unsigned bits_for(const Values& values) {
  std::uint64_t all = 0;
  for (const auto value : values) all |= value;
  return std::bit_width(all);
}

TrieLevel layout_of(const PlainLevel& level) {
  TrieLevel layout;
  layout.size = static_cast<std::uint32_t>(level.counts.size());
  layout.set_widths(bits_for(level.first_children), bits_for(level.counts), bits_for(level.hints));
  return layout;
}

void put_items(std::string& out, const PlainLevel& level, unsigned item_bytes) {
  const std::size_t start = out.size();
  const std::size_t bytes = level.items.size() * item_bytes;
  out.resize(start + bytes + sizeof(Item));
  for (std::size_t index = 0; index < level.items.size(); ++index) {
    std::memcpy(&out[start + index * item_bytes], &level.items[index], sizeof(Item));
  }
  out.resize(start + bytes);
}

void put_records(std::string& out, const PlainLevel& level, const TrieLevel& layout) {
  const std::size_t start = out.size();
  out.resize(start + layout.record_bytes() + sizeof(std::uint64_t));
  char* next = &out[start];
  std::uint64_t pending = 0;
  unsigned pending_bits = 0;
  const auto add = [&](std::uint64_t value, unsigned bits) {
    pending |= value << pending_bits;
    pending_bits += bits;
    std::memcpy(next, &pending, sizeof pending);
    next += pending_bits / 8;
    pending >>= pending_bits / 8 * 8;
    pending_bits %= 8;
  };
  for (std::size_t index = 0; index < layout.size; ++index) {
    add(level.first_children[index], layout.count.offset);
    add(level.counts[index], layout.hint.offset - layout.count.offset);
    add(level.hints[index], layout.record_bits - layout.hint.offset);
  }
  add(level.first_children.back(), layout.count.offset);
  out.resize(start + layout.record_bytes());
}

}  // namespace

std::string encode_index(const IndexHead& head, const std::vector<PlainLevel>& levels) {
  const IndexInfo& info = head.info;
  unsigned item_bits = 8;
  for (std::size_t size = 2; size < levels.size(); ++size) {
    item_bits = std::max(item_bits, std::bit_ceil(bits_for(levels[size].items)));
  }

  std::string out = begin_file({info, head.basket_count, item_bits / 8});
  put_fixed(out, levels.size(), 8);

  std::vector<TrieLevel> layouts;
  for (std::size_t size = 0; size < levels.size(); ++size) {
    const TrieLevel& layout = layouts.emplace_back(layout_of(levels[size]));
    put_fixed(out, layout.size, 8);
    put_fixed(out, size < info.sets_by_size.size() ? info.sets_by_size[size] : 0, 8);
    for (const auto& field : {layout.first_child, layout.count, layout.hint}) {
      put_fixed(out, std::bit_width(field.mask), 1);
    }
  }
  put_labels(out, head.dictionary);
  put_settings(out, head.settings);
  put_varint(out, info.without.size());
  for (const std::string& key : info.without) put_text(out, key);
  put_facts(out, head.dictionary, NameCounts::kLeaveOut);
  put_size_classes(out, head.sizes);
  for (std::size_t size = 0; size < levels.size(); ++size) {
    if (size >= 2) put_items(out, levels[size], item_bits / 8);
    put_records(out, levels[size], layouts[size]);
  }
  seal_file(out);
  return out;
}

}  // namespace tallyset
