// Walks the graph depth first and gathers perfect extensions instead of following them, so each
// step is a family of frequent sets. A family's largest set is closed unless an item that the walk
// has passed keeps its support, and maximal unless any item keeps it frequent.

#include "sources/index/list_graph.hpp"

#include <algorithm>
#include <deque>
#include <memory>

#include "sets/emitter.hpp"

namespace tallyset {
namespace {

using Edge = SupportGraph::Edge;
using List = SupportGraph::List;

constexpr std::size_t kNanosecondsPerEdge = 10;

bool holds(ItemSpan items, Item item) { return std::ranges::find(items, item) != items.end(); }

/// The extensions of one set.
struct Branches {
  struct Link {
    const Edge* edge;
    /// One past the place of the next link, or 0.
    std::uint32_t next;
  };

  List edges;
  Count count = 0;
  /// For each edge, a chain of the frequent sets that add one passed item to the edge's set. Not
  /// kept for Kind::kFrequent.
  std::vector<std::uint32_t> first_links;
  std::vector<Link> links;
};

class Lister {
 public:
  Lister(const SupportGraph& graph, const SearchOptions& options, unsigned workers)
      : graph_(&graph), options_(&options), scratch_(workers) {}

  void list_all(Emitter& emitter) {
    emitter.truncate(0);
    visit(graph_->root(), nullptr, 0, emitter, scratch_[emitter.worker()]);
  }

 private:
  struct alignas(64) Scratch {
    /// The perfect extensions of the prefix, falling.
    std::vector<Item> perfect;
    std::vector<Item> optional;
    /// By the size of the prefix.
    std::deque<Branches> branches;
    /// By item, its place among the edges at hand.
    std::vector<std::uint32_t> places;
  };

  [[nodiscard]] bool lists_all() const { return options_->kind == Kind::kFrequent; }

  /// Lists the sets at and below `set`, the emitter's prefix, which is branch `at` of `parent`.
  void visit(const Edge& set, const Branches* parent, std::size_t at, Emitter& emitter,
             Scratch& scratch) {
    const std::size_t inherited = scratch.perfect.size();
    const Count count = graph_->count(set);
    const List edges = graph_->extensions(set);
    for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) {
      if (graph_->count(*edge) == count) scratch.perfect.push_back(edge->item);
    }
    const bool has_branches = scratch.perfect.size() - inherited < edges.size();
    if (options_->kind != Kind::kMaximal ||
        (!has_branches && (parent == nullptr || parent->first_links[at] == 0))) {
      emit(count, emitter, scratch);
    }
    if (has_branches && emitter.size() < options_->max_size) {
      if (lists_all()) {
        visit_branches({edges, count}, emitter, scratch);
      } else {
        if (scratch.branches.size() <= emitter.size()) scratch.branches.resize(emitter.size() + 1);
        Branches& branches = scratch.branches[emitter.size()];
        branches.edges = edges;
        branches.count = count;
        link_supersets(branches, parent, at, scratch.places);
        visit_branches(branches, emitter, scratch);
      }
    }
    scratch.perfect.resize(inherited);
  }

  void link_supersets(Branches& branches, const Branches* parent, std::size_t at,
                      std::vector<std::uint32_t>& places) const {
    const List edges = branches.edges;
    const Item end = edges.back().item + 1;
    if (places.size() < end) places.resize(end);
    for (std::uint32_t place = 0; place < edges.size(); ++place) places[edges[place].item] = place;
    branches.first_links.assign(edges.size(), 0);
    branches.links.clear();
    const auto link_extensions = [&](const Edge& superset) {
      for (const Edge& edge : graph_->list(superset.list)) {
        if (edge.item >= std::min(end, superset.item)) break;
        const std::uint32_t place = places[edge.item];
        if (place >= edges.size()) continue;
        branches.links.push_back({&edge, branches.first_links[place]});
        branches.first_links[place] = static_cast<std::uint32_t>(branches.links.size());
      }
    };
    for (auto link = parent == nullptr ? 0 : parent->first_links[at]; link != 0;
         link = parent->links[link - 1].next) {
      link_extensions(*parent->links[link - 1].edge);
    }
    for (const Edge& sibling : edges) {
      if (graph_->count(sibling) != branches.count) link_extensions(sibling);
    }
  }

