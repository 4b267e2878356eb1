// Visits the generators depth first by rising item, so that every subset of a set comes before it.
// A set's extensions are those that all its largest subsets share. Each gets its count from the
// index, or else by the shallowest rule among those subsets, from counts already in the graph.

#include <array>
#include <bit>
#include <limits>
#include <memory>

#include "base/hashing.hpp"
#include "platform/compiler.hpp"
#include "sources/index/rewriter.hpp"
#include "sources/index/support_graph.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

using Edge = SupportGraph::Edge;
using List = SupportGraph::List;

/// A generator of this many items has 2^32 subsets that are generators, which no graph holds.
constexpr std::size_t kMostItems = 32;
constexpr std::size_t kSetsPerCheckpoint = 4096;

/// An edge's note is its rule above its strength: 0 without a rule, and higher for a shallower one.
constexpr unsigned kStrengthBits = 4;
constexpr std::uint64_t kNoGenerator = (1U << kStrengthBits) - 1;

std::uint64_t strength_of(const Edge& edge) { return edge.packed & kNoGenerator; }

std::uint64_t note_of(RuleMask rule) {
  if (rule == 0) return 0;
  const auto depth = static_cast<std::uint64_t>(std::popcount(rule));
  return rule << kStrengthBits |
         (kNoGenerator + 1 - std::clamp<std::uint64_t>(depth, 2, kNoGenerator));
}

class RuleGraphBuilder {
 public:
  RuleGraphBuilder(const StoredSets& sets, const GraphOptions& options, Context& context)
      : sets_(&sets),
        trie_(&sets.trie()),
        options_(options),
        context_(&context),
        rewriter_(sets, context),
        graph_(sets.basket_count(), context) {}

  SupportGraph build() && {
    if (options_.max_size == 0) return std::move(graph_);
    Frame& root = frame_at(0);
    root.set = &graph_.root();
    root.begin_list(0);
    for (Item item = 0; item < sets_->head().dictionary.frequent_size(options_.min_count); ++item) {
      if (std::ranges::find(options_.without, item) != options_.without.end()) continue;
      const Count count = sets_->item_counts()[item];
      const std::uint64_t note = count == sets_->basket_count() ? kNoGenerator : 0;
      root.add({item, 0, count << graph_.note_bits() | note}, item);
    }
    graph_.set_root_list(graph_.add_list(root.edges, root.ruled_end));
    expand_children(0, graph_.root().list);
    return std::move(graph_);
  }

 private:
  static constexpr std::uint32_t kNotStored = std::numeric_limits<std::uint32_t>::max();

  /// A generator on the current path, and its list while that is made.
  struct Frame {
    const Edge* set = nullptr;
    /// The edges of the set less each of its items.
    const Edge* const* subsets = nullptr;
    std::uint32_t stored_index = kNotStored;

    std::vector<Edge> edges;
    std::vector<std::uint32_t> stored_indexes;
    /// The `subsets` of each edge in turn.
    Buffer<const Edge*> edge_subsets;
    /// One past the last item whose edge has a rule.
    Item ruled_end = 0;

    /// Smaller subsets that were looked up, valid while `serial` matches.
    struct Found {
      std::uint64_t serial = 0;
      RuleMask removed = 0;
      const Edge* edge = nullptr;
    };
    std::array<Found, 128> found;
    std::uint64_t serial = 0;

    void begin_list(std::uint64_t new_serial) {
      edges.clear();
      stored_indexes.clear();
      ruled_end = 0;
      serial = new_serial;
    }
    void add(const Edge& edge, std::uint32_t index) {
      edges.push_back(edge);
      stored_indexes.push_back(index);
      if (strength_of(edge) != 0) ruled_end = edge.item + 1;
    }
    /// Adds the edge of a set that has the baskets of its subset `same`.
    void share(Item item, const Edge& same) {
      add({item, same.list, same.packed | kNoGenerator}, kNotStored);
    }
  };

  Frame& frame_at(std::size_t size) {
    if (frames_[size] == nullptr) {
      if (size + 1 >= kMostItems || size + 1 + kStrengthBits > graph_.note_bits()) {
        throw LimitError("the frequent sets are too long to derive; raise the threshold");
      }
      frames_[size] = std::make_unique<Frame>();
    }
    return *frames_[size];
  }

