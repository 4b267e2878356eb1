// Makes a list for each generator, after those of all its subsets. A free set takes its extensions
// from the index, and derives the others by the rule of one of their subsets. A set with a rule
// gets its whole list as the signed sum of the lists of that rule's terms.
//
// Round r makes the lists of the sets with r items besides the commonest few. Two such sets are
// subsets of each other only if they differ in common items alone. So the sets of a round are
// shared among threads, and each adds the common items depth first, by rising item.

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <memory>
#include <utility>

#include "baskets/items.hpp"
#include "sources/index/generator_path.hpp"
#include "sources/index/list_note.hpp"
#include "sources/index/list_sums.hpp"
#include "sources/index/rewriter.hpp"
#include "sources/index/round.hpp"
#include "sources/index/support_graph.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

using Cursor = SupportGraph::Cursor;
using Edge = SupportGraph::Edge;
using List = SupportGraph::List;
using ListId = SupportGraph::ListId;
using Set = SupportGraph::Set;

/// More make the first round longer, which one thread runs. Fewer leave more sets to later rounds,
/// which must find their subsets again.
constexpr Item kCommonItems = 12;
constexpr std::size_t kSetsPerCheckpoint = 4096;

/// What one thread needs to make lists.
class ListMaker {
 public:
  ListMaker(const StoredSets& sets, const GraphOptions& options, const std::vector<bool>& removed,
            SupportGraph& graph, Context& context)
      : sets_(sets),
        trie_(sets.trie()),
        options_(options),
        removed_(removed),
        graph_(graph),
        context_(context),
        writer_(graph),
        sums_(graph, writer_, options),
        rewriter_(sets, context),
        path_(graph, sets.trie()) {}

  /// Runs round 0, and returns the next.
  Round start() {
    path_[0].set = graph_.root();
    path_[0].stored_index = 0;
    path_[0].set.list = list_of_free_set(0);
    graph_.set_root_list(path_[0].set.list);
    descend(0);
    return std::exchange(later_, {});
  }

  /// The same for a task whose sets have `size` items.
  Round run(Round& round, std::size_t task, std::size_t size) {
    path_[0].set = graph_.root();
    path_[0].stored_index = 0;
    path_.open(0);
    std::size_t opened = 0;
    round.take(task, size, [&](ItemSpan items, std::size_t begin, std::size_t end) {
      std::size_t same = 0;
      while (same < opened && path_.items(opened)[same] == items[same]) ++same;
      for (; same < size; ++same) path_.reopen(same, items[same]);
      opened = size;
      expand_edges(size, begin, end);
    });
    return std::exchange(later_, {});
  }

 private:
  /// Goes on below a set that has just got its list. The first edge that is not perfect needs none,
  /// since only such edges before it could extend it.
  void descend(std::size_t size) {
    const Set& set = path_[size].set;
    const List edges = graph_.list(set.list);
    std::size_t begin = 0;
    while (begin < edges.size() && graph_.count(edges, edges[begin]) == set.count) ++begin;
    if (++begin >= edges.size() || size + 1 >= options_.max_size) return;
    if (size + 2 >= kMostGeneratorItems) {
      throw LimitError("the frequent sets are too long to derive; raise the threshold");
    }
    std::size_t end = begin;
    while (end < edges.size() && graph_.item(edges[end]) < kCommonItems) ++end;
    const std::size_t made_before = made_;
    if (begin < end) {
      path_.open(size);
      expand_edges(size, begin, end);
    }
    later_.add(path_.items(size), end, edges.size(), 1 + made_ - made_before);
  }

  /// Gives edges [begin, end) of an open set their lists.
  void expand_edges(std::size_t size, std::size_t begin, std::size_t end) {
    const GeneratorPath::Frame& parent = path_[size];
    const List edges = parent.own.list;
    while (begin < end) {
      std::array<const Edge*, GeneratorPath::kSiblingsAtOnce> batch;
      std::size_t taken = 0;
      for (; begin < end && taken < batch.size(); ++begin) {
        const Edge& edge = edges[begin];
        if (graph_.count(edges, edge) == parent.set.count) continue;
        // A rule of one item names the subset that has the same baskets.
        const std::uint32_t rule = parent.note.ruled_end() > 0 ? graph_.edge_note(edges, edge) : 0;
        if (is_one_item(rule) && rule >> size == 0) {
          Cursor cursor = parent.cursors[std::countr_zero(rule)];
          graph_.set_list(parent.set.list, begin, graph_.find(cursor, graph_.item(edge)).list);
        } else {
          batch[taken++] = &edge;
        }
      }
      path_.find_subsets(size, std::span(batch).first(taken));
      for (std::size_t place = 0; place < taken; ++place) {
        const auto at = static_cast<std::size_t>(batch[place] - edges.data());
        const Set* const subset = path_.enter(size, edges[at], place);
        graph_.set_list(parent.set.list, at,
                        subset != nullptr ? subset->list : make_list(size, at));
      }
    }
  }

