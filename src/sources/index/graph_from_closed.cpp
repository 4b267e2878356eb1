// A set's support is the highest count among its closed supersets. So this is pattern growth (Han,
// Pei and Yin) over the closed sets as if they were baskets, with a maximum in place of each sum.

#include <algorithm>
#include <deque>
#include <memory>
#include <numeric>
#include <utility>

#include "baskets/items.hpp"
#include "sources/index/list_closed.hpp"
#include "sources/index/node_runs.hpp"
#include "sources/index/support_graph.hpp"
#include "sources/index/trie_collector.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kWorkPerCheckpoint = std::size_t{1} << 16U;

using TrieNode = std::uint32_t;
constexpr TrieNode kRoot = 0;

/// The items from a node of the tree up to its root, which fall, and a count.
struct Row {
  Count count;
  TrieNode node;
  Item item = 0;
};

/// The closed sets with their commonest items first, so that equal tails are one node.
class ClosedTree {
 public:
  ClosedTree(const StoredSets& sets, Count min_count, Context& context) {
    const std::size_t items = sets.head().dictionary.frequent_size(min_count);
    const std::vector<Count> counts(sets.item_counts().rend() - items, sets.item_counts().rend());
    std::vector<Item> numbers(items);
    std::iota(numbers.rbegin(), numbers.rend(), 0);
    const auto sorter = make_set_sorter({sets.basket_count(), counts, numbers}, true, context);
    list_stored_closed_sets(sets, {.min_count = min_count, .min_size = 1}, *sorter, context);
    link(sorter->take_levels(), numbers, context);

    starts_.assign(items + 1, 0);
    for (TrieNode node = 1; node < size(); ++node) ++starts_[item(node)];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    by_item_.resize(size());
    for (TrieNode node = 1; node < size(); ++node) by_item_[--starts_[item(node)]] = node;
  }

  [[nodiscard]] std::size_t size() const { return links_.size(); }
  [[nodiscard]] TrieNode parent(TrieNode node) const { return links_[node].parent; }
  [[nodiscard]] Item item(TrieNode node) const { return links_[node].item; }

  /// What the closed sets that hold `item` have below it, by falling count.
  [[nodiscard]] std::vector<Row> rows_of(Item item) const {
    std::vector<Row> rows;
    rows.reserve(starts_[item + 1] - starts_[item]);
    for (TrieNode at = starts_[item]; at < starts_[item + 1]; ++at) {
      rows.push_back({counts_[by_item_[at]], parent(by_item_[at])});
    }
    std::ranges::sort(rows, std::greater{}, &Row::count);
    return rows;
  }

 private:
  struct Link {
    TrieNode parent;
    Item item;
  };

  /// `numbers` is its own inverse.
  void link(std::span<const PlainLevel> levels, ItemSpan numbers, Context& context) {
    std::vector<std::size_t> firsts{0};
    std::vector<NodeRun> runs;
    for (std::size_t level = 0; level < levels.size(); ++level) {
      firsts.push_back(firsts.back() + levels[level].size);
      if (level + 1 < levels.size()) add_node_runs(level, levels[level].size, runs);
    }
    context.require_memory(firsts.back() * (sizeof(Link) + sizeof(Count) + sizeof(TrieNode)),
                           "searching the closed sets");
    links_.resize(firsts.back());
    counts_.resize(firsts.back());
    share_runs(runs, context, [&](std::size_t at, unsigned /*worker*/) {
      const auto [level, first, end] = runs[at];
      const std::span<const std::uint32_t> children = levels[level].first_children;
      for (std::size_t node = first; node < end; ++node) {
        for (std::size_t child = children[node]; child < children[node + 1]; ++child) {
          links_[firsts[level + 1] + child] = {static_cast<TrieNode>(firsts[level] + node),
                                               numbers[levels[level + 1].items[child]]};
          counts_[firsts[level + 1] + child] = levels[level + 1].counts[child];
        }
      }
    });
  }

  Buffer<Link> links_;
  /// The highest count of a closed set at or below each node.
  Buffer<Count> counts_;
  Buffer<TrieNode> by_item_;
  std::vector<TrieNode> starts_;
};

/// What one thread needs to make lists.
class Grower {
 public:
  /// `left_out` are in no list below those of the items.
  Grower(const ClosedTree& tree, ItemSpan left_out, std::size_t max_size, SupportGraph& graph,
         Context& context)
      : tree_(&tree),
        max_size_(max_size),
        graph_(&graph),
        writer_(graph),
        context_(&context),
        ends_(graph.item_count(), 0) {
    context.require_memory(tree.size() * sizeof(visits_[0]), "searching the closed sets");
    visits_.assign(tree.size(), 0);
    for (const Item item : left_out) ends_[item] = kLeftOut;
  }

