#include "read/merge_labels.hpp"

#include <xxhash.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/distribute.hpp"
#include "base/tuning.hpp"
#include "platform/compiler.hpp"

namespace tallyset::reading {
namespace {

constexpr std::size_t kMostShards = 256;
constexpr std::size_t kLabelsAhead = 16;

/// A label with its place in its list. Reading these in order spares three cache misses for each.
struct Listed {
  const char* text;
  Code code;
  std::uint32_t size;
  LabelType type;
  Code code_in_shard;
};

/// A list's labels, shard after shard. A label's shard depends on its bytes alone.
struct Sharded {
  Buffer<Listed> labels;
  std::vector<std::size_t> ends;

  Sharded(const Labels& list, std::size_t shards, Context& context) : labels(list.size()) {
    const auto shard_of = [&](std::size_t code) {
      return ((XXH3_64bits(list[code].data(), list[code].size()) >> 32U) * shards) >> 32U;
    };
    ends =
        distribute(list.size(), shards, &context, shard_of, [&](std::size_t code, std::size_t at) {
          labels[at] = {list[code].data(), static_cast<Code>(code),
                        static_cast<std::uint32_t>(list[code].size()), list.type(code), 0};
        });
  }
};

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

  context.require_memory(bytes + total * (2 * sizeof(std::uint64_t) + sizeof(Listed)),
                         "the labels");

  // Equal labels fall into one shard, so the shards need no locks. They are also small enough for
  // their tables to stay in a cache.
  const std::size_t shard_count = std::min(kMostShards, total / tuning::kSerialMergeLabels + 1);
  std::vector<Sharded> sharded;
  sharded.reserve(lists.size());
  for (const Labels& list : lists) sharded.emplace_back(list, shard_count, context);
  std::vector<Labels> shards(shard_count);
  context.parallel_for(shard_count, [&](std::size_t shard, unsigned /*worker*/) {
    LabelSet set;
    for (Sharded& list : sharded) {
      const std::span<Listed> labels = bucket_span(list.labels, list.ends, shard);
      for (std::size_t at = 0; at < labels.size(); ++at) {
        prefetch_read(labels[std::min(at + kLabelsAhead, labels.size() - 1)].text);
        Listed& label = labels[at];
        label.code_in_shard = set.add({label.text, label.size}, label.type);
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
  context.parallel_for(shard_count, [&](std::size_t shard, unsigned /*worker*/) {
    for (std::size_t list = 0; list < lists.size(); ++list) {
      for (const Listed& label : bucket_span(sharded[list].labels, sharded[list].ends, shard)) {
        merged.codes[list][label.code] = first_code[shard] + label.code_in_shard;
      }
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
