// A set's support is the highest count among its closed supersets. So this is pattern growth (Han,
// Pei and Yin) over the closed sets as if they were baskets, with a maximum in place of each sum.

#include <algorithm>
#include <deque>

#include "sets/prefix_tree.hpp"
#include "sources/index/support_graph.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kWorkPerCheckpoint = std::size_t{1} << 16U;

class ClosedGraphBuilder {
 public:
  ClosedGraphBuilder(const StoredSets& sets, const GraphOptions& options, Context& context)
      : sets_(&sets),
        options_(options),
        context_(&context),
        graph_(sets.basket_count(), context),
        tree_(context),
        ends_(sets.head().dictionary.size(), 0) {}

  SupportGraph build() && {
    std::vector<Row> rows = read_rows();
    tree_.stop_growing();
    std::ranges::sort(rows, std::greater{}, &Row::count);
    visits_.assign(tree_.size(), 0);
    graph_.set_root_list(grow(0, rows, sets_->basket_count()));
    return std::move(graph_);
  }

 private:
  /// The items from a node of `tree_` up to its root, which fall, and a count.
  struct Row {
    Count count;
    PrefixTree::Node node;
    Item item = 0;
  };

  void spend(std::size_t work) {
    work_ += work;
    if (work_ < kWorkPerCheckpoint) return;
    work_ = 0;
    context_->checkpoint();
  }

  std::vector<Row> read_rows() {
    const SetTrie& trie = sets_->trie();
    std::vector<bool> dropped(ends_.size());
    for (const Item item : options_.without) dropped[item] = true;
    std::vector<Row> rows;
    std::vector<Item> items;
    std::vector<SetTrie::Children> path{trie.children(SetTrie::root())};
    while (!path.empty()) {
      if (path.back().begin == path.back().end) {
        path.pop_back();
        continue;
      }
      const SetTrie::Node node{static_cast<std::uint32_t>(path.size()), path.back().begin++};
      if (trie.count(node) < options_.min_count) continue;
      items.resize(node.size);
      items.back() = trie.item(node);
      path.push_back(trie.children(node));
      if (trie.hint(node) != kHintMark) continue;
      PrefixTree::Node end = PrefixTree::kRoot;
      for (auto item = items.rbegin(); item != items.rend(); ++item) {
        if (!dropped[*item]) end = tree_.child(end, *item);
      }
      rows.push_back({trie.count(node), end});
      spend(items.size());
    }
    return rows;
  }

  /// Gives each item of `rows` an edge, and sorts their nodes by item into `grouped`. Rows come by
  /// falling count, and so do those of each group.
  void group(std::span<const Row> rows, std::vector<Row>& grouped) {
    ++visit_;
    reached_.clear();
    edges_.clear();
    for (const Row& row : rows) {
      for (PrefixTree::Node node = row.node; node != PrefixTree::kRoot && visits_[node] != visit_;
           node = tree_.parent(node)) {
        visits_[node] = visit_;
        const Item item = tree_.item(node);
        reached_.push_back({row.count, tree_.parent(node), item});
        if (ends_[item]++ == 0) edges_.push_back({item, 0, row.count << graph_.note_bits()});
      }
    }
    std::ranges::sort(edges_, {}, &SupportGraph::Edge::item);
    std::uint32_t start = 0;
    for (const auto& edge : edges_) start += std::exchange(ends_[edge.item], start);
    grouped.resize(reached_.size());
    for (const Row& row : reached_) grouped[ends_[row.item]++] = row;
    for (const auto& edge : edges_) ends_[edge.item] = 0;
    spend(reached_.size() + 1);
  }

  /// The list of a set of `size` items and this count, whose closed supersets are `rows`.
  SupportGraph::ListId grow(std::size_t size, std::span<const Row> rows, Count count) {
    if (size >= options_.max_size) return 0;
    if (groups_.size() <= size) groups_.emplace_back();
    std::vector<Row>& grouped = groups_[size];
    group(rows, grouped);
    const SupportGraph::ListId list = graph_.add_list(edges_);
    const std::span edges(graph_.edges(list), edges_.size());
    auto next = grouped.begin();
    for (SupportGraph::Edge& edge : edges) {
      const auto own = next;
      next =
          std::find_if(own, grouped.end(), [&](const Row& row) { return row.item != edge.item; });
      if (graph_.count(edge) >= count) {
        edge.list = list;
      } else if (&edge != edges.data()) {
        edge.list = grow(size + 1, {own, next}, graph_.count(edge));
      }
    }
    return list;
  }

  const StoredSets* sets_;
  GraphOptions options_;
  Context* context_;
  SupportGraph graph_;
  /// The closed sets with their commonest items first, so that equal tails are one node.
  PrefixTree tree_;
  std::vector<std::uint64_t> visits_;
  std::uint64_t visit_ = 0;
  /// By item; all 0 outside `group`.
  std::vector<std::uint32_t> ends_;
  std::vector<Row> reached_;
  std::vector<SupportGraph::Edge> edges_;
  std::deque<std::vector<Row>> groups_;
  std::size_t work_ = 0;
};

}  // namespace

SupportGraph graph_from_closed(const StoredSets& sets, const GraphOptions& options,
                               Context& context) {
  return ClosedGraphBuilder(sets, options, context).build();
}

}  // namespace tallyset
