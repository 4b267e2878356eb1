#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/pair_map.hpp"
#include "tallyset/counter.hpp"
#include "tallyset/mine.hpp"

namespace tallyset {

/// All the frequent sets of some data, which settle how many sets each kind of result has. Where
/// they are far fewer than the data's entries, one search for them saves a dozen passes over it.
class FrequentSets final : private Counter {
 public:
  /// Null when there are more than `most`. The source and the context must outlive the result.
  static std::unique_ptr<FrequentSets> find(const Source& source, Count min_count, std::size_t most,
                                            Context& context);

  FrequentSets(const Source& source, Context& context);

  /// As count_sets, for a search at this threshold that selects by nothing but kind and border.
  /// Several may run at once.
  [[nodiscard]] SetCounts count_sets(const SearchOptions& options);

 private:
  using Node = std::uint32_t;
  struct Entry {
    Node parent;
    Item item;
    Count count;
  };

  /// The items fall.
  void add(ItemSpan items, Count count);
  [[nodiscard]] Node find(ItemSpan items) const;
  [[nodiscard]] std::vector<Count> count_depth_first_kind(Kind kind) const;

  // An infrequent set counts 0 here. That changes no border, since its subsets are frequent.
  PairCounts count_pairs(std::size_t item_count, Count min_count) override;
  void count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) override;

  const Source* source_;
  Context* context_;
  /// A trie whose root is entry 0, with falling items along each path.
  std::vector<Entry> entries_;
  PairMap children_;
};

}  // namespace tallyset
