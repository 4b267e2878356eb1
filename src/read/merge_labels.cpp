#include "read/merge_labels.hpp"

#include <xxhash.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/tuning.hpp"

namespace tallyset::reading {
namespace {

constexpr std::size_t kMostShards = 256;

/// Each label's shard, which depends on its bytes alone.
Buffer<std::uint8_t> assign_shards(const Labels& labels, std::size_t shards) {
  Buffer<std::uint8_t> shard_of(labels.size());
  for (std::size_t code = 0; code < labels.size(); ++code) {
    const std::uint64_t hash = XXH3_64bits(labels[code].data(), labels[code].size());
    shard_of[code] = static_cast<std::uint8_t>(((hash >> 32U) * shards) >> 32U);
  }
  return shard_of;
}

}  // namespace

MergedLabels merge_labels(std::vector<Labels> lists, Context& context) {
  MergedLabels merged;
  std::size_t total = 0;
  std::size_t bytes = 0;
  for (const Labels& list : lists) {
    merged.codes.emplace_back(list.size());
    total += list.size();
    bytes += list.text_size();
  }
  if (const auto only = std::ranges::find(lists, total, &Labels::size); only != lists.end()) {
    Buffer<Code>& codes = merged.codes[static_cast<std::size_t>(only - lists.begin())];
    std::iota(codes.begin(), codes.end(), 0);
    merged.labels = std::move(*only);
    return merged;
  }

  context.require_memory(bytes + total * 2 * sizeof(std::uint64_t), "the labels");

  // Equal labels fall into one shard, so the shards need no locks. They are also small enough for
  // their tables to stay in a cache.
  const std::size_t shard_count = std::min(kMostShards, total / tuning::kSerialMergeLabels + 1);
  const auto for_each = [&](std::size_t count, const auto& work) {
    if (shard_count > 1)
      return context.parallel_for(count, [&](std::size_t i, unsigned) { work(i); });
    for (std::size_t i = 0; i < count; ++i) work(i);
  };
  std::vector<Buffer<std::uint8_t>> shard_of(lists.size());
  for_each(lists.size(),
           [&](std::size_t list) { shard_of[list] = assign_shards(lists[list], shard_count); });
  std::vector<Labels> shards(shard_count);
  for_each(shard_count, [&](std::size_t shard) {
    LabelSet set;
    for (std::size_t list = 0; list < lists.size(); ++list) {
      const std::string_view marks(reinterpret_cast<const char*>(shard_of[list].data()),
                                   shard_of[list].size());
      const auto mark = static_cast<char>(shard);
      for (auto code = marks.find(mark); code != std::string_view::npos;
           code = marks.find(mark, code + 1)) {
        merged.codes[list][code] = set.add(lists[list][code], lists[list].type(code));
      }
    }
    shards[shard] = set.release();
  });
  std::vector<Code> first_code;
  merged.labels.reserve(total, bytes);
  for (Labels& shard : shards) {
    first_code.push_back(static_cast<Code>(merged.labels.size()));
    merged.labels.append(std::exchange(shard, {}));
  }
  for_each(lists.size(), [&](std::size_t list) {
    for (std::size_t code = 0; code < lists[list].size(); ++code) {
      merged.codes[list][code] += first_code[shard_of[list][code]];
    }
  });
  return merged;
}

void type_as_file(Labels& labels, const Buffer<Code>& codes) {
  Buffer<std::uint8_t> held;
  held.resize(labels.size(), 0);
  for (const Code code : codes) {
    if (code != kNoValue) held[code] = 1;
  }
  type_as_file(labels, [&](std::size_t code) { return held[code] != 0; });
}

}  // namespace tallyset::reading
