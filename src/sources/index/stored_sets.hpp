#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "sources/index/file_format.hpp"
#include "sources/index/rule_finder.hpp"

namespace tallyset {

/// What estimates learn from an index as a whole, kept for all its readers.
struct Habits {
  /// A number of 0 or more that is measured on first use. Threads that race find the same value.
  class Measured {
   public:
    template <typename Measure>
    double get(Measure measure) {
      if (value_.load(std::memory_order_relaxed) < 0)
        value_.store(measure(), std::memory_order_relaxed);
      return value_.load(std::memory_order_relaxed);
    }

   private:
    std::atomic<double> value_{-1};
  };

  Measured spread;
  /// Only for the commonest items, since each costs a look-up for every frequent item.
  std::array<Measured, 256> lifts;
};

/// The checked content of an index, and what its representation means.
class StoredSets {
 public:
  /// `owner` keeps the file's bytes alive.
  StoredSets(std::shared_ptr<const void> owner, const CheckedFile& file, Context& context)
      : owner_(std::move(owner)), index_(decode_index(file, context)) {}

  [[nodiscard]] const IndexHead& head() const { return index_.head; }
  [[nodiscard]] const IndexInfo& info() const { return head().info; }
  [[nodiscard]] const SetTrie& trie() const { return index_.trie; }
  [[nodiscard]] Count basket_count() const { return head().basket_count; }
  [[nodiscard]] Count min_count() const { return info().min_count; }
  [[nodiscard]] std::span<const Count> item_counts() const { return head().dictionary.counts(); }

  /// Closed sets are the only kind that lacks subsets of its sets.
  [[nodiscard]] bool is_closed() const { return info().kind == Kind::kClosed; }

  /// Whether it holds the border's generators, so that the rest of the border has rules of depth 1.
  [[nodiscard]] bool keeps_generators() const {
    return info().border == Border::kGenerators || info().border == Border::kInfrequent;
  }

  /// Whether a set that is not stored may be frequent though it extends the free set of `parent`
  /// and all its strict subsets are free.
  [[nodiscard]] bool may_hide_children(SetTrie::Node parent) const {
    return keeps_generators() || (trie().hint(parent) & kHintMark) != 0;
  }

  /// A node whose count is the support of `items`, which fall, and whose path holds them all.
  /// Nothing when they are infrequent. For closed sets only.
  [[nodiscard]] std::optional<SetTrie::Node> closed_superset(ItemSpan items,
                                                             Context& context) const;

  [[nodiscard]] Habits& habits() const { return habits_; }

 private:
  /// For each node, bit i % 64 for each item i below it. Built on first use.
  [[nodiscard]] std::span<const std::uint64_t> signatures(Context& context) const;

  std::shared_ptr<const void> owner_;
  DecodedIndex index_;
  mutable std::mutex signatures_mutex_;
  mutable Buffer<std::uint64_t> signatures_;
  mutable Habits habits_;
};

}  // namespace tallyset
