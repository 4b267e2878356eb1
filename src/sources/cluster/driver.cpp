#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "base/tuning.hpp"
#include "sources/cluster/wire.hpp"
#include "tallyset/cluster.hpp"
#include "tallyset/index.hpp"

namespace tallyset::cluster {
namespace {

/// Turns pairs, given by rising key, into each item's partners in falling order.
class PairCollector {
 public:
  explicit PairCollector(std::size_t item_count) : item_count_(item_count) {}

  void add(std::uint64_t key, Count count) {
    if (key >= first_pair_key(item_count_)) fail_damaged();
    while (key >= first_pair_key(item() + 1)) end_list();
    pairs_.partners.items.push_back(static_cast<Item>(key - first_pair_key(item())));
    pairs_.counts.push_back(count);
  }

  PairCounts finish() && {
    while (item() < item_count_) end_list();
    return std::move(pairs_);
  }

 private:
  [[nodiscard]] std::size_t item() const { return pairs_.partners.size(); }

  void end_list() {
    const auto start = static_cast<std::ptrdiff_t>(pairs_.partners.offsets.back());
    std::reverse(pairs_.partners.items.begin() + start, pairs_.partners.items.end());
    std::reverse(pairs_.counts.begin() + start, pairs_.counts.end());
    pairs_.partners.offsets.push_back(pairs_.counts.size());
  }

  std::size_t item_count_;
  PairCounts pairs_;
};

class ClusterCounter final : public Counter {
 public:
  explicit ClusterCounter(const ClusterData& data) : data_(data) {}

  PairCounts count_pairs(std::size_t item_count, Count min_count) override {
    item_count_ = item_count;
    PairCollector pairs(item_count);
    if (item_count >= 2) {
      ask({encode_request(item_count), item_count, min_count, first_pair_key(item_count)},
          [&](std::uint64_t key, Count count) { pairs.add(key, count); });
    }
    return std::move(pairs).finish();
  }

  void count(const CandidateBatch& batch, std::span<Count> supports, unsigned /*worker*/) override {
    if (supports.empty()) return;
    std::ranges::fill(supports, 0);
    ask({encode_request(item_count_, batch), item_count_, 1, supports.size()},
        [&](std::uint64_t key, Count count) {
          if (key >= supports.size()) fail_damaged();
          supports[key] = count;
        });
  }

  [[nodiscard]] std::size_t remote_batch_size() const override {
    return data_.batch_size != 0 ? data_.batch_size : tuning::kClusterBatchSize;
  }

 private:
  /// Calls `visit(key, total)` by rising key.
  template <typename Visit>
  void ask(const Request& request, Visit&& visit) const {
    std::vector<Slice> slices = data_.count(request);
    std::ranges::sort(slices, {}, &Slice::number);
    if (std::ranges::adjacent_find(slices, {}, &Slice::number) != slices.end()) fail_damaged();
    for (const Slice& slice : slices) {
      for_each_count(slice.counts, [&](std::uint32_t place, Count count) {
        visit(slice.number * kSliceKeys + place, count);
      });
    }
  }

  const ClusterData& data_;
  std::size_t item_count_ = 0;
};

class ClusterSource final : public Source {
 public:
  explicit ClusterSource(ClusterData data) : data_(std::move(data)) {}

  [[nodiscard]] const Dictionary& dictionary() const override { return data_.dictionary; }
  [[nodiscard]] Count basket_count() const override { return data_.basket_count; }
  [[nodiscard]] const ReadSettings& settings() const override { return data_.settings; }
  [[nodiscard]] std::uint64_t fingerprint(Context& /*context*/) const override {
    return data_.fingerprint;
  }
  [[nodiscard]] const Dataset* data() const override { return nullptr; }
  [[nodiscard]] Count stored_min_count() const override { return 0; }
  [[nodiscard]] std::size_t stored_max_size() const override { return kUnlimited; }

  /// A catalogue may be far longer than its frequent items, so after a search this has only those.
  [[nodiscard]] const SizeClasses* size_classes(Context& /*context*/) const override {
    if (!data_.tally) return nullptr;
    const std::lock_guard lock(mutex_);
    const std::size_t items = searched_items_.value_or(dictionary().size());
    if (const auto enough = sizes_.lower_bound(items); enough != sizes_.end())
      return &enough->second;
    return &sizes_.emplace(items, make_size_classes(data_.tally(items), dictionary()))
                .first->second;
  }

  SearchStats search(const SearchOptions& options, Sink& sink, Context& context) const override {
    {
      const std::lock_guard lock(mutex_);
      const std::size_t items = dictionary().frequent_size(options.min_count);
      searched_items_ = std::max(searched_items_.value_or(0), items);
    }
    if (options.kind == Kind::kNdi || options.kind == Kind::kFree) {
      ClusterCounter counter(data_);
      return search_levels(dictionary().counts(), basket_count(), counter, options, sink, context);
    }
    MineOptions summary;
    summary.threshold.min_count = options.min_count;
    if (options.kind == Kind::kFrequent) summary.max_size = options.max_size;
    return build_index(*this, summary, context)->search(options, sink, context);
  }

  [[nodiscard]] std::unique_ptr<SupportReader> open_reader(Context& /*context*/) const override {
    throw UsageError("a cluster does not count single sets; build an index and ask that");
  }
  [[nodiscard]] std::unique_ptr<Counter> open_counter(Count /*min_count*/,
                                                      Context& /*context*/) const override {
    return std::make_unique<ClusterCounter>(data_);
  }

 private:
  ClusterData data_;
  mutable std::mutex mutex_;
  /// The most frequent items that any search had.
  mutable std::optional<std::size_t> searched_items_;
  /// By the number of items that they cover.
  mutable std::map<std::size_t, SizeClasses> sizes_;
};

}  // namespace

std::shared_ptr<const Source> make_cluster_source(ClusterData data) {
  return std::make_shared<ClusterSource>(std::move(data));
}

}  // namespace tallyset::cluster
