#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/runs.hpp"
#include "tallyset/buffer.hpp"

namespace tallyset {

/// A stable counting sort on all threads. Position p below `size` belongs to `bucket_of(p)`, one of
/// at most 65,536. Calls `put(p, place)` for each, and returns where each bucket ends.
template <typename BucketOf, typename Put>
std::vector<std::size_t> distribute(std::size_t size, std::size_t bucket_count, Context* context,
                                    const BucketOf& bucket_of, const Put& put) {
  // Each run has a place for every bucket, and must be long enough to pay for them.
  const std::size_t length = std::max<std::size_t>(32'768, 32 * bucket_count);
  const std::size_t runs = (size + length - 1) / length;
  Buffer<std::uint16_t> buckets(size);
  std::vector<std::size_t> places(runs * bucket_count);
  const auto for_each_position = [&](const auto& visit) {
    for_each_run(size, length, context, [&](Run run, unsigned /*worker*/) {
      std::size_t* const own = places.data() + run.first / length * bucket_count;
      for (std::size_t position = run.first; position < run.end; ++position) visit(position, own);
    });
  };
  for_each_position([&](std::size_t position, std::size_t* sizes) {
    buckets[position] = static_cast<std::uint16_t>(bucket_of(position));
    ++sizes[buckets[position]];
  });
  std::vector<std::size_t> ends;
  for (std::size_t bucket = 0, next = 0; bucket < bucket_count; ++bucket) {
    for (std::size_t run = 0; run < runs; ++run) {
      next += std::exchange(places[run * bucket_count + bucket], next);
    }
    ends.push_back(next);
  }
  for_each_position(
      [&](std::size_t position, std::size_t* next) { put(position, next[buckets[position]]++); });
  return ends;
}

/// The keys that cut `size` positions into kBuckets of about one size, from a sample.
template <typename Key>
class Splitters {
 public:
  static constexpr std::size_t kBuckets = 256;

  template <typename KeyOf>
  Splitters(std::size_t size, const KeyOf& key_of) : cuts_(kBuckets * kSamplesPerBucket) {
    for (std::size_t at = 0; at < cuts_.size(); ++at) cuts_[at] = key_of(at * size / cuts_.size());
    std::ranges::sort(cuts_);
    for (std::size_t at = 0; at < kBuckets; ++at) cuts_[at] = cuts_[at * kSamplesPerBucket];
  }

  [[nodiscard]] std::size_t bucket_of(const Key& key) const {
    std::size_t bucket = 0;
    for (std::size_t step = kBuckets / 2; step > 0; step /= 2) {
      bucket += cuts_[bucket + step] <= key ? step : 0;
    }
    return bucket;
  }

 private:
  static constexpr std::size_t kSamplesPerBucket = 8;

  std::vector<Key> cuts_;
};

/// Bucket number `bucket` of `values`, given where each ends.
template <typename Value>
std::span<Value> bucket_span(Buffer<Value>& values, std::span<const std::size_t> ends,
                             std::size_t bucket) {
  const std::size_t first = bucket == 0 ? 0 : ends[bucket - 1];
  return std::span(values).subspan(first, ends[bucket] - first);
}

}  // namespace tallyset
