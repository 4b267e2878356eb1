// Walks the graph depth first and gathers perfect extensions instead of following them, so each
// step is a family of frequent sets. A family's largest set is closed unless an item that the walk
// has passed keeps its support, and maximal unless any item keeps it frequent.

#include "sources/index/list_graph.hpp"

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>

#include "platform/compiler.hpp"
#include "sets/emitter.hpp"

namespace tallyset {
namespace {

using Edge = SupportGraph::Edge;
using List = SupportGraph::List;
using Set = SupportGraph::Set;

constexpr std::size_t kNanosecondsPerEdge = 10;

bool holds(ItemSpan items, Item item) { return std::ranges::find(items, item) != items.end(); }

/// In place of links: they show that no set at or below the edge is listed.
constexpr std::uint32_t kBarren = ~std::uint32_t{0};

/// The extensions of one set.
struct Branches {
  /// A frequent set that adds one passed item to an edge's set.
  struct Link {
    Set set;
    /// Its perfect extensions that its list may leave out, as a range of `perfect`.
    std::uint32_t perfect_begin;
    std::uint32_t perfect_end;
    /// One past the place of the edge's next link, or 0.
    std::uint32_t next;
  };

  List edges;
  Count count = 0;
  /// For each edge, the start of its chain of links, or kBarren. Not kept for Kind::kFrequent.
  std::vector<std::uint32_t> first_links;
  std::vector<Link> links;
  std::vector<Item> perfect;
};

class Lister {
 public:
  Lister(const SupportGraph& graph, const SearchOptions& options, unsigned workers)
      : graph_(&graph), options_(&options), scratch_(workers) {}

  void list_all(Emitter& emitter) {
    emitter.truncate(0);
    visit(graph_->root(), nullptr, 0, emitter, scratch_of(emitter));
  }

 private:
  struct alignas(64) Scratch {
    /// The perfect extensions of the prefix, and by item whether it is one of them.
    std::vector<Item> perfect;
    std::vector<std::uint8_t> is_perfect;
    std::vector<Item> optional;
    /// By the size of the prefix.
    std::deque<Branches> branches;
    /// By item, one past its place among the edges that are being linked, or 0 if it is perfect or
    /// not among them.
    std::vector<std::uint32_t> places;

    void add_perfect(Item item) {
      if (std::exchange(is_perfect[item], 1) == 0) perfect.push_back(item);
    }
    void keep_perfect(std::size_t size) {
      for (; perfect.size() > size; perfect.pop_back()) is_perfect[perfect.back()] = 0;
    }
  };

  Scratch& scratch_of(const Emitter& emitter) {
    Scratch& scratch = scratch_[emitter.worker()];
    scratch.is_perfect.resize(graph_->item_count());
    if (!lists_all()) scratch.places.resize(graph_->item_count());
    scratch.keep_perfect(0);
    return scratch;
  }

  [[nodiscard]] bool lists_all() const { return options_->kind == Kind::kFrequent; }

  /// Lists the sets at and below `set`, the emitter's prefix, which is branch `at` of `parent`.
  void visit(const Set& set, const Branches* parent, std::size_t at, Emitter& emitter,
             Scratch& scratch) {
    const std::size_t inherited = scratch.perfect.size();
    const List edges = graph_->list(set.list);
    bool has_branches = false;
    for (const Edge& edge : edges) {
      if (graph_->count(edges, edge) == set.count) {
        scratch.add_perfect(graph_->item(edge));
      } else {
        has_branches = true;
      }
    }
    if (options_->kind != Kind::kMaximal ||
        (!has_branches && (parent == nullptr || parent->first_links[at] == 0))) {
      emit(set.count, emitter, scratch);
    }
    if (has_branches && emitter.size() < options_->max_size) {
      if (lists_all()) {
        visit_branches({edges, set.count}, emitter, scratch);
      } else {
        if (scratch.branches.size() <= emitter.size()) scratch.branches.resize(emitter.size() + 1);
        Branches& branches = scratch.branches[emitter.size()];
        branches.edges = edges;
        branches.count = set.count;
        link_supersets(branches, parent, at, scratch.places);
        visit_branches(branches, emitter, scratch);
      }
    }
    scratch.keep_perfect(inherited);
  }

