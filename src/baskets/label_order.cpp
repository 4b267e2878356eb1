#include "baskets/label_order.hpp"

#include <array>
#include <numeric>
#include <utility>

#include "base/tuning.hpp"

namespace tallyset {

void sort_keyed(std::span<Keyed> values) {
  if (values.size() <= tuning::kFewKeys) {
    std::ranges::sort(values, {}, &Keyed::key);
    return;
  }

  // A radix sort from the lowest byte, skipping the bytes that all keys share.
  std::uint64_t varying = 0;
  for (const Keyed& value : values) varying |= value.key ^ values[0].key;
  Buffer<Keyed> spare(varying == 0 ? 0 : values.size());
  std::span<Keyed> from = values;
  std::span<Keyed> to = spare;
  for (unsigned shift = 0; shift < 64; shift += 8) {
    const auto digit = [shift](std::uint64_t key) { return (key >> shift) & 0xFFU; };
    if (digit(varying) == 0) continue;
    std::array<std::size_t, 256> next{};
    for (const Keyed& value : from) ++next[digit(value.key)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    for (const Keyed& value : from) to[next[digit(value.key)]++] = value;
    std::swap(from, to);
  }
  if (from.data() != values.data()) std::ranges::copy(from, values.begin());
}

}  // namespace tallyset
