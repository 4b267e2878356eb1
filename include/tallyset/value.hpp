#pragma once

#include <cstddef>
#include <memory>

#include "tallyset/context.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/search.hpp"
#include "tallyset/source.hpp"

/// The value of a finding is what its items are worth in the baskets that it counts. Values are
/// rounded once, to about 14 digits of the largest, and then added as integers. So amounts of money
/// add up exactly, and no sum depends on its order or on the number of threads.
namespace tallyset {

/// Whether the source's baskets are at hand and carry values.
bool has_values(const Source& source);

/// Throws UsageError, naming the option that is missing, unless the source has values.
void require_values(const Source& source);

/// Sums values. Calls with different `worker` numbers, below the context's threads, may run
/// concurrently. Items are distinct and in any order.
class Valuer {
 public:
  /// The source and the context must outlive it. Throws as require_values does.
  Valuer(const Source& source, Context& context);
  ~Valuer();

  /// The worth of `present` in the baskets that hold all of it and none of `absent`.
  double of_set(ItemSpan present, ItemSpan absent, unsigned worker);
  /// The worth of `items` in the baskets that hold two or more of them.
  double of_bundle(ItemSpan items, unsigned worker);

  /// Appends the column `value`, on all threads. It tells the findings apart by their columns:
  /// rules have `if` and `then`, sets have `items`, and bundles have `all` as well.
  void add_column(Frame& findings);

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

/// A sink that adds the column `value` and passes each frame on, or `out` itself when the source
/// has no values.
FrameSink with_values(const Source& source, FrameSink out, Context& context);

/// Keeps the `top` records of highest `value` among any frames, in memory that follows `top`, which
/// may be kUnlimited. Records of equal value stay in the order in which they came.
class ValueRanking {
 public:
  ValueRanking(std::size_t top, Context& context) : top_(top), context_(&context) {}

  void add(const Frame& findings);
  /// The records, best first.
  Frame take();

 private:
  void sort_and_cut();

  std::size_t top_;
  Context* context_;
  Frame held_;
};

/// The `top` sets of highest value among those that `options` describe, with the columns items,
/// count, support, then lower and upper if asked for, and value. Ties go to the higher count, then
/// the smaller set, then label order. A bound on value prunes the search. It takes no border.
Frame top_sets_by_value(const Source& source, const SearchOptions& options, std::size_t top,
                        Context& context);

struct SetsAtThreshold {
  Frame sets;
  Count min_count = 1;
};

/// The same at the threshold of `options` if that reads at most about `budget` entries, and
/// otherwise at the lowest higher one that does. It runs on one thread, and takes no maximal sets.
SetsAtThreshold top_sets_by_value_within(const Source& source, const SearchOptions& options,
                                         std::size_t top, Count budget, Context& context);

}  // namespace tallyset
