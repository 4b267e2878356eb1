#include "sources/index/counters.hpp"

#include <algorithm>
#include <string>

#include "base/text.hpp"
#include "search/candidate_groups.hpp"
#include "sources/index/index_reader.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

void require_stored_size(const StoredSets& sets, std::size_t size) {
  const std::size_t stored = sets.info().max_size;
  if (size <= stored) return;
  throw UsageError(compose("the index is lossless up to {}; pass {}, or use the data",
                           count_of(stored, "item"), option("max-size", std::to_string(stored))));
}

class TrieCounter final : public Counter {
 public:
  TrieCounter(const StoredSets& sets, std::size_t search_depth, Context& context)
      : sets_(&sets),
        context_(&context),
        subsets_are_free_(search_depth >= sets.info().depth ||
                          sets.info().kind == Kind::kFrequent) {
    for (unsigned worker = 0; worker < context.threads(); ++worker) {
      workers_.push_back(std::make_unique<Worker>(sets, context));
    }
  }

  // A pair that is not stored is frequent only if it has the support of one of its items.
  PairCounts count_pairs(std::size_t item_count, Count min_count) override {
    require_stored_size(*sets_, 2);
    const SetTrie& trie = sets_->trie();
    const std::size_t everywhere = sets_->head().dictionary.frequent_size(sets_->basket_count());
    PairCounts pairs;
    const auto add = [&](Item partner, Count count) {
      if (count < min_count) return;
      pairs.partners.items.push_back(partner);
      pairs.counts.push_back(count);
    };
    for (Item item = 0; item < item_count; ++item) {
      context_->checkpoint();
      auto [begin, end] = trie.children({1, item});
      const bool frequent = sets_->item_counts()[item] >= sets_->min_count();
      const Item open_end = !frequent                   ? 0
                            : sets_->keeps_generators() ? item
                                                        : std::min<Item>(item, everywhere);
      for (; end > begin && trie.item({2, end - 1}) >= open_end; --end) {
        add(trie.item({2, end - 1}), trie.count({2, end - 1}));
      }
      for (Item partner = open_end; partner-- > 0;) {
        const auto pair = trie.child({1, item}, partner);
        add(partner, trie.count(pair.value_or(SetTrie::Node{1, item})));
      }
      pairs.partners.offsets.push_back(pairs.counts.size());
    }
    return pairs;
  }

  void count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) override {
    if (!supports.empty()) require_stored_size(*sets_, batch.prefix_size + 1);
    for_each_group(batch, supports,
                   [&](ItemSpan prefix, ItemSpan extensions, std::span<Count> out) {
                     count_group(prefix, extensions, out, *workers_[worker]);
                   });
  }

  [[nodiscard]] bool is_cheap(Item /*first*/) const override {
    return subsets_are_free_ && !sets_->keeps_generators();
  }

 private:
  struct Worker {
    Worker(const StoredSets& sets, Context& context) : reader(sets, context) {}
    IndexReader reader;
    std::vector<Item> items;
    /// The prefix less each of its items.
    std::vector<std::optional<SetTrie::Node>> subsets;
  };

  [[nodiscard]] bool is_free(std::optional<SetTrie::Node> node) const {
    return node && rule_of(sets_->trie().hint(*node)) == 0;
  }

  void find_subsets(ItemSpan prefix, Worker& worker) const {
    worker.subsets.clear();
    for (std::size_t left_out = 0; left_out < prefix.size(); ++left_out) {
      worker.items.assign(prefix.begin(), prefix.end());
      worker.items.erase(worker.items.begin() + left_out);
      worker.subsets.push_back(sets_->trie().find(worker.items));
    }
  }

  void count_group(ItemSpan prefix, ItemSpan extensions, std::span<Count> supports,
                   Worker& worker) const {
    const SetTrie& trie = sets_->trie();
    const std::optional<SetTrie::Node> parent = trie.find(prefix);
    const bool shows_all = is_free(parent) && !sets_->may_hide_children(*parent);
    worker.subsets.clear();
    auto [begin, end] = parent ? trie.children(*parent) : SetTrie::Children{};
    const auto size = static_cast<std::uint32_t>(prefix.size() + 1);
    for (std::size_t at = 0; at < extensions.size(); ++at) {
      const Item item = extensions[at];
      while (end > begin && trie.item({size, end - 1}) > item) --end;
      if (end > begin && trie.item({size, end - 1}) == item) {
        supports[at] = trie.count({size, end - 1});
      } else if (shows_all && subsets_are_free_) {
        supports[at] = 0;
      } else {
        supports[at] = derive(prefix, parent, item, worker);
      }
    }
  }

  Count derive(ItemSpan prefix, std::optional<SetTrie::Node> parent, Item item,
               Worker& worker) const {
    if (worker.subsets.empty()) find_subsets(prefix, worker);
    const bool on_border = is_free(parent) && std::ranges::all_of(worker.subsets, [&](auto subset) {
                             return subset && is_free(sets_->trie().child(*subset, item));
                           });
    if (!on_border && subsets_are_free_ && sets_->info().kind != Kind::kFrequent) return 0;
    worker.items.assign(prefix.begin(), prefix.end());
    worker.items.push_back(item);
    if (!on_border) return worker.reader.rough_support(worker.items).lower;
    return worker.reader.rewriter().derive_border(worker.items, *parent).value_or(Derived{}).count;
  }

  const StoredSets* sets_;
  Context* context_;
  /// Whether the search has no use for a candidate with a strict subset that has a rule.
  bool subsets_are_free_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