  void link_supersets(Branches& branches, const Branches* parent, std::size_t at,
                      std::vector<std::uint32_t>& places) const {
    const List edges = branches.edges;
    Item last = 0;
    for (std::uint32_t place = 0; place < edges.size(); ++place) {
      if (graph_->count(edges, edges[place]) == branches.count) continue;
      last = graph_->item(edges[place]);
      places[last] = place + 1;
      prefetch_read(graph_->address(edges[place].list));
    }
    branches.first_links.assign(edges.size(), 0);
    branches.links.clear();
    branches.perfect.clear();
    const bool lists_maximal = options_->kind == Kind::kMaximal;
    const auto link = [&](Item item, const Set& set, std::size_t perfect_begin) {
      const Edge& edge = edges[places[item] - 1];
      std::uint32_t& first = branches.first_links[places[item] - 1];
      // Without extensions, it shows only that the edge's own set is not maximal.
      const bool matters =
          set.list != 0 || perfect_begin < branches.perfect.size() || (lists_maximal && first == 0);
      if (set.count == graph_->count(edges, edge) || (lists_maximal && edge.list == 0)) {
        first = kBarren;
      } else if (matters && edge.list != 0 && first != kBarren) {
        prefetch_read(graph_->address(set.list));
        branches.links.push_back({set, static_cast<std::uint32_t>(perfect_begin),
                                  static_cast<std::uint32_t>(branches.perfect.size()), first});
        first = static_cast<std::uint32_t>(branches.links.size());
      }
    };
    // Items rise in each part of `perfect`, and only those below an edge's matter to it.
    const auto link_extensions = [&](const Set& superset, ItemSpan perfect) {
      const std::size_t begin = branches.perfect.size();
      const auto link_perfect = [&](Item item) {
        if (places[item] == 0) return;
        link(item, superset, begin);
        branches.perfect.push_back(item);
      };
      const List list = graph_->list(superset.list);
      auto next = perfect.begin();
      for (const Edge& edge : list) {
        const Item item = graph_->item(edge);
        if (item > last) break;
        for (; next != perfect.end() && *next <= item; ++next) {
          if (*next < item) link_perfect(*next);
        }
        if (places[item] == 0) continue;
        const Set set = graph_->set(list, edge);
        if (set.count == superset.count) {
          link_perfect(item);
        } else {
          link(item, set, begin);
        }
      }
      for (; next != perfect.end(); ++next) link_perfect(*next);
    };
    for (auto next = parent == nullptr ? 0 : parent->first_links[at]; next != 0;) {
      const Branches::Link& above = parent->links[next - 1];
      link_extensions(above.set,
                      ItemSpan(parent->perfect)
                          .subspan(above.perfect_begin, above.perfect_end - above.perfect_begin));
      next = above.next;
    }
    // A barren sibling has the baskets of a superset that is linked already, and shows no more.
    for (std::size_t place = edges.size(); place-- > 0;) {
      if (edges[place].list == 0 || branches.first_links[place] == kBarren) continue;
      link_extensions(graph_->set(edges, edges[place]), {});
    }
    for (const Edge& edge : edges) places[graph_->item(edge)] = 0;
  }

  void visit_branches(const Branches& branches, Emitter& emitter, Scratch& scratch) {
    for (std::size_t at = 0; at < branches.edges.size(); ++at) {
      if (emitter.should_fork(kNanosecondsPerEdge * (1 + emitter.size()))) {
        fork(branches, at, emitter, scratch);
        return;
      }
      visit_branch(branches, at, emitter, scratch);
    }
  }

  void visit_branch(const Branches& branches, std::size_t at, Emitter& emitter, Scratch& scratch) {
    const Set set = graph_->set(branches.edges, branches.edges[at]);
    const Item item = graph_->item(branches.edges[at]);
    if (set.count == branches.count) return;
    if (!lists_all() && branches.first_links[at] == kBarren) return;
    if (!holds_wanted(item + 1, emitter, scratch)) return;
    emitter.push(item);
    if (set.list == 0) {
      emit(set.count, emitter, scratch);
    } else {
      visit(set, &branches, at, emitter, scratch);
    }
    emitter.truncate(emitter.size() - 1);
  }

  void fork(const Branches& branches, std::size_t begin, Emitter& emitter, const Scratch& scratch) {
    const std::vector<Item> prefix(emitter.prefix().begin(), emitter.prefix().end());
    auto task = [this, branches, prefix, perfect = scratch.perfect](std::size_t at,
                                                                    Emitter& other) {
      if (graph_->count(branches.edges, branches.edges[at]) == branches.count) return;
      Scratch& own = scratch_of(other);
      for (const Item item : perfect) own.add_perfect(item);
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
  const std::size_t tasks = graph.root().count >= options.min_count ? 1 : 0;
  emit_in_order(
      tasks, [&](std::size_t /*task*/, Emitter& emitter) { lister.list_all(emitter); },
      {options.min_size, options.max_size}, sink, context);
}

}  // namespace tallyset
