#include "sources/data/support_trie.hpp"

#include <algorithm>
#include <bit>

#include "base/tuning.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kFirstSlots = 256;
constexpr std::size_t kCountsPerCheckpoint = 256;

}  // namespace

SupportTrie::SupportTrie(const Covers& covers, std::span<const Count> item_counts, Context& context)
    : counter_(covers, context.isa()),
      item_counts_(item_counts),
      context_(&context),
      entries_{{root(), 0, covers.basket_count()}} {
  rehash(kFirstSlots);
}

void SupportTrie::trim() {
  if (entries_.size() < tuning::kRememberedSupports) return;
  entries_.erase(entries_.begin() + 1, entries_.end());
  rehash(slots_.size());
}

SupportTrie::Node SupportTrie::add(std::size_t slot, Node node, Item item) {
  const auto added = static_cast<Node>(entries_.size());
  entries_.push_back({node, item, node == root() ? item_counts_[item] : kUncounted});
  slots_[slot] = {node, item, added};
  if (2 * entries_.size() > slots_.size()) {
    context_->require_memory(2 * slots_.size() * sizeof(Entry), "the supports of subsets");
    rehash(2 * slots_.size());
  }
  return added;
}

void SupportTrie::rehash(std::size_t slot_count) {
  slots_.assign(slot_count, {});
  shift_ = 64 - std::countr_zero(slot_count);
  for (Node node = 1; node < entries_.size(); ++node) {
    const Entry& entry = entries_[node];
    std::size_t slot = first_slot(entry.parent, entry.item);
    while (slots_[slot].child != root()) slot = (slot + 1) & (slot_count - 1);
    slots_[slot] = {entry.parent, entry.item, node};
  }
}

Count SupportTrie::count(Node node) {
  if (++counted_ % kCountsPerCheckpoint == 0) context_->checkpoint();
  Entry& entry = entries_[node];
  if (entries_[entry.parent].support == 0) return entry.support = 0;
  path_.clear();
  for (Node step = node; step != root(); step = entries_[step].parent) {
    path_.push_back(entries_[step].item);
  }
  std::ranges::reverse(path_);
  return entry.support = counter_.support(path_);
}

}  // namespace tallyset
