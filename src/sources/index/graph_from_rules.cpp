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

#include "base/hashing.hpp"
#include "platform/compiler.hpp"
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

constexpr std::size_t kMostItems = kMostGeneratorItems;
/// More make the first round longer, which one thread runs. Fewer leave more sets to later rounds,
/// which must find their subsets again.
constexpr Item kCommonItems = 12;
/// The subsets of this many siblings are looked up together, so that the cache misses overlap.
constexpr std::size_t kSiblingsAtOnce = 16;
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
        rewriter_(sets, context) {}

  /// Runs round 0, and returns the next.
  Round start() {
    frames_[0].set = graph_.root();
    frames_[0].stored_index = 0;
    frames_[0].set.list = list_of_free_set(0);
    graph_.set_root_list(frames_[0].set.list);
    descend(0);
    return std::exchange(later_, {});
  }

  /// The same for a task whose sets have `size` items.
  Round run(Round& round, std::size_t task, std::size_t size) {
    frames_[0].set = graph_.root();
    frames_[0].stored_index = 0;
    open(0);
    std::size_t opened = 0;
    round.take(task, size, [&](ItemSpan items, std::size_t begin, std::size_t end) {
      std::size_t same = 0;
      while (same < opened && path_[same] == items[same]) ++same;
      for (; same < size; ++same) reopen(same, items[same]);
      opened = size;
      expand_edges(size, begin, end);
    });
    return std::exchange(later_, {});
  }

 private:
  static constexpr std::uint32_t kNotStored = std::numeric_limits<std::uint32_t>::max();

  /// A generator on the current path.
  struct Frame {
    Set set;
    /// The set less each of its items.
    const Set* subsets = nullptr;
    /// Of a free set.
    std::uint32_t stored_index = kNotStored;

    // While its extensions get their lists:
    Cursor own;
    ListNote note{0};
    std::array<Cursor, kMostItems> cursors;
    /// The `subsets` of a few extensions, one after the other.
    std::vector<Set> extension_subsets;

    /// Smaller subsets that were looked up, valid while `serial` matches.
    struct Found {
      std::uint64_t serial = 0;
      std::uint32_t removed = 0;
      ListId list = 0;
      Count count = 0;
    };
    std::array<Found, 64> found;
    std::uint64_t serial = 0;
  };

  void open_subsets(std::size_t size, std::span<Cursor> cursors) const {
    for (std::size_t j = 0; j < size; ++j)
      cursors[j] = {graph_.list(frames_[size].subsets[j].list)};
  }

  /// Prepares to enter the extensions of a set that has its list.
  void open(std::size_t size) {
    Frame& frame = frames_[size];
    frame.own = {graph_.list(frame.set.list)};
    frame.note = ListNote(graph_.note(frame.set.list));
    open_subsets(size, frame.cursors);
  }

  [[nodiscard]] SetTrie::Node stored_node(std::size_t size) const {
    return {static_cast<std::uint32_t>(size), frames_[size].stored_index};
  }

  /// Looks up the subsets of these extensions of an open set.
  void find_subsets(std::size_t size, std::span<const Edge* const> edges) {
    Frame& frame = frames_[size];
    if (frame.extension_subsets.empty())
      frame.extension_subsets.resize(kSiblingsAtOnce * (size + 1));
    for (std::size_t j = 0; j < size; ++j) {
      Cursor cursor = frame.cursors[j];
      Set* subset = &frame.extension_subsets[j];
      for (const Edge* const edge : edges) {
        *subset = graph_.find(cursor, graph_.item(*edge));
        prefetch_read(graph_.address(subset->list));
        subset += size + 1;
      }
      frame.cursors[j] = cursor;
    }
  }

  /// Puts on the path the extension that was number `place` for find_subsets. Returns a subset that
  /// shows that it needs no list of its own, having the same baskets or no extensions, or else
  /// null.
  const Set* enter(std::size_t size, const Edge& edge, std::size_t place) {
    Frame& parent = frames_[size];
    Frame& frame = frames_[size + 1];
    path_[size] = graph_.item(edge);
    frame.set = {graph_.count(parent.own.list, edge)};
    frame.serial = ++serial_;
    frame.stored_index = kNotStored;
    Set* const subsets = &parent.extension_subsets[place * (size + 1)];
    subsets[size] = parent.set;
    frame.subsets = subsets;
    for (std::size_t j = size; j-- > 0;) {
      if (subsets[j].list == 0 || subsets[j].count == frame.set.count) return &subsets[j];
    }
    return nullptr;
  }

  /// Finds the set that was just entered in the index.
  void find_stored(std::size_t size) {
    if (frames_[size - 1].stored_index == kNotStored) return;
    const std::optional<SetTrie::Node> node = trie_.child(stored_node(size - 1), path_[size - 1]);
    if (node) frames_[size].stored_index = node->index;
  }

  /// Enters and opens a set that got its list in an earlier round.
  void reopen(std::size_t size, Item item) {
    const Edge* const edge = graph_.seek(frames_[size].own, item);
    find_subsets(size, {&edge, 1});
    enter(size, *edge, 0);
    frames_[size + 1].set.list = edge->list;
    if (ListNote(graph_.note(edge->list)).rule() == 0) find_stored(size + 1);
    open(size + 1);
  }

  /// Goes on below a set that has just got its list. The first edge that is not perfect needs none,
  /// since only such edges before it could extend it.
  void descend(std::size_t size) {
    const Set& set = frames_[size].set;
    const List edges = graph_.list(set.list);
    std::size_t begin = 0;
    while (begin < edges.size() && graph_.count(edges, edges[begin]) == set.count) ++begin;
    if (++begin >= edges.size() || size + 1 >= options_.max_size) return;
    if (size + 2 >= kMostItems) {
      throw LimitError("the frequent sets are too long to derive; raise the threshold");
    }
    std::size_t end = begin;
    while (end < edges.size() && graph_.item(edges[end]) < kCommonItems) ++end;
    const std::size_t made_before = made_;
    if (begin < end) {
      open(size);
      expand_edges(size, begin, end);
    }
    later_.add(ItemSpan(path_).first(size), end, edges.size(), 1 + made_ - made_before);
  }

  /// Gives edges [begin, end) of an open set their lists.
  void expand_edges(std::size_t size, std::size_t begin, std::size_t end) {
    const Frame& parent = frames_[size];
    const List edges = parent.own.list;
    while (begin < end) {
      std::array<const Edge*, kSiblingsAtOnce> batch;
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
      find_subsets(size, std::span(batch).first(taken));
      for (std::size_t place = 0; place < taken; ++place) {
        const auto at = static_cast<std::size_t>(batch[place] - edges.data());
        const Set* const subset = enter(size, edges[at], place);
        graph_.set_list(parent.set.list, at,
                        subset != nullptr ? subset->list : make_list(size, at));
      }
    }
  }

  /// Makes the list of the generator that was just entered by edge `at`, and those below it.
  ListId make_list(std::size_t parent_size, std::size_t at) {
    if (++made_ % kSetsPerCheckpoint == 0) context_.checkpoint();
    const std::size_t size = parent_size + 1;
    const Frame& parent = frames_[parent_size];
    const List edges = parent.own.list;
    const std::uint32_t rule = parent.note.rule() != 0       ? shallowest_rule(size)
                               : parent.note.ruled_end() > 0 ? graph_.edge_note(edges, edges[at])
                                                             : 0;
    Set& set = frames_[size].set;
    if (rule == 0) {
      find_stored(size);
      set.list = list_of_free_set(size);
    } else {
      sums_.start(rule, size);
      for (const Edge& sibling : edges.first(at)) {
        if (graph_.count(edges, sibling) != parent.set.count) sums_.add_item(graph_.item(sibling));
      }
      for_each_term(rule, [&](RuleMask removed, bool /*adds*/) {
        sums_.add_term(subset(size, static_cast<std::uint32_t>(removed)).list);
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
    std::uint32_t best = frames_[size - 1].note.rule();
    for (std::size_t j = size - 1; j-- > 0 && has_fewer_bits(0b11, best);) {
      const std::uint32_t rule = ListNote(graph_.note(frames_[size].subsets[j].list)).rule();
      if (rule != 0 && has_fewer_bits(rule, best)) best = widen_rule(rule, j);
    }
    return best;
  }

  ListId list_of_free_set(std::size_t size) {
    const Frame& frame = frames_[size];
    if (frame.stored_index == kNotStored) return 0;
    extensions_.clear();
    rules_.clear();
    ruled_end_ = 0;
    SetTrie::Children stored = trie_.children(stored_node(size));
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
    Item open_end = size > 0 && sets_.may_hide_children(stored_node(size)) ? path_[size - 1] : 0;
    for (std::size_t j = 0; j < size; ++j) {
      ruled_ends_[j] = ListNote(graph_.note(frame.subsets[j].list)).ruled_end();
      open_end = std::max(open_end, std::min(ruled_ends_[j], path_[size - 1]));
    }
    if (open_end > 0) {
      open_subsets(size, cursors_);
      const Frame& parent = frames_[size - 1];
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
    Derived rarest{frames_[size].set.count, RuleMask{1} << size};
    std::uint32_t best = 0;
    for (std::size_t j = size; j-- > 0;) {
      const bool is_sibling = j + 1 == size;
      const Edge* const edge = is_sibling ? &sibling : graph_.seek(cursors_[j], item);
      if (edge == nullptr) return;
      const List list = is_sibling ? frames_[size - 1].own.list : cursors_[j].list;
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
      path_[size] = item;
      set = rewriter_.derive_border(ItemSpan(path_.data(), size + 1), stored_node(size))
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
      const Set prefix = subset(size, static_cast<std::uint32_t>(removed & low_bits(size)));
      Count term = prefix.count;
      if (removed >> size == 0) {
        Cursor cursor{graph_.list(prefix.list)};
        term = count_in(cursor, item);
      }
      count += adds ? term : -term;
    });
    return count;
  }

  /// The first `size` items of the path, less the positions in `removed`.
  Set subset(std::size_t size, std::uint32_t removed) {
    Frame& frame = frames_[size];
    if (removed == 0) return frame.set;
    if (is_one_item(removed)) return frame.subsets[std::countr_zero(removed)];
    Frame::Found& found = frame.found[removed * kHashMultiplier >> 58U];
    if (found.serial != frame.serial || found.removed != removed) {
      const Set set = look_up_subset(size - 1, removed);
      found = {frame.serial, removed, set.list, set.count};
    }
    return {found.count, found.list};
  }

  /// The same for the items up to position `last`, from a subset of those before it.
  TALLYSET_NEVER_INLINE Set look_up_subset(std::size_t last, std::uint32_t removed) {
    const Set before = subset(last, removed & ~(1U << last));
    if (removed >> last != 0) return before;
    Cursor cursor{graph_.list(before.list)};
    return graph_.find(cursor, path_[last]);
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
  std::array<Frame, kMostItems> frames_;
  std::array<Item, kMostItems> path_{};
  std::uint64_t serial_ = 0;
  std::size_t made_ = 0;
  Round later_;

  // While the list of a free set is made:
  std::vector<SupportGraph::Extension> extensions_;
  std::vector<std::uint32_t> rules_;
  Item ruled_end_ = 0;
  std::array<Cursor, kMostItems> cursors_;
  std::array<Item, kMostItems> ruled_ends_{};
};

}  // namespace

void graph_from_rules(const StoredSets& sets, const GraphOptions& options, SupportGraph& graph,
                      Context& context) {
  std::vector<bool> removed(sets.head().dictionary.size());
  for (const Item item : options.without) removed[item] = true;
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