  /// Makes the list of the generator that was just entered by edge `at`, and those below it.
  ListId make_list(std::size_t parent_size, std::size_t at) {
    if (++made_ % kSetsPerCheckpoint == 0) context_.checkpoint();
    const std::size_t size = parent_size + 1;
    const GeneratorPath::Frame& parent = path_[parent_size];
    const List edges = parent.own.list;
    const std::uint32_t rule = parent.note.rule() != 0       ? shallowest_rule(size)
                               : parent.note.ruled_end() > 0 ? graph_.edge_note(edges, edges[at])
                                                             : 0;
    Set& set = path_[size].set;
    if (rule == 0) {
      path_.find_stored(size);
      set.list = list_of_free_set(size);
    } else {
      sums_.start(rule, size);
      for (const Edge& sibling : edges.first(at)) {
        if (graph_.count(edges, sibling) != parent.set.count) sums_.add_item(graph_.item(sibling));
      }
      for_each_term(rule, [&](RuleMask removed, bool /*adds*/) {
        sums_.add_term(path_.subset(size, static_cast<std::uint32_t>(removed)).list);
      });
      // Only common items have their lists by now.
      if (sums_.is_small(kCommonItems)) return sums_.make_all_lists(set.count);
      set.list = sums_.make_list(set.count);
    }
    if (set.list != 0) descend(size);
    return set.list;
  }

  /// Among those of the subsets of a generator whose parent has one.
  [[nodiscard]] std::uint32_t shallowest_rule(std::size_t size) const {
    std::uint32_t best = path_[size - 1].note.rule();
    for (std::size_t j = size - 1; j-- > 0 && has_fewer_bits(0b11, best);) {
      const std::uint32_t rule = ListNote(graph_.note(path_[size].subsets[j].list)).rule();
      if (rule != 0 && has_fewer_bits(rule, best)) best = widen_rule(rule, j);
    }
    return best;
  }

  ListId list_of_free_set(std::size_t size) {
    const GeneratorPath::Frame& frame = path_[size];
    if (frame.stored_index == GeneratorPath::kNotStored) return 0;
    extensions_.clear();
    rules_.clear();
    ruled_end_ = 0;
    SetTrie::Children stored = trie_.children(path_.stored_node(size));
    const auto level = static_cast<std::uint32_t>(size + 1);
    // Adds those up to `last`, and says whether that is one of them.
    const auto add_stored = [&](Item last) {
      while (stored.begin < stored.end) {
        const SetTrie::Node node{level, stored.begin};
        const Item item = trie_.item(node);
        if (item > last) break;
        ++stored.begin;
        if (const Count count = trie_.count(node); count >= options_.min_count && !removed_[item]) {
          add(item, {count, rule_of(trie_.hint(node))});
        }
        if (item == last) return true;
      }
      return false;
    };

    // Unless the index hides it, an extension that is not stored is frequent only if a subset has
    // a rule.
    Item open_end =
        size > 0 && sets_.may_hide_children(path_.stored_node(size)) ? path_.items(size).back() : 0;
    for (std::size_t j = 0; j < size; ++j) {
      ruled_ends_[j] = ListNote(graph_.note(frame.subsets[j].list)).ruled_end();
      open_end = std::max(open_end, std::min(ruled_ends_[j], path_.items(size).back()));
    }
    if (open_end > 0) {
      path_.open_subsets(size, cursors_);
      const GeneratorPath::Frame& parent = path_[size - 1];
      for (const Edge& sibling : parent.own.list) {
        if (graph_.item(sibling) >= open_end) break;
        if (!add_stored(graph_.item(sibling)) &&
            graph_.count(parent.own.list, sibling) != parent.set.count) {
          add_derived(size, sibling);
        }
      }
    }
    add_stored(std::numeric_limits<Item>::max());
    return writer_.add_list(extensions_, ListNote::of_free_set(ruled_end_),
                            std::span(rules_).first(ruled_end_ > 0 ? rules_.size() : 0));
  }

