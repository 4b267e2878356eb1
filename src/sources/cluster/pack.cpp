// Packed baskets are their lengths, their weights if they have any, the width of an item in bytes,
// and the items.

#include <algorithm>
#include <cstring>

#include "sources/cluster/wire.hpp"
#include "tallyset/cluster.hpp"

namespace tallyset::cluster {
namespace {

template <typename Narrow>
void put_items(std::string& out, ItemSpan items) {
  Buffer<Narrow> narrow(items.size());
  std::transform(items.begin(), items.end(), narrow.begin(),
                 [](Item item) { return static_cast<Narrow>(item); });
  put_number(out, sizeof(Narrow));
  put_bytes(out, {reinterpret_cast<const char*>(narrow.data()), narrow.size() * sizeof(Narrow)});
}

template <typename Narrow>
void append_baskets(std::string_view lengths, std::string_view weights, std::string_view items,
                    ItemSpan numbers, std::size_t min_size, Baskets& baskets) {
  std::size_t left = items.size() / sizeof(Narrow);
  std::size_t end = baskets.items.size();
  baskets.items.resize(end + left);
  Item* const out = baskets.items.data();
  const char* next = items.data();
  WireReader weight_reader(weights);
  if (!weights.empty()) baskets.weights.resize(baskets.size(), 1);
  const bool weighted = !weights.empty() || !baskets.weights.empty();
  for (WireReader reader(lengths); !reader.done();) {
    const Count weight = weights.empty() ? 1 : weight_reader.number();
    const std::uint64_t length = reader.number();
    if (length > left) fail_damaged();
    left -= length;
    const std::size_t start = end;
    for (std::uint64_t i = 0; i < length; ++i, next += sizeof(Narrow)) {
      Narrow item = 0;
      std::memcpy(&item, next, sizeof(Narrow));
      const Item number = item < numbers.size() ? numbers[item] : kNoItem;
      out[end] = number;
      end += number != kNoItem ? 1 : 0;
    }
    if (end - start >= min_size) {
      baskets.offsets.push_back(end);
      if (weighted) baskets.weights.push_back(weight);
    } else {
      end = start;
    }
  }
  baskets.items.resize(end);
}

}  // namespace

std::string pack_baskets(const Baskets& baskets) {
  std::string lengths;
  for (std::size_t i = 0; i < baskets.size(); ++i) put_number(lengths, baskets[i].size());
  std::string weights;
  for (const Count weight : baskets.weights) put_number(weights, weight);
  Item all_bits = 0;
  for (const Item item : baskets.items) all_bits |= item;

  std::string out;
  put_bytes(out, lengths);
  put_bytes(out, weights);
  if (all_bits <= UINT8_MAX) {
    put_items<std::uint8_t>(out, baskets.items);
  } else if (all_bits <= UINT16_MAX) {
    put_items<std::uint16_t>(out, baskets.items);
  } else {
    put_items<Item>(out, baskets.items);
  }
  return out;
}

void unpack_baskets(std::string_view packed, ItemSpan numbers, std::size_t min_size,
                    Baskets& baskets) {
  WireReader reader(packed);
  const std::string_view lengths = reader.bytes();
  const std::string_view weights = reader.bytes();
  const std::uint64_t width = reader.number();
  const std::string_view items = reader.bytes();
  if (width == sizeof(std::uint8_t)) {
    append_baskets<std::uint8_t>(lengths, weights, items, numbers, min_size, baskets);
  } else if (width == sizeof(std::uint16_t)) {
    append_baskets<std::uint16_t>(lengths, weights, items, numbers, min_size, baskets);
  } else if (width == sizeof(Item)) {
    append_baskets<Item>(lengths, weights, items, numbers, min_size, baskets);
  } else {
    fail_damaged();
  }
}

}  // namespace tallyset::cluster