  /// Makes the lists at and below a set of `size` items whose closed supersets are `rows`.
  SupportGraph::ListId grow(std::size_t size, std::span<const Row> rows) {
    if (groupings_.size() < size) groupings_.resize(size);
    Grouping& own = groupings_[size - 1];
    group(rows, own);
    if (size + 1 >= max_size_) return own.list;
    for (const Item item : own.perfect) ends_[item] = kLeftOut;
    for (const auto& [at, below] : own.branches)
      graph_->set_list(own.list, at, grow(size + 1, below));
    for (const Item item : own.perfect) ends_[item] = 0;
    return own.list;
  }

 private:
  static constexpr std::uint32_t kLeftOut = ~std::uint32_t{0};

  struct Grouping {
    SupportGraph::ListId list = 0;
    std::vector<Row> rows;
    /// The place and the rows of each edge that needs a list itself.
    std::vector<std::pair<std::size_t, std::span<const Row>>> branches;
    std::vector<Item> perfect;
  };

  /// Makes the list of a set, and sorts the nodes of its rows by item. Rows come by falling count,
  /// and so do those of each branch.
  void group(std::span<const Row> rows, Grouping& out) {
    if (++visit_ == 0) {
      std::ranges::fill(visits_, 0);
      visit_ = 1;
    }
    reached_.clear();
    extensions_.clear();
    for (const Row& row : rows) {
      for (TrieNode node = row.node; node != kRoot && visits_[node] != visit_;
           node = tree_->parent(node)) {
        visits_[node] = visit_;
        const Item item = tree_->item(node);
        if (ends_[item] == kLeftOut) continue;
        reached_.push_back({row.count, tree_->parent(node), item});
        if (ends_[item]++ == 0) extensions_.push_back({item, row.count});
      }
    }
    std::ranges::sort(extensions_, {}, &SupportGraph::Extension::item);
    out.list = writer_.add_list(extensions_);
    out.rows.resize(reached_.size());
    out.branches.clear();
    out.perfect.clear();
    std::uint32_t start = 0;
    for (std::size_t at = 0; at < extensions_.size(); ++at) {
      const std::uint32_t size = std::exchange(ends_[extensions_[at].item], start);
      if (extensions_[at].count == rows.front().count) {
        out.perfect.push_back(extensions_[at].item);
      } else if (at > out.perfect.size()) {
        out.branches.emplace_back(at, std::span(out.rows).subspan(start, size));
      }
      start += size;
    }
    for (const Row& row : reached_) out.rows[ends_[row.item]++] = row;
    for (const auto& extension : extensions_) ends_[extension.item] = 0;
    work_ += rows.size() + reached_.size();
    if (work_ >= kWorkPerCheckpoint) {
      work_ = 0;
      context_->checkpoint();
    }
  }

  const ClosedTree* tree_;
  std::size_t max_size_;
  SupportGraph* graph_;
  SupportGraph::Writer writer_;
  Context* context_;
  Buffer<std::uint32_t> visits_;
  std::uint32_t visit_ = 0;
  /// By item. Outside `group` it is kLeftOut or 0.
  std::vector<std::uint32_t> ends_;
  std::vector<Row> reached_;
  std::vector<SupportGraph::Extension> extensions_;
  std::deque<Grouping> groupings_;
  std::size_t work_ = 0;
};

}  // namespace

void graph_from_closed(const StoredSets& sets, const GraphOptions& options, SupportGraph& graph,
                       Context& context) {
  const std::vector<bool> removed = item_flags(options.without, sets.head().dictionary.size());
  std::vector<SupportGraph::Extension> items;
  std::vector<Item> left_out;
  for (Item item = 0; item < graph.item_count(); ++item) {
    const Count count = sets.item_counts()[item];
    if (!removed[item]) items.push_back({item, count});
    if (removed[item] || count == sets.basket_count()) left_out.push_back(item);
  }
  graph.set_root_list(SupportGraph::Writer(graph).add_list(items));
  if (options.max_size == 1) return;

  const ClosedTree tree(sets, options.min_count, context);
  std::vector<std::unique_ptr<Grower>> growers(context.threads());
  // The commonest items have the least below them, so they come last.
  context.parallel_for(items.size(), [&](std::size_t task, unsigned worker) {
    const std::size_t at = items.size() - 1 - task;
    if (items[at].count == sets.basket_count()) return;
    if (!growers[worker]) {
      growers[worker] = std::make_unique<Grower>(tree, left_out, options.max_size, graph, context);
    }
    graph.set_list(graph.root().list, at, growers[worker]->grow(1, tree.rows_of(items[at].item)));
  });
}

}  // namespace tallyset
