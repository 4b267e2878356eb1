#include "baskets/item_order.hpp"

#include <algorithm>
#include <atomic>
#include <string_view>
#include <utility>
#include <vector>

#include "base/distribute.hpp"
#include "baskets/label_order.hpp"

namespace tallyset {
namespace {

using Entries = std::span<const DictionaryEntry>;

bool is_in_byte_order(Entries entries, Context* context) {
  std::atomic<bool> sorted{true};
  for_each_run(entries.size(), kLabelsPerTask, context, [&](Run run, unsigned /*worker*/) {
    // Each run overlaps the next by one.
    const Entries some = entries.first(std::min(run.end + 1, entries.size())).subspan(run.first);
    if (!std::ranges::is_sorted(some, {}, &DictionaryEntry::label)) sorted = false;
  });
  return sorted;
}

/// How many bytes all the labels begin with.
std::size_t shared_bytes(Entries entries, Context* context) {
  std::vector<std::size_t> shared((entries.size() + kLabelsPerTask - 1) / kLabelsPerTask);
  for_each_run(entries.size(), kLabelsPerTask, context, [&](Run run, unsigned /*worker*/) {
    std::string_view start = entries[0].label;
    for (std::size_t at = run.first; at < run.end; ++at) {
      while (!entries[at].label.starts_with(start)) start.remove_suffix(1);
    }
    shared[run.first / kLabelsPerTask] = start.size();
  });
  return std::ranges::min(shared);
}

/// Empty if the entries are in that order already.
Buffer<Keyed> order_by_bytes(Entries entries, Context* context) {
  if (is_in_byte_order(entries, context)) return {};
  const auto label_at = [&](std::size_t position) { return entries[position].label; };
  Buffer<Keyed> keyed(entries.size());
  const auto put = [&](std::size_t position, std::size_t place) {
    keyed[place].position = static_cast<std::uint32_t>(position);
  };
  if (entries.size() <= kLabelsPerTask) {
    for (std::size_t position = 0; position < entries.size(); ++position) put(position, position);
    sort_by_bytes(keyed, label_at);
    return keyed;
  }
  // Labels such as product codes often begin alike, and the bytes that tell them apart come later.
  const std::size_t shared = shared_bytes(entries, context);
  const auto key_of = [&](std::size_t position) {
    return byte_order_key(label_at(position), shared);
  };
  const Splitters<std::uint64_t> cuts(entries.size(), key_of);
  const std::vector<std::size_t> ends = distribute(
      entries.size(), Splitters<std::uint64_t>::kBuckets, context,
      [&](std::size_t position) { return cuts.bucket_of(key_of(position)); }, put);
  for_each_run(ends.size(), 1, context, [&](Run bucket, unsigned /*worker*/) {
    sort_by_bytes(bucket_span(keyed, ends, bucket.first), label_at, shared);
  });
  return keyed;
}

}  // namespace

// Many items mean many small counts, which take a counting sort. The larger ones share its first
// bucket.
Buffer<std::uint32_t> item_order(Entries entries, Context* context) {
  const Buffer<Keyed> by_bytes = order_by_bytes(entries, context);
  const auto position_at = [&](std::size_t at) {
    return by_bytes.empty() ? static_cast<std::uint32_t>(at) : by_bytes[at].position;
  };
  const Count large = std::min<Count>(entries.size(), (1U << 12U) - 1);
  Buffer<std::uint32_t> order(entries.size());
  const std::vector<std::size_t> ends = distribute(
      entries.size(), large + 1, context,
      [&](std::size_t at) { return large - std::min(entries[position_at(at)].count, large); },
      [&](std::size_t at, std::size_t place) { order[place] = position_at(at); });
  std::ranges::sort(bucket_span(order, ends, 0), {}, [&](std::uint32_t position) {
    return std::pair(~entries[position].count, entries[position].label);
  });
  return order;
}

}  // namespace tallyset
