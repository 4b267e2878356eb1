// A block is packed baskets, with equal ones merged where that pays.

#include "base/tuning.hpp"
#include "baskets/items.hpp"
#include "baskets/rows.hpp"
#include "sources/cluster/wire.hpp"
#include "tallyset/cluster.hpp"

namespace tallyset::cluster {
namespace {

std::string make_block(const Baskets& baskets, Context& context) {
  const Baskets merged = merge_equal_rows(baskets, context);
  const bool pays = merged.items.size() * tuning::kClusterMergeGain <= baskets.items.size();
  return pack_baskets(pays || !baskets.weights.empty() ? merged : baskets);
}

}  // namespace

std::vector<std::string> make_blocks(const Baskets& baskets, Context& context) {
  if (baskets.items.empty()) return {};
  if (first_pair_key(item_limit(baskets.items)) <= tuning::kClusterBlockPairs) {
    return {make_block(baskets, context)};
  }
  std::vector<std::string> blocks;
  Baskets part;
  std::uint64_t pairs = 0;
  for (std::size_t basket = 0; basket < baskets.size(); ++basket) {
    part.append_row(baskets, basket);
    pairs += first_pair_key(baskets[basket].size());
    if (pairs >= tuning::kClusterBlockPairs || basket + 1 == baskets.size()) {
      blocks.push_back(make_block(part, context));
      part.clear();
      pairs = 0;
    }
  }
  return blocks;
}

}  // namespace tallyset::cluster
