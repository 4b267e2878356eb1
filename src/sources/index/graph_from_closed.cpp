// A set's support is the highest count among its closed supersets. So this is pattern growth (Han,
// Pei and Yin) over the closed sets as if they were baskets, with a maximum in place of each sum.

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>

#include "sets/prefix_tree.hpp"
#include "sources/index/support_graph.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kWorkPerCheckpoint = std::size_t{1} << 16U;

/// The items from a node of the tree up to its root, which fall, and a count.
struct Row {
  Count count;
  PrefixTree::Node node;
  Item item = 0;
};

/// Puts the closed sets into `tree` with their commonest items first, so that equal tails are one
/// node. Returns them by falling count.
std::vector<Row> read_rows(const StoredSets& sets, const GraphOptions& options, PrefixTree& tree,
                           Context& context) {
  const SetTrie& trie = sets.trie();
  std::vector<bool> dropped(sets.head().dictionary.size());
  for (const Item item : options.without) dropped[item] = true;
  std::vector<Row> rows;
  std::vector<Item> items;
  std::vector<SetTrie::Children> path{trie.children(SetTrie::root())};
  while (!path.empty()) {
    if (path.back().begin == path.back().end) {
      path.pop_back();
      continue;
    }
    const SetTrie::Node node{static_cast<std::uint32_t>(path.size()), path.back().begin++};
    if (trie.count(node) < options.min_count) continue;
    items.resize(node.size);
    items.back() = trie.item(node);
    path.push_back(trie.children(node));
    if (trie.hint(node) != kHintMark) continue;
    PrefixTree::Node end = PrefixTree::kRoot;
    for (auto item = items.rbegin(); item != items.rend(); ++item) {
      if (!dropped[*item]) end = tree.child(end, *item);
    }
    rows.push_back({trie.count(node), end});
    if (rows.size() % 1024 == 0) context.checkpoint();
  }
  tree.stop_growing();
  std::ranges::sort(rows, std::greater{}, &Row::count);
  return rows;
}

/// What one thread needs to make lists.
class Grower {
 public:
  /// The rows of each edge of a list that needs a list itself.
  struct Branch {
    std::size_t at;
    std::span<const Row> rows;
  };
  struct Grouping {
    SupportGraph::ListId list = 0;
    std::vector<Row> rows;
    std::vector<Branch> branches;
    std::vector<Item> perfect;
  };

  Grower(const PrefixTree& tree, std::size_t max_size, SupportGraph& graph, Context& context)
      : tree_(&tree),
        max_size_(max_size),
        graph_(&graph),
        writer_(graph),
        context_(&context),
        ends_(graph.item_count(), 0) {
    context.require_memory(tree.size() * sizeof(visits_[0]), "searching the closed sets");
    visits_.assign(tree.size(), 0);
  }

  /// Makes the list of a set with this count whose closed supersets are `rows`, and sorts their
  /// nodes by item. Rows come by falling count, and so do those of each branch.
  void group(std::span<const Row> rows, Count count, Grouping& out) {
    if (++visit_ == 0) {
      std::ranges::fill(visits_, 0);
      visit_ = 1;
    }
    reached_.clear();
    extensions_.clear();
    for (const Row& row : rows) {
      for (PrefixTree::Node node = row.node; node != PrefixTree::kRoot && visits_[node] != visit_;
           node = tree_->parent(node)) {
        visits_[node] = visit_;
        const Item item = tree_->item(node);
        if (ends_[item] == kPerfect) continue;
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
      if (extensions_[at].count == count) {
        out.perfect.push_back(extensions_[at].item);
      } else if (at > out.perfect.size()) {
        out.branches.push_back({at, std::span(out.rows).subspan(start, size)});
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

  /// Leaves `items` out of the lists that follow.
  void leave_out(ItemSpan items) {
    for (const Item item : items) ends_[item] = kPerfect;
  }

  /// Makes the lists at and below a branch of `parent`. The branch's set has `size` items.
  void grow(std::size_t size, const Grouping& parent, const Branch& branch) {
    if (size >= max_size_) return;
    if (groupings_.size() < size) groupings_.resize(size);
    Grouping& own = groupings_[size - 1];
    group(branch.rows, branch.rows.front().count, own);
    graph_->set_list(parent.list, branch.at, own.list);
    leave_out(own.perfect);
    for (const Branch& next : own.branches) grow(size + 1, own, next);
    for (const Item item : own.perfect) ends_[item] = 0;
  }

 private:
  static constexpr std::uint32_t kPerfect = ~std::uint32_t{0};

  const PrefixTree* tree_;
  std::size_t max_size_;
  SupportGraph* graph_;
  SupportGraph::Writer writer_;
  Context* context_;
  Buffer<std::uint32_t> visits_;
  std::uint32_t visit_ = 0;
  /// By item. Outside `group` it is kPerfect or 0.
  std::vector<std::uint32_t> ends_;
  std::vector<Row> reached_;
  std::vector<SupportGraph::Extension> extensions_;
  std::deque<Grouping> groupings_;
  std::size_t work_ = 0;
};

}  // namespace

void graph_from_closed(const StoredSets& sets, const GraphOptions& options, SupportGraph& graph,
                       Context& context) {
  PrefixTree tree(context);
  std::vector<std::unique_ptr<Grower>> growers(context.threads());
  Grower::Grouping items;
  const auto grower = [&](unsigned worker) -> Grower& {
    if (!growers[worker]) {
      growers[worker] = std::make_unique<Grower>(tree, options.max_size, graph, context);
    }
    return *growers[worker];
  };
  {
    const std::vector<Row> rows = read_rows(sets, options, tree, context);
    grower(0).group(rows, sets.basket_count(), items);
  }
  graph.set_root_list(items.list);
  std::ranges::sort(items.branches, std::greater{},
                    [](const Grower::Branch& branch) { return branch.rows.size(); });
  context.parallel_for(items.branches.size(), [&](std::size_t branch, unsigned worker) {
    grower(worker).leave_out(items.perfect);
    grower(worker).grow(1, items, items.branches[branch]);
  });
}

}  // namespace tallyset