  /// Makes the lists of the generators among the edges of `list`, whose set has `size` items.
  void expand_children(std::size_t size, SupportGraph::ListId list) {
    Frame& frame = *frames_[size];
    Edge* const edges = graph_.edges(list);
    for (std::size_t at = 0; at < frame.edges.size(); ++at) {
      Edge& edge = edges[at];
      if (at + 1 < frame.edges.size() && strength_of(edges[at + 1]) != kNoGenerator) {
        for (std::size_t j = 0; j + 1 < size; ++j) {
          prefetch_read(graph_.edges(frame.edge_subsets[(at + 1) * (size + 1) + j]->list));
        }
      }
      if (strength_of(edge) == kNoGenerator) {
        if (graph_.count(edge) == graph_.count(*frame.set)) edge.list = list;
      } else if (at > 0 && size + 1 < options_.max_size) {
        Frame& child = frame_at(size + 1);
        child.set = &edge;
        child.subsets = size == 0 ? &frame.set : &frame.edge_subsets[at * (size + 1)];
        child.stored_index = frame.stored_indexes[at];
        path_[size] = edge.item;
        make_list(size + 1, List(edges, at));
        edge.list = graph_.add_list(child.edges, child.ruled_end);
        if (edge.list != 0) expand_children(size + 1, edge.list);
      }
    }
  }

  void make_list(std::size_t size, List siblings) {
    Frame& frame = *frames_[size];
    frame.begin_list(++serial_);
    if (serial_ % kSetsPerCheckpoint == 0) context_->checkpoint();
    for (std::size_t j = 0; j + 1 < size; ++j) lists_[j] = graph_.list(frame.subsets[j]->list);

    // An extension of a free set that is not stored is frequent only if a subset has a rule.
    SetTrie::Children stored;
    Item open_end = std::numeric_limits<Item>::max();
    if (strength_of(*frame.set) == 0 && frame.stored_index != kNotStored) {
      const SetTrie::Node node{static_cast<std::uint32_t>(size), frame.stored_index};
      stored = trie_->children(node);
      if (!sets_->may_hide_children(node)) {
        open_end = 0;
        for (std::size_t j = 0; j < size; ++j) {
          open_end = std::max(open_end, graph_.list_note(frame.subsets[j]->list));
        }
      }
    }
    const auto stored_item = [&] {
      return stored.begin < stored.end
                 ? trie_->item({static_cast<std::uint32_t>(size + 1), stored.begin})
                 : std::numeric_limits<Item>::max();
    };
    Item next_stored = stored_item();
    for (const Edge& sibling : siblings) {
      for (; next_stored < sibling.item; next_stored = stored_item()) ++stored.begin;
      if (next_stored == sibling.item) {
        extend_stored(size, sibling, stored.begin);
      } else if (sibling.item < open_end) {
        extend(size, sibling);
      } else if (stored.begin == stored.end) {
        break;
      }
    }
  }

  /// Room for the subsets of the next edge, with the two that are at hand filled in.
  const Edge** begin_subsets(std::size_t size, const Edge& sibling) {
    Frame& frame = *frames_[size];
    const std::size_t end = (frame.edges.size() + 1) * (size + 1);
    if (frame.edge_subsets.size() < end) frame.edge_subsets.resize(2 * end);
    const Edge** const subsets = &frame.edge_subsets[end - size - 1];
    subsets[size - 1] = &sibling;
    subsets[size] = frame.set;
    return subsets;
  }

  /// The current set with `item` and without its item j, or null if that is infrequent. Items rise
  /// from one call to the next.
  const Edge* advance(std::size_t j, Item item) {
    const Edge* const end = lists_[j].data() + lists_[j].size();
    const Edge* const edge = SupportGraph::seek(lists_[j], item);
    lists_[j] = List(edge, end);
    return edge != end && edge->item == item ? edge : nullptr;
  }

  /// Fills in the other subsets, and says whether they are all frequent.
  bool find_subsets(std::size_t size, Item item, const Edge** subsets) {
    for (std::size_t j = size - 1; j-- > 0;) {
      subsets[j] = advance(j, item);
      if (subsets[j] == nullptr) return false;
    }
    return true;
  }

  /// Adds the edge for a stored set, if it is frequent. Its strict subsets are all free.
  void extend_stored(std::size_t size, const Edge& sibling, std::uint32_t index) {
    const SetTrie::Node node{static_cast<std::uint32_t>(size + 1), index};
    const Count count = trie_->count(node);
    if (count < options_.min_count) return;
    const RuleMask rule = rule_of(trie_->hint(node));
    const Edge** const subsets = begin_subsets(size, sibling);
    Frame& frame = *frames_[size];
    if (count == graph_.count(*frame.set)) {
      frame.share(sibling.item, *frame.set);
    } else if (rule != 0 && (rule & (rule - 1)) == 0) {
      const auto j = static_cast<std::size_t>(std::countr_zero(rule));
      if (const Edge* same = j + 1 < size ? advance(j, sibling.item) : subsets[j]) {
        frame.share(sibling.item, *same);
      }
    } else if (frame.edges.empty() || find_subsets(size, sibling.item, subsets)) {
      frame.add({sibling.item, 0, count << graph_.note_bits() | note_of(rule)}, index);
    }
  }

