#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "sources/index/build.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

void check_budget_options(const MineOptions& options) {
  if (!options.threshold.min_count && !options.threshold.min_support) return;
  throw UsageError(compose("{@max-bytes} chooses the threshold, so drop either it or {}",
                           option(options.threshold.min_count ? "min-count" : "min-support")));
}

// A file shrinks as the threshold rises, so bisection finds one that fits while the next lower does
// not. A trial that is too large but complete serves as the source of all later ones, which saves
// their passes over the data.
std::shared_ptr<const Index> build_index_within(const Source& source, const MineOptions& options,
                                                std::uint64_t max_bytes, Context& context) {
  // A set takes over a byte, so a trial with more sets than this is too large, and is abandoned.
  const std::size_t most_sets = max_bytes;
  check_budget_options(options);
  const auto counts = source.dictionary().counts();
  const Count least = source.data() == nullptr ? std::max<Count>(1, source.stored_min_count()) : 1;
  // Above the count of every item, the file holds only the items.
  Count fitting = std::max(least, (counts.empty() ? 0 : counts.front()) + 1);
  MineOptions trial = options;
  trial.threshold.min_count = fitting;
  std::shared_ptr<const Index> best = build_index(source, trial, context);
  if (best->info().file_size > max_bytes) {
    throw UsageError(
        compose("no index fits in {}: the labels and counts of its {} take {}; raise {@max-bytes}",
                count_of(max_bytes, "byte"), count_of(best->dictionary().size(), "item"),
                count_of(best->info().file_size, "byte")));
  }

  std::shared_ptr<const Index> larger;
  for (Count failing = least - 1; failing + 1 < fitting;) {
    const Count middle = failing + (fitting - failing) / 2;
    trial.threshold.min_count = middle;
    const auto index = build_index_of_at_most(larger ? *larger : source, trial, most_sets, context);
    if (index && index->info().file_size <= max_bytes) {
      fitting = middle;
      best = index;
      continue;
    }
    failing = middle;
    if (index) {
      larger = index;
      trial.without.clear();
    }
  }
  return best;
}

}  // namespace tallyset
