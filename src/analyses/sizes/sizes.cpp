#include "tallyset/sizes.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "analyses/sizes/representations.hpp"
#include "tallyset/automatic_threshold.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// An automatic threshold leaves at most this many frequent items, since a border holds nearly all
/// their pairs.
constexpr std::size_t kDefaultFrequentItems = 8000;
constexpr double kNegligibleChance = 1e-6;

void check_options(const Source* source, const SizesOptions& options) {
  check_threshold(options.threshold);
  if (source == nullptr && !options.rows) {
    throw UsageError(compose("give data or an index, or a number of baskets with {@rows}"));
  }
  if (source != nullptr && options.rows) {
    throw UsageError(compose("{@rows} stands in for a source; give one or the other"));
  }
  if (source != nullptr && !options.bounds_only && source->stored_max_size() != kUnlimited) {
    throw UsageError(
        compose("the index holds sets of up to {} items, so it cannot count them all; add "
                "{@bounds-only}, or use the data",
                source->stored_max_size()));
  }
  if (options.depth == 0U) throw UsageError(compose("{@depth} must be 1 or more"));
  if (const auto share = options.independent; share && !(*share > 0 && *share < 1)) {
    throw UsageError(compose("{@independent} takes a share above 0 and below 1, such as 0.3"));
  }
}

std::optional<Count> given_min_count(const Source* source, const SizesOptions& options) {
  const Threshold& threshold = options.threshold;
  if (source != nullptr) return resolve_threshold(threshold, *source);
  if (threshold.min_support)
    return count_for_share(*threshold.min_support, options.rows.value_or(0));
  return threshold.min_count;
}

Count pick_min_count(const Source& source, Context& context) {
  const std::span<const Count> counts = source.dictionary().counts();
  return std::max(choose_min_count(source, {.budget = budgets::kSizes}, context),
                  counts.size() > kDefaultFrequentItems ? counts[kDefaultFrequentItems] + 1 : 1);
}

/// An item in every basket is left out, since no set with it is free.
std::vector<double> item_shares(const Source* source, const SizesOptions& options) {
  std::vector<double> shares;
  if (options.independent) {
    shares.assign(kMaxChanceItems, *options.independent);
  } else if (source != nullptr) {
    for (const Count count : source->dictionary().counts()) {
      if (shares.size() == kMaxChanceItems) break;
      if (count == source->basket_count()) continue;
      shares.push_back(static_cast<double>(count) / static_cast<double>(source->basket_count()));
    }
  }
  return shares;
}

DepthSizes bound_sizes(const Sizes& sizes, std::size_t depth, std::span<const double> shares,
                       Context& context) {
  const Count baskets = sizes.basket_count;
  DepthSizes bounds{.depth = depth,
                    .largest_free = largest_free_size(baskets, sizes.min_count, depth),
                    .approximation = approximate_free_size(baskets, depth),
                    .largest_free_zero_support = largest_free_size(baskets, 0, depth)};
  bounds.largest_stored = sizes.min_count > baskets ? 0 : bounds.largest_free + 1;
  for (std::size_t size = 1; size <= shares.size(); ++size) {
    context.checkpoint();
    bounds.chances.push_back(free_chance(shares.first(size), baskets, depth));
    if (bounds.chances.back().upper < kNegligibleChance) break;
  }
  return bounds;
}

void add_reached(const Sizes& sizes, ResultSizes& results, DepthSizes& bounds) {
  const SetCounts& free = results.of(Kind::kFree, bounds.depth, Border::kNone);
  bounds.free_sets.assign(1, sizes.min_count <= sizes.basket_count ? 1 : 0);
  for (std::size_t size = 1; size <= largest_size(free); ++size) {
    bounds.free_sets.push_back(std::stoull(free.by_size[size]));
  }
  bounds.reached_stored = largest_size(results.of(Kind::kFree, bounds.depth, Border::kFrequent));
}

}  // namespace

Sizes compute_sizes(const Source* source, const SizesOptions& options, Context& context) {
  check_options(source, options);
  const bool searches = source != nullptr && !options.bounds_only;
  const std::optional<Count> given = given_min_count(source, options);
  Sizes sizes{.basket_count = source != nullptr ? source->basket_count() : options.rows.value_or(0),
              .min_count = given.value_or(1),
              .threshold_chosen = searches && !given};
  if (searches && !given) sizes.min_count = pick_min_count(*source, context);

  const std::vector<double> shares = item_shares(source, options);
  for (const std::size_t depth : options.depth ? std::vector{*options.depth}
                                               : std::vector<std::size_t>{1, 2, 3, kUnlimited}) {
    sizes.depths.push_back(bound_sizes(sizes, depth, shares, context));
  }
  if (!searches) return sizes;
  ResultSizes results(*source, sizes.min_count, context);
  std::vector<ResultSizes::Key> keys;
  for (const DepthSizes& bounds : sizes.depths) {
    for (const Border border : {Border::kNone, Border::kFrequent})
      keys.emplace_back(Kind::kFree, bounds.depth, border);
  }
  results.prepare(std::move(keys));
  for (DepthSizes& bounds : sizes.depths) add_reached(sizes, results, bounds);
  if (options.representations) sizes.representations = results.representations();
  return sizes;
}

}  // namespace tallyset
