#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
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

/// Every frequent set with its support, as a trie in the order of SetTrie. Where it comes from
/// rules, sets with the same baskets share their children, and its size is about that of the
/// generators.
///
/// A set's list holds its frequent extensions by rising item. An extension with the set's own
/// support is *perfect*. It is then perfect for every set below too, so it has no list, and the
/// lists below may leave it out.
class SupportGraph {
 public:
  /// 0 is the empty list.
  using ListId = std::uint32_t;

  struct Set {
    Count count = 0;
    ListId list = 0;
  };

  struct Edge {
    /// The item above the count. If the two can need over 32 bits it is only the item, and the
    /// counts follow the list's edges.
    std::uint32_t key;
    ListId list;
  };
  using List = std::span<const Edge>;

  struct Extension {
    Item item;
    Count count;
  };

  /// Adds lists for one thread. Edges never move.
  class Writer {
   public:
    explicit Writer(SupportGraph& graph) : graph_(&graph) {}

    /// The edges start with empty lists. `note` and `edge_notes` are the builder's.
    ListId add_list(std::span<const Extension> extensions, std::uint32_t note = 0,
                    std::span<const std::uint32_t> edge_notes = {});

   private:
    SupportGraph* graph_;
    std::size_t next_unit_ = 0;
    std::size_t end_unit_ = 0;
  };

  /// For the sets of `sets` that have at least `min_count`.
  SupportGraph(const StoredSets& sets, Count min_count, Context& context);

  [[nodiscard]] const Set& root() const { return root_; }
  void set_root_list(ListId list) { root_.list = list; }
  void set_list(ListId list, std::size_t at, ListId below) { unit(list)[1 + at].list = below; }

  /// One more than the last item that a list can hold.
  [[nodiscard]] std::size_t item_count() const { return item_count_; }

  [[nodiscard]] List list(ListId id) const { return {unit(id) + 1, unit(id)->key}; }
  [[nodiscard]] const void* address(ListId id) const { return unit(id); }
  [[nodiscard]] std::uint32_t note(ListId id) const { return unit(id)->list; }
  /// Only for a list that was stored with such notes.
  [[nodiscard]] std::uint32_t edge_note(List list, const Edge& edge) const {
    const auto* const notes = reinterpret_cast<const char*>(list.data() + list.size() * width());
    std::uint32_t note = 0;
    std::memcpy(&note, notes + (&edge - list.data()) * sizeof note, sizeof note);
    return note;
  }

  [[nodiscard]] Item item(const Edge& edge) const { return edge.key >> count_bits_; }
  /// `edge` is one of the whole `list`.
  [[nodiscard]] Count count(List list, const Edge& edge) const {
    if (count_bits_ != 0) [[likely]]
      return edge.key & count_mask_;
    return load_word(reinterpret_cast<const char*>(&edge + list.size()));
  }
  [[nodiscard]] Set set(List list, const Edge& edge) const {
    return {count(list, edge), edge.list};
  }

  /// Finds rising items in one list.
  struct Cursor {
    List list;
    const Edge* at = list.data();
  };

  /// The edge of `wanted`, or null.
  const Edge* seek(Cursor& cursor, Item wanted) const {
    constexpr std::ptrdiff_t kScanned = 8;
    const std::uint32_t key = wanted << count_bits_;
    const Edge* const end = cursor.list.data() + cursor.list.size();
    const Edge* at = cursor.at;
    if (end - at > kScanned && at[kScanned].key < key) {
      for (std::ptrdiff_t length = end - at; length > 1; length -= length / 2) {
        at += at[length / 2].key < key ? length / 2 : 0;
      }
    }
    while (at != end && at->key < key) ++at;
    const bool found = at != end && item(*at) == wanted;
    cursor.at = found ? at + 1 : at;
    return found ? at : nullptr;
  }

  /// The set that adds `wanted`, with a count of 0 if the list lacks it.
  Set find(Cursor& cursor, Item wanted) const {
    const Edge* const edge = seek(cursor, wanted);
    return edge == nullptr ? Set{} : set(cursor.list, *edge);
  }

 private:
  /// Storage comes in units the size of an edge, and a list starts with one for its size and note.
  static constexpr unsigned kChunkBits = 18;

  [[nodiscard]] Edge* unit(ListId id) const {
    return chunks_[id >> kChunkBits] + (id & low_bits(kChunkBits));
  }
  /// The units of an edge with its count.
  [[nodiscard]] std::size_t width() const { return count_bits_ != 0 ? 1 : 2; }
  /// The first unit and the end of a new block of at least `units`.
  std::pair<std::size_t, std::size_t> add_block(std::size_t units);

  Context* context_;
  Set root_;
  std::size_t item_count_;
  unsigned count_bits_ = 0;
  std::uint32_t count_mask_ = 0;
  Edge empty_list_{0, 0};
  /// Where each chunk starts. A block that holds one long list spans several.
  Buffer<Edge*> chunks_;
  std::mutex blocks_mutex_;
  std::vector<Buffer<Edge>> blocks_;
  std::size_t chunk_count_ = 1;
};

/// From the representations that hold every subset of their sets.
void graph_from_rules(const StoredSets& sets, const GraphOptions& options, SupportGraph& graph,
                      Context& context);

void graph_from_closed(const StoredSets& sets, const GraphOptions& options, SupportGraph& graph,
                       Context& context);

std::unique_ptr<const SupportGraph> derive_graph(const StoredSets& sets,
                                                 const GraphOptions& options, Context& context);

}  // namespace tallyset
