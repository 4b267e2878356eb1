#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sources/index/stored_sets.hpp"
#include "tallyset/context.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

struct GraphOptions {
  Count min_count = 1;
  std::size_t max_size = kUnlimited;
  ItemSpan without;
};

/// Every frequent set with its support, as a trie in the order of SetTrie in which sets with the
/// same baskets share their children. Its size is about that of the generators.
///
/// A set's list holds its frequent extensions by rising item. A shared list may go on past the
/// set's last item, and that part is not the set's. An extension with the set's own support, a
/// perfect one, has the set's own list.
class SupportGraph {
 public:
  /// 0 is the empty list.
  using ListId = std::uint32_t;

  struct Edge {
    Item item;
    ListId list;
    /// The support above `note_bits` bits that are the builder's.
    std::uint64_t packed;
  };
  using List = std::span<const Edge>;

  SupportGraph(Count basket_count, Context& context);

  [[nodiscard]] const Edge& root() const { return root_; }
  void set_root_list(ListId list) { root_.list = list; }

  [[nodiscard]] unsigned note_bits() const { return note_bits_; }
  [[nodiscard]] Count count(const Edge& edge) const { return edge.packed >> note_bits_; }

  [[nodiscard]] List list(ListId id) const { return {edges(id), head(id)[0]}; }
  /// The number that was stored with the list.
  [[nodiscard]] std::uint32_t list_note(ListId id) const { return head(id)[1]; }

  /// The edge's list, up to its own item.
  [[nodiscard]] List extensions(const Edge& edge) const {
    return below(list(edge.list), edge.item);
  }

  [[nodiscard]] static List below(List list, Item item) {
    return list.empty() || list.back().item < item ? list : List(list.data(), seek(list, item));
  }

  /// The first edge whose item is at least `item`, or the end.
  [[nodiscard]] static const Edge* seek(List list, Item item) {
    constexpr std::size_t kScanned = 6;
    const Edge* at = list.data();
    const Edge* const end = at + list.size();
    if (list.size() > kScanned && at[kScanned].item < item) {
      for (std::size_t length = list.size(); length > 1; length -= length / 2) {
        at += at[length / 2].item < item ? length / 2 : 0;
      }
    }
    while (at != end && at->item < item) ++at;
    return at;
  }

  /// Null when the extension is infrequent.
  [[nodiscard]] const Edge* find(const Edge& from, Item item) const {
    const List edges = list(from.list);
    const Edge* const at = seek(edges, item);
    return at != edges.data() + edges.size() && at->item == item ? at : nullptr;
  }

  /// Stores a list. Edges never move, and their `list` may be filled in later through `edges`.
  ListId add_list(List list, std::uint32_t note = 0);
  [[nodiscard]] Edge* edges(ListId id) const { return reinterpret_cast<Edge*>(head(id) + 2); }

 private:
  /// Storage comes in units of eight bytes: one for a list's size and note, two for an edge.
  static constexpr unsigned kChunkBits = 18;

  [[nodiscard]] std::uint32_t* head(ListId id) const {
    return chunks_[id >> kChunkBits] + 2 * (id & low_bits(kChunkBits));
  }
  void add_block(std::size_t units);

  Context* context_;
  unsigned note_bits_;
  Edge root_;
  std::vector<Buffer<std::uint32_t>> blocks_;
  /// A block that holds one long list spans several chunks.
  std::vector<std::uint32_t*> chunks_;
  std::size_t next_unit_ = 0;
};

/// From the representations that hold every subset of their sets.
SupportGraph graph_from_rules(const StoredSets& sets, const GraphOptions& options,
                              Context& context);

SupportGraph graph_from_closed(const StoredSets& sets, const GraphOptions& options,
                               Context& context);

inline SupportGraph derive_graph(const StoredSets& sets, const GraphOptions& options,
                                 Context& context) {
  context.begin_phase("deriving the frequent sets");
  return (sets.is_closed() ? graph_from_closed : graph_from_rules)(sets, options, context);
}

}  // namespace tallyset
