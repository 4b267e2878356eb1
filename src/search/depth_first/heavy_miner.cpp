#include "search/depth_first/heavy_miner.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "sets/emitter.hpp"

namespace tallyset {
namespace {

/// A set's rows, and the items that extend it to a frequent set.
struct HeavyNode {
  /// The items in all the rows, which the set does not hold yet.
  std::vector<Item> perfect;
  /// The other items before the one that was added last, rising. List i of `rows` belongs to the
  /// i-th.
  std::vector<Item> candidates;
  ItemLists rows;
};

class alignas(64) HeavyMiner {
 public:
  HeavyMiner(const Baskets& baskets, std::size_t item_count, const SearchOptions& options)
      : baskets_(baskets), options_(options), tallies_(item_count), is_out_(item_count) {
    for (const auto* removed : {&options.with, &options.without}) {
      for (const Item item : *removed) {
        if (item < item_count) is_out_[item] = 1;
      }
    }
  }

  /// Reports the prefix, which `rows` hold, and gives the node below it. The items after `last`
  /// are guards.
  HeavyNode enter(ItemSpan rows, Item last, std::vector<Item>& optional, Emitter& emitter);
  /// Searches one child of a node that this miner has descended to.
  void visit(const HeavyNode& node, std::size_t child, std::vector<Item> optional,
             Emitter& emitter);
  /// Takes the node's perfect extensions out of the search below it, or puts them back.
  void set_aside(const HeavyNode& node, bool aside) {
    for (const Item item : node.perfect) is_out_[item] = aside ? 1 : 0;
  }

 private:
  struct Tally {
    Count baskets = 0;
    std::size_t rows = 0;
  };

  /// Calls `visit(item, row)` for the items below `limit` that are in the search.
  template <typename Visit>
  void for_each_entry(ItemSpan rows, std::size_t limit, const Visit& visit) const {
    for (const std::uint32_t row : rows) {
      for (const Item item : baskets_[row]) {
        if (item < limit && is_out_[item] == 0) visit(item, row);
      }
    }
  }
  void deliver_rows(ItemSpan rows, HeavyNode& node);

  const Baskets& baskets_;
  const SearchOptions& options_;
  /// All zero between calls.
  std::vector<Tally> tallies_;
  /// The items of the prefix, its perfect extensions, and those that the options remove.
  std::vector<std::uint8_t> is_out_;
};

HeavyNode HeavyMiner::enter(ItemSpan rows, Item last, std::vector<Item>& optional,
                            Emitter& emitter) {
  const bool guarded = options_.kind != Kind::kFrequent;
  Count support = 0;
  for (const std::uint32_t row : rows) support += baskets_.weights[row];
  std::vector<Item> seen;
  for_each_entry(rows, guarded ? tallies_.size() : last, [&](Item item, std::uint32_t row) {
    if (tallies_[item].rows++ == 0) seen.push_back(item);
    tallies_[item].baskets += baskets_.weights[row];
  });
  std::erase_if(seen, [&](Item item) {
    const bool rare = tallies_[item].baskets < options_.min_count;
    if (rare) tallies_[item] = {};
    return rare;
  });
  std::ranges::sort(seen);

  HeavyNode node;
  bool covered = false;
  bool extensible = false;
  for (const Item item : seen) {
    const Tally tally = std::exchange(tallies_[item], {});
    if (tally.baskets == support) {
      covered |= item > last;
      node.perfect.push_back(item);
    } else {
      extensible = true;
      if (item > last) continue;
      node.candidates.push_back(item);
      node.rows.offsets.push_back(node.rows.offsets.back() + tally.rows);
    }
  }
  emitter.should_fork(100 + 50 * rows.size());
  if (covered) return {};

  for (const Item item : node.perfect) guarded ? emitter.push(item) : optional.push_back(item);
  if (options_.kind != Kind::kMaximal || !extensible) emitter.emit(support, optional);
  if (emitter.size() >= options_.max_size ||
      emitter.size() + optional.size() + node.candidates.size() < options_.min_size) {
    return {};
  }
  deliver_rows(rows, node);
  return node;
}

void HeavyMiner::deliver_rows(ItemSpan rows, HeavyNode& node) {
  if (node.candidates.empty()) return;
  node.rows.items.resize(node.rows.offsets.back());
  // A candidate's tally holds one more than the next place in its list.
  for (std::size_t at = 0; at < node.candidates.size(); ++at) {
    tallies_[node.candidates[at]].rows = node.rows.offsets[at] + 1;
  }
  for_each_entry(rows, node.candidates.back() + 1, [&](Item item, std::uint32_t row) {
    if (tallies_[item].rows != 0) node.rows.items[tallies_[item].rows++ - 1] = row;
  });
  for (const Item item : node.candidates) tallies_[item] = {};
}

void HeavyMiner::visit(const HeavyNode& node, std::size_t child, std::vector<Item> optional,
                       Emitter& emitter) {
  const Item item = node.candidates[child];
  const std::size_t size = emitter.size();
  emitter.push(item);
  is_out_[item] = 1;
  const HeavyNode next = enter(node.rows[child], item, optional, emitter);
  set_aside(next, true);
  for (std::size_t at = 0; at < next.candidates.size(); ++at) visit(next, at, optional, emitter);
  set_aside(next, false);
  is_out_[item] = 0;
  emitter.truncate(size);
}

}  // namespace

void search_heavy_baskets(const Baskets& baskets, std::size_t item_count,
                          const SearchOptions& options, Sink& sink, Context& context) {
  context.require_memory(2 * baskets.items.size() * sizeof(Item), "the baskets of each item");
  std::vector<HeavyMiner> team(context.threads(), HeavyMiner(baskets, item_count, options));
  const SizeFilter sizes{options.min_size, options.max_size};
  HeavyNode root;
  std::vector<Item> prefix;
  std::vector<Item> optional;
  const auto enter_root = [&](std::size_t /*task*/, Emitter& emitter) {
    std::vector<std::uint32_t> rows(baskets.size());
    std::iota(rows.begin(), rows.end(), 0);
    emitter.set_prefix(options.with);
    root = team[0].enter(rows, static_cast<Item>(item_count), optional, emitter);
    prefix.assign(emitter.prefix().begin(), emitter.prefix().end());
  };
  emit_in_order(1, enter_root, sizes, sink, context);
  for (HeavyMiner& miner : team) miner.set_aside(root, true);
  const auto visit_child = [&](std::size_t child, Emitter& emitter) {
    emitter.set_prefix(prefix);
    team[emitter.worker()].visit(root, child, optional, emitter);
  };
  emit_in_order(root.candidates.size(), visit_child, sizes, sink, context);
}

}  // namespace tallyset
