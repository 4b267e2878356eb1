#include "sources/index/trie_collector.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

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
  if (role == Role::kDerivable) {
    const PrefixTree::Node parent = node_of(items.first(items.size() - 1));
    hints_[parent] |= kHintMark;
    return;
  }
  const PrefixTree::Node node = node_of(items);
  if (counts_.size() > most_sets_) throw TooManySets();
  counts_[node] = count;
  if (role == Role::kNotFree) hints_[node] |= kHintRuleWanted;
  if (head_->info.kind == Kind::kClosed) hints_[node] = kHintMark;
  if (sets_by_size_.size() <= items.size()) sets_by_size_.resize(items.size() + 1);
  ++sets_by_size_[items.size()];
}

std::vector<PlainLevel> TrieCollector::take_levels() {
  constexpr std::size_t kBytesPerNode = 48;
  tree_.stop_growing();
  const std::size_t nodes = tree_.size();
  context_->require_memory(nodes * kBytesPerNode, "the sets of the index");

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

  std::vector<PlainLevel> levels;
  Buffer<std::uint64_t> current{PrefixTree::kRoot};
  while (!current.empty() || levels.size() < 2) {
    context_->checkpoint();
    PlainLevel& level = levels.emplace_back();
    level.items.resize(current.size());
    level.counts.resize(current.size());
    level.hints.resize(current.size());
    level.first_children.resize(current.size() + 1, 0);
    Buffer<std::uint64_t> next;
    for (std::size_t index = 0; index < current.size(); ++index) {
      const auto node = static_cast<std::uint32_t>(current[index]);
      level.items[index] = static_cast<Item>(current[index] >> 32U);
      level.counts[index] = counts_[node];
      level.hints[index] = hints_[node];
      const auto own = next.insert(next.end(), children.begin() + starts[node],
                                   children.begin() + starts[node + 1]);
      std::sort(own, next.end());
      level.first_children[index + 1] = static_cast<std::uint32_t>(next.size());
    }
    current = std::move(next);
  }
  return levels;
}

}  // namespace tallyset
