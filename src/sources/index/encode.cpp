#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "sources/index/file_format.hpp"

namespace tallyset {
namespace {

void put(std::string& out, std::uint64_t value, std::size_t bytes) {
  out.append(reinterpret_cast<const char*>(&value), bytes);
}

void put_text(std::string& out, std::string_view text) {
  put(out, text.size(), 4);
  out += text;
}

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

void put_texts(std::string& out, const IndexHead& head) {
  for (Item item = 0; item < head.dictionary.size(); ++item) {
    put(out, head.dictionary.type(item) == LabelType::kInteger ? 1 : 0, 1);
    put_text(out, head.dictionary.label(item));
  }
  put(out, head.settings.size(), 4);
  for (const auto& [name, value] : head.settings) {
    put_text(out, name);
    put_text(out, value);
  }
  put(out, head.info.without.size(), 4);
  for (const std::string& label : head.info.without) put_text(out, label);
}

}  // namespace

std::uint64_t index_checksum(std::string_view bytes) {
  return XXH64(bytes.data(), bytes.size(), 0);
}

std::string encode_index(const IndexHead& head, const std::vector<PlainLevel>& levels) {
  const IndexInfo& info = head.info;
  unsigned item_bits = 8;
  for (std::size_t size = 2; size < levels.size(); ++size) {
    item_bits = std::max(item_bits, std::bit_ceil(bits_for(levels[size].items)));
  }

  std::string out(kIndexMagic);
  put(out, kIndexVersion, 4);
  put(out, std::ranges::find(kKindCodes, info.kind) - kKindCodes, 1);
  put(out, std::ranges::find(kBorderCodes, info.border) - kBorderCodes, 1);
  put(out, item_bits / 8, 2);
  put(out, 0, 8);  // the file's size, once it is known
  for (const std::uint64_t value : {head.basket_count, info.min_count, std::uint64_t{info.depth},
                                    std::uint64_t{info.max_size}, info.fingerprint}) {
    put(out, value, 8);
  }
  put(out, levels.size(), 8);

  std::vector<TrieLevel> layouts;
  for (std::size_t size = 0; size < levels.size(); ++size) {
    const TrieLevel& layout = layouts.emplace_back(layout_of(levels[size]));
    put(out, layout.size, 8);
    put(out, size < info.sets_by_size.size() ? info.sets_by_size[size] : 0, 8);
    for (const auto& field : {layout.first_child, layout.count, layout.hint}) {
      put(out, std::bit_width(field.mask), 1);
    }
  }
  put_texts(out, head);
  for (std::size_t size = 0; size < levels.size(); ++size) {
    if (size >= 2) put_items(out, levels[size], item_bits / 8);
    put_records(out, levels[size], layouts[size]);
  }

  const std::uint64_t file_size = out.size() + sizeof(std::uint64_t);
  std::memcpy(&out[kFileSizeOffset], &file_size, sizeof file_size);
  put(out, index_checksum(out), 8);
  return out;
}

}  // namespace tallyset
