#include <algorithm>
#include <bit>
#include <string>

#include "search/ranking/ladder.hpp"
#include "search/ranking/shapes.hpp"
#include "tallyset/mine.hpp"
#include "tallyset/threshold.hpp"

namespace tallyset {
namespace {

/// The first steps down, and how close the two ends must come, as factors on the ladder.
constexpr double kStep = 3;
constexpr double kCloseEnough = 1.1;

/// Few enough to list in a blink and enough to be of use.
constexpr Count kSetsOfSuggestion = 10'000;

bool has_at_most(const Source& source, Count min_count, Count max_sets, Context& context) {
  if (source.dictionary().frequent_size(min_count) > max_sets) return false;
  const SearchOptions options{.kind = Kind::kFrequent,
                              .min_count = min_count,
                              .min_size = 0,
                              .max_size = source.stored_max_size()};
  const CountLimits limits{.sets = static_cast<double>(max_sets) + 1};
  return tally_shapes(source, options, limits, context).has_value();
}

}  // namespace

Count suggest_min_count(const Source& source, Count max_sets, Context& context) {
  const std::span<const Count> counts = source.dictionary().counts();
  const Count floor = std::max<Count>(1, source.stored_min_count());
  if (counts.empty() || counts[0] < floor) return floor;
  const Ladder ladder(counts[0]);
  // Above the count of item k, k items are frequent, and they make fewer than 2^k sets.
  const auto safe_items = static_cast<std::size_t>(std::bit_width(max_sets | 1U) - 1);
  if (safe_items >= counts.size() || counts[safe_items] < floor) return floor;
  Count fits = counts[safe_items] + 1;
  Count too_low = 0;
  while (fits > floor && fits > too_low + 1) {
    if (too_low != 0 && ladder.gap(too_low, fits) < kCloseEnough) break;
    const Count trial =
        too_low == 0 ? ladder.below(fits, kStep, floor) : ladder.between(too_low, fits);
    (has_at_most(source, trial, max_sets, context) ? fits : too_low) = trial;
  }
  return fits;
}

std::string missing_threshold_message(std::string_view what, const Source& source,
                                      Context& context) {
  const std::span<const Count> counts = source.dictionary().counts();
  const Count highest = counts.empty() ? 1 : counts[0];
  const Count count = std::min(highest, suggest_min_count(source, kSetsOfSuggestion, context));
  return std::string(what) + " needs a threshold; try -c " + std::to_string(count) +
         " (--min-count), or a share with -s (--min-support)";
}

}  // namespace tallyset