  /// Adds the edge for a set that is not stored, if it is frequent.
  void extend(std::size_t size, const Edge& sibling) {
    Frame& frame = *frames_[size];
    const Item item = sibling.item;
    if (graph_.count(sibling) == graph_.count(*frames_[size - 1]->set)) {
      frame.share(item, *frame.set);
      return;
    }
    const Edge** const subsets = begin_subsets(size, sibling);
    if (!find_subsets(size, item, subsets)) return;
    // Each key has a position in its lowest bits, so that plain minima and maxima find it.
    std::uint64_t rarest_key = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t strongest_key = 0;
    for (std::size_t j = 0; j <= size; ++j) {
      rarest_key = std::min(rarest_key, subsets[j]->packed / kMostItems * kMostItems + j);
      strongest_key = std::max(strongest_key, strength_of(*subsets[j]) * kMostItems + j);
    }
    const Edge& rarest = *subsets[rarest_key % kMostItems];
    const std::size_t strongest = strongest_key % kMostItems;
    const std::uint64_t strength = strongest_key / kMostItems;

    Count count = graph_.count(rarest);
    std::uint64_t note = 0;
    if (strength == 0 && !sets_->keeps_generators()) {
      const Derived derived = derive_border(size, item);
      count = derived.count;
      note = note_of(derived.rule);
    } else if (strength != 0 && strength != kNoGenerator) {
      // The subset's positions skip the item that it lacks.
      const RuleMask own =
          (subsets[strongest]->packed & low_bits(graph_.note_bits())) >> kStrengthBits;
      const RuleMask rule = own + (own & ~low_bits(strongest));
      count = apply(rule, size, item, subsets);
      note = rule << kStrengthBits | strength;
    }
    if (count >= graph_.count(rarest)) {
      frame.share(item, rarest);
    } else if (count >= options_.min_count) {
      frame.add({item, 0, count << graph_.note_bits() | note}, kNotStored);
    }
  }

  Derived derive_border(std::size_t size, Item item) {
    const SetTrie::Node parent{static_cast<std::uint32_t>(size), frames_[size]->stored_index};
    if (parent.index == kNotStored) return {};
    path_[size] = item;
    return rewriter_.derive_border(ItemSpan(path_.data(), size + 1), parent).value_or(Derived{});
  }

  /// The support of the current set with `item`, or 0 if a term is infrequent.
  Count apply(RuleMask rule, std::size_t size, Item item, const Edge* const* subsets) {
    Count count = 0;
    bool frequent = true;
    for_each_term(rule, [&](RuleMask removed, bool adds) {
      const Edge* const term = (removed & (removed - 1)) == 0
                                   ? subsets[std::countr_zero(removed)]
                                   : extended_subset(size, removed, item);
      frequent &= term != nullptr;
      if (term != nullptr) count += adds ? graph_.count(*term) : -graph_.count(*term);
    });
    return frequent ? count : 0;
  }

  /// The first `size` items of the path and then `item`, less the positions in `removed`.
  const Edge* extended_subset(std::size_t size, RuleMask removed, Item item) {
    const Edge* const prefix = subset(size, removed & low_bits(size));
    return removed >> size != 0 || prefix == nullptr ? prefix : graph_.find(*prefix, item);
  }

  const Edge* subset(std::size_t size, RuleMask removed) {
    Frame& frame = *frames_[size];
    if (removed == 0) return frame.set;
    if ((removed & (removed - 1)) == 0) return frame.subsets[std::countr_zero(removed)];
    Frame::Found& found = frame.found[removed * kHashMultiplier >> 57U];
    if (found.serial != frame.serial || found.removed != removed) {
      found = {frame.serial, removed, extended_subset(size - 1, removed, path_[size - 1])};
    }
    return found.edge;
  }

  const StoredSets* sets_;
  const SetTrie* trie_;
  GraphOptions options_;
  Context* context_;
  Rewriter rewriter_;
  SupportGraph graph_;
  std::array<std::unique_ptr<Frame>, kMostItems> frames_;
  std::array<Item, kMostItems> path_{};
  /// What is left of the lists of the current set's subsets.
  std::array<List, kMostItems> lists_;
  std::uint64_t serial_ = 0;
};

}  // namespace

SupportGraph graph_from_rules(const StoredSets& sets, const GraphOptions& options,
                              Context& context) {
  return RuleGraphBuilder(sets, options, context).build();
}

}  // namespace tallyset
