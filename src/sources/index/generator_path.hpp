#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "base/hashing.hpp"
#include "platform/compiler.hpp"
#include "sources/index/list_note.hpp"
#include "sources/index/support_graph.hpp"

namespace tallyset {

/// One thread's way down a SupportGraph that is being made, with the subsets of each set on it. The
/// extensions of a set are entered by rising item, and only while their subsets have their lists.
class GeneratorPath {
 public:
  using Cursor = SupportGraph::Cursor;
  using Edge = SupportGraph::Edge;
  using ListId = SupportGraph::ListId;
  using Set = SupportGraph::Set;

  /// The subsets of this many siblings are looked up together, so that the cache misses overlap.
  static constexpr std::size_t kSiblingsAtOnce = 16;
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
    std::array<Cursor, kMostGeneratorItems> cursors;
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

  GeneratorPath(const SupportGraph& graph, const SetTrie& trie) : graph_(graph), trie_(trie) {}

  /// The set of the first `size` items.
  Frame& operator[](std::size_t size) { return frames_[size]; }
  const Frame& operator[](std::size_t size) const { return frames_[size]; }
  [[nodiscard]] ItemSpan items(std::size_t size) const { return {items_.data(), size}; }
  /// The first `size` items and then `item`, until the next set is entered.
  ItemSpan items_with(std::size_t size, Item item) {
    items_[size] = item;
    return items(size + 1);
  }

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
    items_[size] = graph_.item(edge);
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
    const std::optional<SetTrie::Node> node = trie_.child(stored_node(size - 1), items_[size - 1]);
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

 private:
  /// The same for the items up to position `last`, from a subset of those before it.
  TALLYSET_NEVER_INLINE Set look_up_subset(std::size_t last, std::uint32_t removed) {
    const Set before = subset(last, removed & ~(1U << last));
    if (removed >> last != 0) return before;
    Cursor cursor{graph_.list(before.list)};
    return graph_.find(cursor, items_[last]);
  }

  const SupportGraph& graph_;
  const SetTrie& trie_;
  std::array<Frame, kMostGeneratorItems> frames_;
  std::array<Item, kMostGeneratorItems> items_{};
  std::uint64_t serial_ = 0;
};

}  // namespace tallyset
