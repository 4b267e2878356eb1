#include "analyses/sizes/frequent_sets.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>

#include "search/candidate_groups.hpp"
#include "search/ranking/shapes.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kSetsPerCheckpoint = 4096;
/// An entry and its slots in the hash map, as both grow.
constexpr std::size_t kBytesPerSet = 80;

struct TooManySets {};

/// Hands each set to `take` with falling items, one call at a time.
class EachSet final : public Sink {
 public:
  using Take = std::function<void(ItemSpan, Count)>;

  explicit EachSet(Take take) : take_(std::move(take)) {}
  std::unique_ptr<Lane> open_lane() override { return std::make_unique<SetLane>(take_); }

 private:
  class SetLane final : public Lane {
   public:
    explicit SetLane(const Take& take) : take_(&take) {}

    void prepare(const SetBatch& batch) override {
      batch.for_each_set([&](ItemSpan items, Count count, std::size_t /*family*/) {
        sets_.push_back(items);
        std::ranges::sort(std::span(sets_.items).last(items.size()), std::greater{});
        counts_.push_back(count);
      });
    }

    void commit() override {
      for (std::size_t set = 0; set < counts_.size(); ++set) (*take_)(sets_[set], counts_[set]);
      sets_ = {};
      counts_.clear();
    }

   private:
    const Take* take_;
    ItemLists sets_;
    std::vector<Count> counts_;
  };

  Take take_;
};

}  // namespace

std::unique_ptr<FrequentSets> FrequentSets::find(const Source& source, Count min_count,
                                                 std::size_t most, Context& context) {
  most = std::min<std::size_t>(most, PairMap::kAbsent / 2);
  if (source.dictionary().frequent_size(min_count) > most) return nullptr;
  auto sets = std::make_unique<FrequentSets>(source, context);
  std::size_t found = 0;
  EachSet sink([&](ItemSpan items, Count count) {
    if (++found > most) throw TooManySets();
    if (found % kSetsPerCheckpoint == 0) {
      context.require_memory(kSetsPerCheckpoint * kBytesPerSet, "the frequent sets");
    }
    sets->add(items, count);
  });
  try {
    source.search({.kind = Kind::kFrequent, .min_count = min_count}, sink, context);
  } catch (const TooManySets&) {
    return nullptr;
  }
  return sets;
}

FrequentSets::FrequentSets(const Source& source, Context& context)
    : source_(&source), context_(&context), entries_{{0, 0, source.basket_count()}} {}

void FrequentSets::add(ItemSpan items, Count count) {
  Node node = 0;
  for (const Item item : items) {
    const Node child = children_.insert(node, item, static_cast<Node>(entries_.size()));
    if (child == entries_.size()) entries_.push_back({node, item, 0});
    node = child;
  }
  entries_[node].count = count;
}

FrequentSets::Node FrequentSets::find(ItemSpan items) const {
  Node node = 0;
  for (const Item item : items) node = children_.find(node, item);
  return node;
}

PairCounts FrequentSets::count_pairs(std::size_t item_count, Count /*min_count*/) {
  std::vector<std::tuple<Item, Item, Count>> found;
  for (const Entry& entry : entries_) {
    const Entry& first = entries_[entry.parent];
    if (entry.parent != 0 && first.parent == 0 && first.item < item_count) {
      found.emplace_back(first.item, ~entry.item, entry.count);
    }
  }
  std::ranges::sort(found);
  PairCounts pairs;
  pairs.partners.offsets.assign(item_count + 1, 0);
  for (const auto& [item, flipped_partner, count] : found) {
    ++pairs.partners.offsets[item + 1];
    pairs.partners.items.push_back(~flipped_partner);
    pairs.counts.push_back(count);
  }
  auto& offsets = pairs.partners.offsets;
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return pairs;
}

void FrequentSets::count(const CandidateBatch& batch, std::span<Count> supports,
                         unsigned /*worker*/) {
  for_each_group(batch, supports, [&](ItemSpan prefix, ItemSpan items, std::span<Count> counts) {
    const Node parent = find(prefix);
    for (std::size_t at = 0; at < items.size(); ++at) {
      const Node node = children_.find(parent, items[at]);
      counts[at] = node == PairMap::kAbsent ? 0 : entries_[node].count;
    }
  });
}

// A set is not maximal if it is an immediate subset of a frequent one, and not closed if that one
// has its count too.
std::vector<Count> FrequentSets::count_depth_first_kind(Kind kind) const {
  std::vector<char> listed(entries_.size(), 1);
  std::vector<std::size_t> sizes(entries_.size());
  std::vector<Item> later;
  for (Node node = 1; node < entries_.size(); ++node) {
    if (node % kSetsPerCheckpoint == 0) context_->checkpoint();
    sizes[node] = sizes[entries_[node].parent] + 1;
    later.clear();
    for (Node dropped = node; dropped != 0 && kind != Kind::kFrequent;) {
      Node subset = entries_[dropped].parent;
      for (std::size_t at = later.size(); at-- > 0;) subset = children_.find(subset, later[at]);
      if (kind == Kind::kMaximal || entries_[subset].count == entries_[node].count) {
        listed[subset] = 0;
      }
      later.push_back(entries_[dropped].item);
      dropped = entries_[dropped].parent;
    }
  }
  std::vector<Count> by_size(*std::ranges::max_element(sizes) + 1);
  for (Node node = 1; node < entries_.size(); ++node) by_size[sizes[node]] += listed[node];
  return by_size;
}

SetCounts FrequentSets::count_sets(const SearchOptions& options) {
  Shapes shapes;
  if (options.kind == Kind::kFree || options.kind == Kind::kNdi) {
    shapes = tally_shapes(options.max_size, {}, [&](Sink& sink) {
               return search_levels(source_->dictionary().counts(), source_->basket_count(), *this,
                                    options, sink, *context_);
             }).value();
  } else {
    const std::vector<Count> by_size = count_depth_first_kind(options.kind);
    for (std::size_t size = 1; size < by_size.size(); ++size) {
      if (by_size[size] != 0) shapes.counts.push_back({size, 0, by_size[size]});
    }
  }
  return sum_shapes(shapes, options, Detail::kBySize, *context_);
}

}  // namespace tallyset