  void visit_branches(const Branches& branches, Emitter& emitter, Scratch& scratch) {
    for (std::size_t at = 0; at < branches.edges.size(); ++at) {
      if (graph_->count(branches.edges[at]) == branches.count) {
        scratch.perfect.pop_back();
      } else if (emitter.should_fork(kNanosecondsPerEdge * (1 + emitter.size()))) {
        fork(branches, at, emitter, scratch);
        return;
      } else {
        visit_branch(branches, at, emitter, scratch);
      }
    }
  }

  void visit_branch(const Branches& branches, std::size_t at, Emitter& emitter, Scratch& scratch) {
    const Edge& edge = branches.edges[at];
    if (!lists_all()) {
      for (auto link = branches.first_links[at]; link != 0; link = branches.links[link - 1].next) {
        if (graph_->count(*branches.links[link - 1].edge) == graph_->count(edge)) return;
      }
    }
    if (!holds_wanted(edge.item + 1, emitter, scratch)) return;
    emitter.push(edge.item);
    visit(edge, &branches, at, emitter, scratch);
    emitter.truncate(emitter.size() - 1);
  }

  void fork(const Branches& branches, std::size_t begin, Emitter& emitter, const Scratch& scratch) {
    const std::vector<Item> prefix(emitter.prefix().begin(), emitter.prefix().end());
    auto task = [this, branches, prefix, perfect = scratch.perfect](std::size_t at,
                                                                    Emitter& other) {
      const Edge& edge = branches.edges[at];
      if (graph_->count(edge) == branches.count) return;
      Scratch& own = scratch_[other.worker()];
      own.perfect.assign(perfect.begin(),
                         std::ranges::upper_bound(perfect, edge.item, std::greater{}));
      other.set_prefix(prefix);
      visit_branch(branches, at, other, own);
    };
    emitter.fork(begin, branches.edges.size(), std::make_shared<const Task>(std::move(task)));
  }

  /// Whether the family has every wanted item from `least` up.
  [[nodiscard]] bool holds_wanted(Item least, const Emitter& emitter,
                                  const Scratch& scratch) const {
    for (const Item item : options_->with) {
      if (item >= least && !holds(emitter.prefix(), item) && !holds(scratch.perfect, item)) {
        return false;
      }
    }
    return true;
  }

  void emit(Count count, Emitter& emitter, Scratch& scratch) const {
    if (lists_all() && options_->with.empty()) {
      emitter.emit(count, scratch.perfect);
    } else if (holds_wanted(0, emitter, scratch)) {
      const std::size_t size = emitter.size();
      scratch.optional.clear();
      for (const Item item : scratch.perfect) {
        if (lists_all() && !holds(options_->with, item)) {
          scratch.optional.push_back(item);
        } else {
          emitter.push(item);
        }
      }
      emitter.emit(count, scratch.optional);
      emitter.truncate(size);
    }
  }

  const SupportGraph* graph_;
  const SearchOptions* options_;
  std::vector<Scratch> scratch_;
};

}  // namespace

void list_graph(const SupportGraph& graph, const SearchOptions& options, Sink& sink,
                Context& context) {
  context.begin_phase("listing");
  Lister lister(graph, options, context.threads());
  const std::size_t tasks = graph.count(graph.root()) >= options.min_count ? 1 : 0;
  emit_in_order(
      tasks, [&](std::size_t /*task*/, Emitter& emitter) { lister.list_all(emitter); },
      {options.min_size, options.max_size}, sink, context);
}

}  // namespace tallyset
