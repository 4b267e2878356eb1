#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/dictionary.hpp"
#include "tallyset/size_classes.hpp"
#include "tallyset/source.hpp"
#include "tallyset/types.hpp"

/// Exact mining of baskets that are spread over many machines. Supports add over any partition of
/// the baskets, so the search runs on one driver and only counting is spread:
///
///     make_cluster_source --request--> count_block, for each block
///                         <--totals--- SliceSum, for each slice number
///
/// What passes between machines is a string of bytes that only this release reads; a damaged one
/// is a DataError. Moving them is the caller's job.
namespace tallyset::cluster {

// ---- Where the baskets are

/// Stands for an item that is to be left out.
inline constexpr Item kNoItem = std::numeric_limits<Item>::max();

/// Baskets in few bytes, with their weights and the item numbers they have.
std::string pack_baskets(const Baskets& baskets);

/// Appends packed baskets to `baskets`. Item i becomes numbers[i], and is left out if that is
/// kNoItem or missing. Baskets that are left with fewer than `min_size` items are dropped.
void unpack_baskets(std::string_view packed, ItemSpan numbers, std::size_t min_size,
                    Baskets& baskets);

/// Packs baskets, numbered as in the whole data's dictionary, for count_block. Equal baskets are
/// merged where that pays. There are several blocks when one would hold too many distinct pairs.
std::vector<std::string> make_blocks(const Baskets& baskets, Context& context);

/// The non-zero counts within one range of a request's pairs or candidates.
struct Slice {
  std::uint64_t number = 0;
  std::string counts;
};

/// One block's share of what a request asks for. A slice number may come several times.
std::vector<Slice> count_block(std::string_view request, std::string_view block, Context& context);

// ---- Where counts are summed

/// Adds up slices of one number at a time, in a fixed 2 MiB.
class SliceSum {
 public:
  SliceSum();

  void add(std::string_view counts);
  /// The totals that reach `min_count`. The sum is then empty again.
  std::string take(Count min_count);

 private:
  Buffer<Count> totals_;
  std::vector<std::uint32_t> touched_;
};

// ---- On the driver

struct Request {
  /// For count_block.
  std::string bytes;
  /// Blocks must hold the items below this number. They may hold others.
  std::size_t item_count = 0;
  /// For SliceSum::take.
  Count min_count = 1;
  /// The pairs or candidates. No block gives more counts than this.
  std::uint64_t key_count = 0;
};

struct ClusterData {
  /// With the items' counts over all the baskets.
  Dictionary dictionary;
  Count basket_count = 0;
  /// The wrapping sum of the partitions' fingerprints.
  std::uint64_t fingerprint = 0;
  ReadSettings settings;
  /// Returns a request's totals over all blocks, in any order. It is called on the thread that
  /// began the search.
  std::function<std::vector<Slice>(const Request&)> count;
  /// The candidates in one request; 0 takes the default.
  std::size_t batch_size = 0;
  /// Returns the sum of the partitions' tallies, with the holders of the items below this number.
  /// It is called as `count` is. Without it, the source has no size classes.
  std::function<SizeTally(std::size_t item_count)> tally;
};

/// A source that can be searched for every kind, and so indexed. It counts the non-derivable and
/// the free sets level by level, and derives the other kinds from the non-derivable ones. It has
/// no SupportReader: queries and rules go to its index.
std::shared_ptr<const Source> make_cluster_source(ClusterData data);

}  // namespace tallyset::cluster