class GraphCounter final : public Counter {
 public:
  explicit GraphCounter(std::unique_ptr<const SupportGraph> graph) : graph_(std::move(graph)) {}

  PairCounts count_pairs(std::size_t item_count, Count min_count) override {
    PairCounts pairs;
    const auto add = [&](Item partner, Count count) {
      if (count < min_count) return;
      pairs.partners.items.push_back(partner);
      pairs.counts.push_back(count);
    };
    // The items in every basket come first, and other lists may leave them out.
    std::vector<Item> everywhere;
    SupportGraph::Cursor items{graph_->list(graph_->root().list)};
    for (Item item = 0; item < item_count; ++item) {
      if (const SupportGraph::Edge* const own = graph_->seek(items, item)) {
        const SupportGraph::Set set = graph_->set(items.list, *own);
        const SupportGraph::List edges = graph_->list(set.list);
        for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) {
          if (!everywhere.empty() && graph_->item(*edge) <= everywhere.back()) break;
          add(graph_->item(*edge), graph_->count(edges, *edge));
        }
        for (auto partner = everywhere.rbegin(); partner != everywhere.rend(); ++partner) {
          add(*partner, set.count);
        }
        if (set.count == graph_->root().count) everywhere.push_back(item);
      }
      pairs.partners.offsets.push_back(pairs.counts.size());
    }
    return pairs;
  }

  void count(const CandidateBatch& batch, std::span<Count> supports, unsigned /*worker*/) override {
    std::vector<SupportGraph::Set> path;
    for_each_group(batch, supports, [&](ItemSpan prefix, ItemSpan items, std::span<Count> out) {
      path.assign(1, graph_->root());
      for (const Item item : prefix) {
        const SupportGraph::Set set = extend(path, item);
        if (set.count != path.back().count) path.push_back(set);
      }
      for (std::size_t at = 0; at < items.size(); ++at) out[at] = extend(path, items[at]).count;
    });
  }

  [[nodiscard]] bool is_cheap(Item /*first*/) const override { return true; }

 private:
  /// The last set of `path` with `item`, or a count of 0. The nearest list that holds the item
  /// tells whether the later ones left it out as perfect or as infrequent.
  [[nodiscard]] SupportGraph::Set extend(std::span<const SupportGraph::Set> path, Item item) const {
    for (auto set = path.rbegin(); set != path.rend(); ++set) {
      SupportGraph::Cursor cursor{graph_->list(set->list)};
      if (const SupportGraph::Edge* const edge = graph_->seek(cursor, item)) {
        const SupportGraph::Set found = graph_->set(cursor.list, *edge);
        if (found.count == set->count) return path.back();
        return set == path.rbegin() ? found : SupportGraph::Set{};
      }
    }
    return {};
  }

  std::unique_ptr<const SupportGraph> graph_;
};

}  // namespace

std::unique_ptr<Counter> make_trie_counter(const StoredSets& sets, std::size_t search_depth,
                                           Context& context) {
  return std::make_unique<TrieCounter>(sets, search_depth, context);
}

std::unique_ptr<Counter> make_graph_counter(const StoredSets& sets, const GraphOptions& options,
                                            Context& context) {
  return std::make_unique<GraphCounter>(derive_graph(sets, options, context));
}

}  // namespace tallyset
