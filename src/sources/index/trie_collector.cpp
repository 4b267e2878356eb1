#include "sources/index/trie_collector.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

namespace tallyset {

class TrieCollector::CollectorLane final : public Sink::Lane {
 public:
  explicit CollectorLane(TrieCollector& collector) : collector_(&collector) {}

  void prepare(const SetBatch& batch) override {
    sets_.clear();
    found_.clear();
    batch.for_each_set([&](ItemSpan items, Count count, std::size_t family) {
      sets_.push_back(items);
      const std::span set = std::span(sets_.items).last(items.size());
      for (Item& item : set) item = collector_->numbers_[item];
      if (!std::ranges::is_sorted(set, std::greater{})) std::ranges::sort(set, std::greater{});
      const Interval* bounds = batch.bounds.empty() ? nullptr : &batch.bounds[family];
      found_.emplace_back(count, collector_->role_of(count, bounds));
    });
  }

  void commit() override {
    for (std::size_t set = 0; set < found_.size(); ++set) {
      collector_->add(sets_[set], found_[set].first, found_[set].second);
    }
  }

 private:
  TrieCollector* collector_;
  ItemLists sets_;
  std::vector<std::pair<Count, Role>> found_;
};

TrieCollector::TrieCollector(const IndexHead& head, ItemSpan numbers, std::size_t most_sets,
                             Context& context)
    : head_(&head),
      numbers_(numbers),
      most_sets_(most_sets),
      context_(&context),
      tree_(context),
      counts_{head.basket_count},
      hints_{0},
      sets_by_size_{0} {
  const bool has_rules = head.info.kind == Kind::kNdi || head.info.kind == Kind::kFree;
  for (Item item = 0; item < head.dictionary.size(); ++item) {
    const Count count = head.dictionary.counts()[item];
    const bool has_rule = has_rules && count == head.basket_count && count >= head.info.min_count;
    tree_.child(PrefixTree::kRoot, item);
    counts_.push_back(count);
    hints_.push_back(has_rule ? kHintRuleWanted : 0);
  }
}

std::unique_ptr<Sink::Lane> TrieCollector::open_lane() {
  return std::make_unique<CollectorLane>(*this);
}

TrieCollector::Role TrieCollector::role_of(Count count, const Interval* bounds) const {
  const Kind kind = head_->info.kind;
  if (kind == Kind::kClosed || kind == Kind::kFrequent || count < head_->info.min_count) {
    return Role::kFree;
  }
  if (bounds == nullptr) throw Error("the search for an index gave no bounds");
  if (kind == Kind::kNdi && bounds->exact()) return Role::kDerivable;
  return count == bounds->lower || count == bounds->upper ? Role::kNotFree : Role::kFree;
}

PrefixTree::Node TrieCollector::node_of(ItemSpan items) {
  std::size_t shared = 0;
  const std::size_t most = std::min(items.size(), path_.size());
  while (shared < most && tree_.item(path_[shared]) == items[shared]) ++shared;
  path_.resize(shared);
  for (const Item item : items.subspan(shared)) {
    const PrefixTree::Node node = path_.empty() ? item + 1 : tree_.child(path_.back(), item);
    if (node == counts_.size()) {
      counts_.push_back(0);
      hints_.push_back(0);
    }
    path_.push_back(node);
  }
  return path_.empty() ? PrefixTree::kRoot : path_.back();
}

void TrieCollector::add(ItemSpan items, Count count, Role role) {
  const PrefixTree::Node prefix = node_of(items.first(items.size() - 1));
  if (role == Role::kDerivable) {
    hints_[prefix] |= kHintMark;
    return;
  }
  const std::uint64_t hint = head_->info.kind == Kind::kClosed ? kHintMark
                             : role == Role::kNotFree          ? kHintRuleWanted
                                                               : 0;
  if (items.size() == 1) {
    hints_[items[0] + 1] |= hint;
  } else {
    if (leaves_.size() == leaves_.capacity()) make_room();
    if (leaves_.size() == most_sets_) throw TooManySets();
    leaves_.push_back({prefix, items.back(), count, hint});
  }
  if (sets_by_size_.size() <= items.size()) sets_by_size_.resize(items.size() + 1);
  ++sets_by_size_[items.size()];
}

void TrieCollector::make_room() {
  if (leaves_.size() + tree_.size() >= std::size_t{1} << 31U) {
    throw LimitError("an index holds at most 2^31 sets; raise the threshold");
  }
  const std::size_t capacity = std::min(2 * leaves_.size() + 1, std::size_t{1} << 31U);
  context_->require_memory(capacity * sizeof(Leaf), "the sets of the index");
  leaves_.reserve(capacity);
}

// A search lists siblings by falling item, so filling each group from its end mostly sorts it too.
Buffer<std::uint32_t> TrieCollector::group_leaves() {
  Buffer<std::uint32_t> starts(tree_.size() + 1, 0);
  for (const Leaf& leaf : leaves_) ++starts[leaf.prefix];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<Leaf> grouped(leaves_.size());
  for (const Leaf& leaf : leaves_) {
    grouped[--starts[leaf.prefix]] = leaf;
    counts_[leaf.prefix] = std::max<Count>(counts_[leaf.prefix], leaf.count);
  }
  leaves_ = std::move(grouped);
  return starts;
}

std::vector<PlainLevel> TrieCollector::take_levels() {
  constexpr std::size_t kBytesPerNode = 48;
  constexpr PrefixTree::Node kNoNode = std::numeric_limits<PrefixTree::Node>::max();
  tree_.stop_growing();
  const std::size_t nodes = tree_.size();
  context_->require_memory((nodes + leaves_.size()) * kBytesPerNode, "the sets of the index");
  const Buffer<std::uint32_t> leaf_starts = group_leaves();

  // Groups the nodes by parent, each with its item in the high half for sorting. On the way, the
  // start of a closed set takes the highest count below it.
  Buffer<std::uint32_t> starts(nodes + 1, 0);
  for (std::uint32_t node = 1; node < nodes; ++node) ++starts[tree_.parent(node)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<std::uint64_t> children(nodes - 1);
  for (auto node = static_cast<std::uint32_t>(nodes - 1); node > 0; --node) {
    const PrefixTree::Node parent = tree_.parent(node);
    children[--starts[parent]] = std::uint64_t{tree_.item(node)} << 32U | node;
    counts_[parent] = std::max(counts_[parent], counts_[node]);
  }

  std::vector<PlainLevel> levels{{{0}, {0}, {counts_[0]}, {hints_[0]}}};
  Buffer<PrefixTree::Node> current{PrefixTree::kRoot};
  while (!current.empty()) {
    context_->checkpoint();
    PlainLevel next{.first_children = {0}};
    Buffer<PrefixTree::Node> next_nodes;
    const std::size_t expected =
        levels.size() < sets_by_size_.size() ? sets_by_size_[levels.size()] : 0;
    next.items.reserve(expected);
    next.counts.reserve(expected);
    next.hints.reserve(expected);
    next_nodes.reserve(expected);
    const auto append = [&](Item item, Count count, std::uint64_t hint, PrefixTree::Node node) {
      next.items.push_back(item);
      next.counts.push_back(count);
      next.hints.push_back(hint);
      next_nodes.push_back(node);
    };
    const auto append_children = [&](PrefixTree::Node parent) {
      const std::span inner(children.data() + starts[parent], children.data() + starts[parent + 1]);
      const std::span leaves(leaves_.data() + leaf_starts[parent],
                             leaves_.data() + leaf_starts[parent + 1]);
      std::ranges::sort(inner);
      if (!std::ranges::is_sorted(leaves, {}, &Leaf::item))
        std::ranges::sort(leaves, {}, &Leaf::item);
      auto leaf = leaves.begin();
      for (const std::uint64_t child : inner) {
        const auto item = static_cast<Item>(child >> 32U);
        const auto node = static_cast<PrefixTree::Node>(child);
        for (; leaf != leaves.end() && leaf->item < item; ++leaf)
          append(leaf->item, leaf->count, leaf->hint, kNoNode);
        if (leaf != leaves.end() && leaf->item == item) {
          append(item, leaf->count, leaf->hint | hints_[node], node);
          ++leaf;
        } else {
          append(item, counts_[node], hints_[node], node);
        }
      }
      for (; leaf != leaves.end(); ++leaf) append(leaf->item, leaf->count, leaf->hint, kNoNode);
    };
    Buffer<std::uint32_t>& first_children = levels.back().first_children;
    first_children.reserve(current.size() + 1);
    for (const PrefixTree::Node node : current) {
      if (node != kNoNode) append_children(node);
      first_children.push_back(static_cast<std::uint32_t>(next.items.size()));
    }
    if (!next_nodes.empty() || levels.size() == 1) levels.push_back(std::move(next));
    current = std::move(next_nodes);
  }
  return levels;
}

}  // namespace tallyset