  void add(Item item, Derived set) {
    extensions_.push_back({item, set.count});
    rules_.push_back(static_cast<std::uint32_t>(set.rule));
    ruled_end_ = set.rule != 0 ? item + 1 : ruled_end_;
  }

  /// Adds an extension of a free set that is not stored, if it is frequent.
  void add_derived(std::size_t size, const Edge& sibling) {
    const Item item = graph_.item(sibling);
    // The count of the subset that has the fewest baskets, and the rule if they are the same.
    Derived rarest{path_[size].set.count, RuleMask{1} << size};
    std::uint32_t best = 0;
    for (std::size_t j = size; j-- > 0;) {
      const bool is_sibling = j + 1 == size;
      const Edge* const edge = is_sibling ? &sibling : graph_.seek(cursors_[j], item);
      if (edge == nullptr) return;
      const List list = is_sibling ? path_[size - 1].own.list : cursors_[j].list;
      const Count count = graph_.count(list, *edge);
      if (count < rarest.count) rarest = {count, RuleMask{1} << j};
      const std::uint32_t rule = item < ruled_ends_[j] ? graph_.edge_note(list, *edge) : 0;
      if (rule != 0 && (best == 0 || has_fewer_bits(rule, best))) best = widen_rule(rule, j);
      if (!is_one_item(best)) continue;
      // It has the baskets of the subset without that item, which may be still to come.
      if (best >> j == 0) {
        rarest = {std::min(count_in(cursors_[std::countr_zero(best)], item), rarest.count), best};
      }
      break;
    }

    Derived set = rarest;
    if (best == 0 && !sets_.keeps_generators()) {
      set = rewriter_.derive_border(path_.items_with(size, item), path_.stored_node(size))
                .value_or(Derived{});
    } else if (best != 0 && !is_one_item(best)) {
      set = {apply(best, size, item), best};
    }
    if (set.count >= options_.min_count) add(item, set.count < rarest.count ? set : rarest);
  }

  /// As SupportGraph::find, but it leaves the edge's list alone, which a thread may be filling in.
  Count count_in(Cursor& cursor, Item item) const {
    const Edge* const edge = graph_.seek(cursor, item);
    return edge == nullptr ? 0 : graph_.count(cursor.list, *edge);
  }

  /// The support of the set of `size` items with `item`, whose subsets are all frequent.
  Count apply(std::uint32_t rule, std::size_t size, Item item) {
    Count count = 0;
    for_each_term(rule, [&](RuleMask removed, bool adds) {
      const Set prefix = path_.subset(size, static_cast<std::uint32_t>(removed & low_bits(size)));
      Count term = prefix.count;
      if (removed >> size == 0) {
        Cursor cursor{graph_.list(prefix.list)};
        term = count_in(cursor, item);
      }
      count += adds ? term : -term;
    });
    return count;
  }

  const StoredSets& sets_;
  const SetTrie& trie_;
  GraphOptions options_;
  const std::vector<bool>& removed_;
  SupportGraph& graph_;
  Context& context_;
  SupportGraph::Writer writer_;
  ListSums sums_;
  Rewriter rewriter_;
  GeneratorPath path_;
  std::size_t made_ = 0;
  Round later_;

  // While the list of a free set is made:
  std::vector<SupportGraph::Extension> extensions_;
  std::vector<std::uint32_t> rules_;
  Item ruled_end_ = 0;
  std::array<Cursor, kMostGeneratorItems> cursors_;
  std::array<Item, kMostGeneratorItems> ruled_ends_{};
};

}  // namespace

void graph_from_rules(const StoredSets& sets, const GraphOptions& options, SupportGraph& graph,
                      Context& context) {
  const std::vector<bool> removed = item_flags(options.without, sets.head().dictionary.size());
  std::vector<std::unique_ptr<ListMaker>> makers(context.threads());
  const auto maker = [&](unsigned worker) -> ListMaker& {
    if (!makers[worker]) {
      makers[worker] = std::make_unique<ListMaker>(sets, options, removed, graph, context);
    }
    return *makers[worker];
  };

  Round round = maker(0).start();
  for (std::size_t size = 0; round.task_count() > 0; ++size) {
    std::vector<Round> later(round.task_count());
    context.parallel_for(later.size(), [&](std::size_t task, unsigned worker) {
      later[task] = maker(worker).run(round, task, size);
    });
    round = {};
    for (Round& part : later) round.append(std::move(part));
  }
}

}  // namespace tallyset
