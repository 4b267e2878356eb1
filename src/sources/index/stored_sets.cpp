#include "sources/index/stored_sets.hpp"

#include <algorithm>
#include <vector>

namespace tallyset {
namespace {

constexpr std::size_t kStepsPerCheckpoint = std::size_t{1} << 16U;

std::uint64_t signature_of(Item item) { return std::uint64_t{1} << item % 64; }

}  // namespace

std::span<const std::uint64_t> StoredSets::signatures(Context& context) const {
  const std::scoped_lock lock(signatures_mutex_);
  if (!signatures_.empty()) return signatures_;
  const SetTrie& sets = trie();
  context.require_memory(sets.node_count() * sizeof(std::uint64_t), "searching the closed sets");
  signatures_.resize(sets.node_count(), 0);
  for (auto size = static_cast<std::uint32_t>(sets.height()); size-- > 1;) {
    for (std::uint32_t index = 0; index < sets.level_size(size); ++index) {
      const auto [begin, end] = sets.children({size, index});
      std::uint64_t& below = signatures_[sets.id({size, index})];
      for (SetTrie::Node child{size + 1, begin}; child.index < end; ++child.index) {
        below |= signatures_[sets.id(child)] | signature_of(sets.item(child));
      }
    }
  }
  return signatures_;
}

// A set's support is the highest count among its closed supersets. A node's count is the highest
// at or below it, so branch and bound applies.
std::optional<SetTrie::Node> StoredSets::closed_superset(ItemSpan items, Context& context) const {
  const SetTrie& sets = trie();
  const std::optional<SetTrie::Node> own = sets.find(items);
  if (own && (items.size() <= 1 || sets.hint(*own) == kHintMark)) return own;

  const std::span<const std::uint64_t> below = signatures(context);
  std::vector<std::uint64_t> needed(items.size() + 1, 0);
  for (std::size_t at = items.size(); at-- > 0;) {
    needed[at] = needed[at + 1] | signature_of(items[at]);
  }
  struct Visit {
    SetTrie::Children left;
    std::size_t matched;
  };
  std::vector<Visit> path{{sets.children_from(SetTrie::root(), items[0]), 0}};
  std::optional<SetTrie::Node> best;
  Count to_beat = min_count() - 1;
  for (std::size_t step = 1; !path.empty(); ++step) {
    if (step % kStepsPerCheckpoint == 0) context.checkpoint();
    Visit& visit = path.back();
    if (visit.left.begin == visit.left.end) {
      path.pop_back();
      continue;
    }
    const SetTrie::Node node{static_cast<std::uint32_t>(path.size()), visit.left.begin++};
    const Count count = sets.count(node);
    if (count <= to_beat) {
      if (node.size == 1) break;  // later items are rarer still
      continue;
    }
    const std::size_t matched = visit.matched + (sets.item(node) == items[visit.matched] ? 1 : 0);
    if (matched == items.size()) {
      best = node;
      to_beat = count;
    } else if ((needed[matched] & ~below[sets.id(node)]) == 0) {
      path.push_back({sets.children_from(node, items[matched]), matched});
    }
  }
  return best;
}

}  // namespace tallyset
