#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/tuning.hpp"
#include "tallyset/buffer.hpp"
#include "tallyset/context.hpp"

namespace tallyset {

/// A position in some list, with the number to sort it by.
struct Keyed {
  std::uint64_t key;
  std::uint32_t position;
};

/// Sorts by rising key. With a context it takes all threads.
void sort_keyed(std::span<Keyed> values, Context* context = nullptr);

/// The eight bytes of `label` from `depth` on, as a number that orders as they do.
inline std::uint64_t byte_order_key(std::string_view label, std::size_t depth) {
  std::uint64_t key = 0;
  for (std::size_t at = depth; at < depth + 8; ++at) {
    key = key << 8U | (at < label.size() ? static_cast<unsigned char>(label[at]) : 0U);
  }
  return key;
}

/// Sorts by the bytes of `label_at(position)`, which all agree before `depth`. Overwrites the keys.
template <typename LabelAt>
void sort_by_bytes(std::span<Keyed> values, const LabelAt& label_at, std::size_t depth = 0) {
  constexpr std::size_t kDeepest = 64;
  if (values.size() <= tuning::kFewLabels || depth >= kDeepest) {
    std::ranges::sort(values, {}, [&](const Keyed& value) { return label_at(value.position); });
    return;
  }
  for (Keyed& value : values) value.key = byte_order_key(label_at(value.position), depth);
  sort_keyed(values);
  for (std::size_t first = 0, last = 0; first < values.size(); first = last) {
    while (last < values.size() && values[last].key == values[first].key) ++last;
    if (last - first > 1) sort_by_bytes(values.subspan(first, last - first), label_at, depth + 8);
  }
}

}  // namespace tallyset
