#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tallyset/chance.hpp"
#include "tallyset/context.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/source.hpp"
#include "tallyset/threshold.hpp"

namespace tallyset {

struct BundleOptions {
  /// The baskets that each pair in a bundle must share. Defaults on data to a low one.
  Threshold threshold = {};
  /// Only the bundle that holds all of these.
  std::vector<std::string> with = {};
  /// Removed before the search.
  std::vector<std::string> without = {};
  /// Only so many of the best.
  std::optional<std::size_t> top = {};
  /// Defaults to 0.05.
  std::optional<double> alpha = {};
  /// Defaults to kIndependent for the table layout, and to kSizes for the rest.
  std::optional<Chance> chance = {};
};

struct Bundles {
  /// A record a bundle, best first:
  /// - items;
  /// - count, the baskets with two or more of them, and expected, that of independent items;
  /// - all, the baskets with every one;
  /// - expected_for_size, under Chance::kSizes;
  /// - pair_count, pair_expected and pair_lift: the baskets that two of them share on average, the
  ///   mean of the expectations that the pairs had to beat, and the ratio of the two.
  ///
  /// The pairs are the evidence. A large family gathers in fewer baskets than chance would scatter
  /// it over, so its count can be below the expected one.
  ///
  /// An index may not determine count and all. If there is such a bundle, the two columns are
  /// signed with kNoInteger where they are open, and count_lower, count_upper, all_lower and
  /// all_upper follow.
  Frame bundles;
  /// A record for each two listed bundles that have linked pairs between them, strongest first:
  /// first and second (positions in `bundles`, first < second), pairs (how many), strength (the
  /// mean over all pairs between the two, 0 for those not linked), and the strongest pair as items,
  /// count and expected (the higher of the expectations that it had to beat).
  Frame links;
  Chance chance = Chance::kSizes;
  Count min_count = 1;
  /// No threshold was given, and this one was picked.
  bool threshold_chosen = false;
  /// The frequent pairs, and those of them that are linked.
  Count tested = 0;
  Count linked = 0;
  /// The further pairs that Chance::kIndependent would link.
  Count explained_by_size = 0;
  /// The bundles, before `top` was applied.
  Count found = 0;
  /// The listed bundles whose count or all is open.
  Count open = 0;
};

/// The checks of find_bundles that need no data, for failing before a long read.
void check_bundle_options(const BundleOptions& options);

/// Groups the items that belong together. Two items are linked when find_dependences would find
/// that they go together, and their strength, (count - expected) / sqrt(count(a) count(b)), is at
/// least 0.04. Every two items of a bundle are linked, and no item is in two bundles. Memory
/// follows the frequent pairs.
Bundles find_bundles(const Source& source, const BundleOptions& options, Context& context);

/// The baskets that would hold two or more of independent items with these counts.
double expected_two_or_more(std::span<const Count> item_counts, Count basket_count);

}  // namespace tallyset
