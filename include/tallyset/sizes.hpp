#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/message.hpp"
#include "tallyset/mine.hpp"
#include "tallyset/threshold.hpp"
#include "tallyset/types.hpp"

// How large condensed representations can be (Dexters and Calders, "Theoretical bounds on the size
// of condensed representations"), and how large they are. A Count that would overflow is the
// largest Count instead.
namespace tallyset {

/// d_l(k) = C(k,0) + ... + C(k,l): the cells of depth at most l in a table of k items.
Count cells_within_depth(Count size, std::size_t depth);

/// The greatest k with d_l(k) + min_count - 1 <= basket_count, or 0 when there is none. No
/// frequent l-free set is larger, and no stored set is larger by more than one. A `min_count` of 0
/// gives the variant in which the set itself may have support 0. `depth` is at least 1.
std::size_t largest_free_size(Count basket_count, Count min_count, std::size_t depth);

/// (l! n)^(1/l) + l, or log2 n at unlimited depth. Never below largest_free_size.
double approximate_free_size(Count basket_count, std::size_t depth);

/// The most candidates of `size + 1` items that `sets` sets of `size` items, 1 or more, can give.
Count kruskal_katona_bound(Count sets, std::size_t size);

/// The same bound iterated: the most candidates in all later levels together.
Count kruskal_katona_total(Count sets, std::size_t size);

/// Calls `visit(k, row)` for each k up to `size`, where row[l] is d_l(k) in decimal, for l <= k.
void for_each_triangle_row(
    std::size_t size, const std::function<void(std::size_t, std::span<const std::string>)>& visit,
    Context& context);

struct ChanceBounds {
  double lower = 0;
  double upper = 1;
};

/// Bounds the chance that independent items with these shares are l-free in so many baskets.
ChanceBounds free_chance(std::span<const double> shares, Count basket_count, std::size_t depth);

/// Chances are worked out for sets of up to this many items.
inline constexpr std::size_t kMaxChanceItems = 1000;

struct SizesOptions {
  /// The number of baskets, when there is no source.
  std::optional<Count> rows;
  /// Defaults to 1 without a source, and on data to one that finishes in seconds.
  Threshold threshold;
  /// Defaults to each of 1, 2, 3 and unlimited.
  std::optional<std::size_t> depth;
  /// The share of every item in the chances. Defaults to those of a source's commonest items.
  std::optional<double> independent;
  /// Leaves out whatever needs a search.
  bool bounds_only = false;
  /// Counts every representation, which takes most of the time.
  bool representations = true;
};

struct DepthSizes {
  std::size_t depth = 0;
  std::size_t largest_free = 0;
  std::size_t largest_stored = 0;
  double approximation = 0;
  /// largest_free when the set itself may have support 0.
  std::size_t largest_free_zero_support = 0;
  /// The source's numbers of frequent l-free sets, by size from 0. Empty when it was not searched.
  std::vector<Count> free_sets;
  /// The size of the largest set among those and their frequent border.
  std::size_t reached_stored = 0;
  /// By size from 1, until the chance is negligible. Empty when no shares are known.
  std::vector<ChanceBounds> chances;
};

struct Representation {
  /// As in the literature, such as "disjunction-free sets".
  std::string name;
  /// The options of `mine` that list it.
  std::vector<OptionUse> options;
  bool lossless = true;
  /// Of its non-empty sets.
  SetCounts counts;
  /// The depth whose size bounds apply to it, if any do.
  std::optional<std::size_t> depth;
};

struct Sizes {
  Count basket_count = 0;
  Count min_count = 1;
  /// No threshold was given, and this one was picked.
  bool threshold_chosen = false;
  std::vector<DepthSizes> depths;
  std::vector<Representation> representations;
};

/// `source` may be null when `options.rows` is given.
Sizes compute_sizes(const Source* source, const SizesOptions& options, Context& context);

/// Whether to count the representations that store infrequent sets, of which there can be one for
/// each pair of frequent items.
enum class InfrequentSets { kInclude, kLeaveOut };

/// Counts each representation that `source` determines: on an index, those without infrequent sets.
/// An index with a size limit counts the sets up to that size.
std::vector<Representation> compare_representations(
    const Source& source, Count min_count, Context& context,
    InfrequentSets infrequent = InfrequentSets::kInclude);

/// depth (text: a number or "all"), largest_free, largest_stored, approximation, zero_support. With
/// shares also likely_free, the largest size whose chance is surely 95% or more. After a search
/// also reached_free and reached_stored.
Frame bounds_frame(const Sizes& sizes);
/// representation, sets (decimal text), largest, lossless ("yes" or "no"), options, and by_size (a
/// JSON array as text, from size 1).
Frame representations_frame(const Sizes& sizes, const Spelling& spelling = {});
/// depth, size, free_sets, and the Kruskal-Katona bounds next_candidates and later_candidates (a
/// real, which is infinite past 2^64).
Frame levels_frame(const Sizes& sizes);
/// depth, size, lower, upper.
Frame chances_frame(const Sizes& sizes);

}  // namespace tallyset
