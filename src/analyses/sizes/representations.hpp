#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "analyses/sizes/frequent_sets.hpp"
#include "tallyset/sizes.hpp"

namespace tallyset {

/// Counts the non-empty sets of each kind of result at one threshold, each at most once.
class ResultSizes {
 public:
  ResultSizes(const Source& source, Count min_count, Context& context);

  using Key = std::tuple<Kind, std::size_t, Border>;

  /// Counts these kinds side by side, where that is cheap. `of` then has them at once.
  void prepare(std::vector<Key> keys);

  const SetCounts& of(Kind kind, std::size_t depth, Border border);

  std::vector<Representation> representations(InfrequentSets infrequent = InfrequentSets::kInclude);

 private:
  [[nodiscard]] SetCounts count(const Key& key) const;

  const Source* source_;
  Count min_count_;
  Context* context_;
  /// Null where the source is searched for each kind.
  std::unique_ptr<FrequentSets> frequent_;
  std::map<Key, SetCounts> known_;
};

/// The size of the largest set, or 0 when there is none.
std::size_t largest_size(const SetCounts& counts);

}  // namespace tallyset
