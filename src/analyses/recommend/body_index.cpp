#include "analyses/recommend/body_index.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>

#include "base/tuning.hpp"
#include "platform/compiler.hpp"
#include "tallyset/error.hpp"

namespace tallyset::recommend {
namespace {

constexpr Rank kNoRank = std::numeric_limits<Rank>::max();
constexpr Item kSharedBit = 63;

std::uint64_t head_bit(Item item) { return std::uint64_t{1} << std::min(item, kSharedBit); }

/// The rules below a node, as a range of ranks that rise.
struct Subtree {
  std::uint32_t first;
  std::uint32_t end;
  std::uint32_t depth;
};

}  // namespace

BodyIndex::BodyIndex(const ItemLists& bodies, ItemSpan heads, std::size_t item_count,
                     Context& context)
    : root_of_(item_count, 0) {
  if (bodies.items.size() >= kNoRank - 2) {
    throw LimitError("the rules to recommend from hold 2^32 or more items; raise the threshold");
  }
  context.require_memory(bodies.items.size() * sizeof(Item) + heads.size() * 2 * sizeof(Node),
                         "the index of the rules");
  Buffer<Item> paths = bodies.items;
  for (std::size_t rule = 0; rule < bodies.size(); ++rule) {
    std::sort(&paths[bodies.offsets[rule]], paths.data() + bodies.offsets[rule + 1],
              std::greater<>());
  }
  Buffer<Rank> ranks(heads.size());
  std::iota(ranks.begin(), ranks.end(), Rank{0});
  Buffer<Subtree> subtrees{{0, static_cast<Rank>(ranks.size()), 0}};
  nodes_.push_back({});
  // Dealing a node's rules to its children in rank order keeps both sorted by rank.
  std::vector<std::uint32_t> child_of(item_count, 0);
  Buffer<std::pair<Rank, std::uint32_t>> dealt;
  // Bodies share most of their paths, so there is about a node for each rule at most.
  nodes_.reserve(heads.size() + 2);
  subtrees.reserve(heads.size() + 1);
  entries_.reserve(heads.size());
  dealt.reserve(heads.size());
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (node % tuning::kRulesPerTask == 0) context.checkpoint();
    const Subtree subtree = subtrees[node];
    const auto first_child = static_cast<std::uint32_t>(nodes_.size());
    nodes_[node].first_child = first_child;
    nodes_[node].first_rule = static_cast<std::uint32_t>(entries_.size());
    dealt.clear();
    for (const Rank rank : std::span(ranks).subspan(subtree.first, subtree.end - subtree.first)) {
      const std::uint64_t place = bodies.offsets[rank] + subtree.depth;
      if (place == bodies.offsets[rank + 1]) {
        entries_.push_back({rank, heads[rank]});
        continue;
      }
      std::uint32_t& child = child_of[paths[place]];
      if (child < first_child) {
        child = static_cast<std::uint32_t>(nodes_.size());
        nodes_.push_back({0, paths[place], rank, 0, 0});
        subtrees.push_back({0, 0, subtree.depth + 1});
      }
      nodes_[child].heads |= head_bit(heads[rank]);
      ++subtrees[child].end;
      dealt.emplace_back(rank, child);
    }
    std::uint32_t start = subtree.first;
    for (Subtree& child : std::span(subtrees).subspan(first_child)) {
      child.first = start;
      start += std::exchange(child.end, start);
    }
    for (const auto& [rank, child] : dealt) ranks[subtrees[child].end++] = rank;
    if (node == 0) root_of_ = child_of;
  }
  nodes_.push_back({0, 0, 0, static_cast<std::uint32_t>(nodes_.size()),
                    static_cast<std::uint32_t>(entries_.size())});
}

BodyIndex::Search::Search(const BodyIndex& index)
    : index_(index), bars_(index.root_of_.size(), kNoRank) {}

std::span<const Rank> BodyIndex::Search::run(ItemSpan basket, std::size_t top) {
  top_ = top;
  roots_.clear();
  wanted_heads_ = ~std::uint64_t{0};
  for (const Item item : basket) {
    if (item >= bars_.size() || bars_[item] == 0) continue;
    bars_[item] = 0;
    if (item < kSharedBit) wanted_heads_ &= ~head_bit(item);
    if (index_.root_of_[item] != 0) roots_.push_back(index_.root_of_[item]);
  }
  std::ranges::sort(roots_);
  cutoff_ = kNoRank;
  for (const std::uint32_t root : roots_) {
    if (index_.nodes_[root].best < cutoff_) visit(root);
  }

  ranks_.clear();
  for (const Item item : suggested_) ranks_.push_back(std::exchange(bars_[item], kNoRank) - 1);
  suggested_.clear();
  std::ranges::sort(ranks_);
  for (const Item item : basket) {
    if (item < bars_.size()) bars_[item] = kNoRank;
  }
  return ranks_;
}

void BodyIndex::Search::visit(std::uint32_t node) {
  const Node* const nodes = index_.nodes_.data();
  for (std::uint32_t rule = nodes[node].first_rule; rule < nodes[node + 1].first_rule; ++rule) {
    const auto [rank, head] = index_.entries_[rule];
    if (rank >= cutoff_) break;
    if (rank < bars_[head]) offer(rank, head);
  }
  // Whether the basket holds a child's item cannot be predicted, so they are picked without a
  // branch, and their memory is asked for before any is visited.
  const std::uint32_t end = nodes[node + 1].first_child;
  for (std::uint32_t child = nodes[node].first_child; child < end && nodes[child].best < cutoff_;) {
    constexpr std::uint32_t kAtOnce = 32;
    std::array<std::uint32_t, kAtOnce>
        picked;  // NOLINT(*-member-init): filled as far as it is read
    std::size_t count = 0;
    for (const std::uint32_t stop = std::min(end, child + kAtOnce); child < stop; ++child) {
      const Node& each = nodes[child];
      picked[count] = child;
      count += static_cast<unsigned>(bars_[each.item] == 0) &
               static_cast<unsigned>((each.heads & wanted_heads_) != 0) &
               static_cast<unsigned>(each.best < cutoff_);
    }
    for (const std::uint32_t each : std::span(picked).first(count)) {
      prefetch_read(nodes + nodes[each].first_child);
      prefetch_read(index_.entries_.data() + nodes[each].first_rule);
    }
    for (const std::uint32_t each : std::span(picked).first(count)) visit(each);
  }
}

void BodyIndex::Search::offer(Rank rank, Item head) {
  if (bars_[head] == kNoRank) suggested_.push_back(head);
  bars_[head] = rank + 1;
  if (suggested_.size() < top_) return;
  const auto worst = [&] {
    return std::ranges::max_element(suggested_, {}, [&](Item item) { return bars_[item]; });
  };
  if (suggested_.size() > top_) {
    const auto dropped = worst();
    bars_[*dropped] = kNoRank;
    suggested_.erase(dropped);
  }
  cutoff_ = bars_[*worst()] - 1;
}

}  // namespace tallyset::recommend
