// The level-wise search lists each level of the trie backwards. So lanes turn its batches into
// pieces of levels, and all that is left for the end is to find the parent of each group of
// siblings, which threads do a piece at a time.

#include <algorithm>
#include <cstring>
#include <optional>

#include "base/buffers.hpp"
#include "sources/index/file_format.hpp"
#include "sources/index/trie_collector.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// Neighbouring nodes of one level, in the order of the trie.
struct Piece {
  std::size_t level = 0;
  std::size_t size = 0;
  NodeField items;
  NodeField counts;
  NodeField hints;
  /// For each parent, in the order of the search: how many items it shares with the one before, its
  /// other items, and twice the number of its children here, plus 1 if it is marked.
  std::span<const std::uint32_t> parents;
  /// The place in the level after its last node.
  std::size_t end = 0;
};

/// Finds the nodes of one level from the `parents` of a piece.
class ParentFinder {
 public:
  ParentFinder(std::span<const PlainLevel> levels, const Piece& piece)
      : levels_(levels.first(piece.level)), next_(piece.parents.data()), nodes_(piece.level) {}

  [[nodiscard]] const std::uint32_t* position() const { return next_; }

  /// The next parent, and the word that follows its items.
  template <typename StoredItem>
  std::pair<std::size_t, std::uint32_t> next() {
    const std::size_t first = *next_++ + 1;
    for (std::size_t level = first; level < levels_.size(); ++level) {
      const Item item = *next_++;
      if (level == 1) {
        nodes_[1] = item;
        continue;
      }
      const auto* const items = reinterpret_cast<const StoredItem*>(levels_[level].items.bytes(0));
      const std::uint32_t* const siblings = &levels_[level - 1].first_children[nodes_[level - 1]];
      const StoredItem* const begin = items + siblings[0];
      const StoredItem* at = items + (level == first ? nodes_[level] : siblings[1]);
      constexpr std::ptrdiff_t kScanned = 16;
      if (at - begin > kScanned && at[-kScanned] > item) at = std::upper_bound(begin, at, item);
      while (at != begin && at[-1] > item) --at;
      if (at == begin || at[-1] != item) throw Error("the search for an index skipped a set");
      nodes_[level] = static_cast<std::uint32_t>(at - 1 - items);
    }
    return {nodes_.back(), *next_++};
  }

 private:
  std::span<const PlainLevel> levels_;
  const std::uint32_t* next_;
  /// The path to the last parent, from the root.
  std::vector<std::uint32_t> nodes_;
};

class LevelCollector final : public TrieCollector {
 public:
  LevelCollector(const TrieStart& start, Count min_count, Context& context)
      : TrieCollector(start, context), min_count_(min_count), arena_(context) {}

  std::unique_ptr<Lane> open_lane() override { return std::make_unique<PieceMaker>(*this); }

  std::vector<PlainLevel> take_levels() override {
    std::vector<std::size_t> sizes(sets_by_size().begin(), sets_by_size().end());
    const std::size_t height = std::max<std::size_t>(sizes.size() - 1, 1);
    sizes.resize(height + 2);
    std::vector<PlainLevel> levels = make_levels(sizes, /*has_rules=*/true);
    // An item's only cell that can be empty is that of the baskets without it.
    for (std::size_t item = 0; item < levels[1].size; ++item) {
      const Count count = start().item_counts[item];
      if (count == start().basket_count && count >= min_count_) levels[1].hints.set(item, 1U << 1U);
    }
    for (Piece& piece : pieces_) {
      piece.end = sizes[piece.level];
      sizes[piece.level] -= piece.size;
    }
    for (std::size_t level = 2; level <= height + 1; ++level) {
      const auto pieces = std::ranges::equal_range(pieces_, level, {}, &Piece::level);
      if (pieces.empty()) std::ranges::fill(levels[level - 1].first_children, 0);
      add_level({pieces.begin(), pieces.end()}, levels);
    }
    arena_.clear();
    return levels;
  }

 private:
  class PieceMaker final : public Lane {
   public:
    explicit PieceMaker(LevelCollector& collector) : collector_(&collector) {}

    void prepare(const SetBatch& batch) override {
      if (batch.rules.size() != batch.families.size()) {
        throw Error("the search for an index gave no rules");
      }
      pieces_.clear();
      const Item* items = batch.items.data();
      for (std::size_t at = 0; at < batch.families.size();) at = add_piece(batch, at, items);
    }

    void commit() override {
      for (const Piece& piece : pieces_) {
        collector_->count_sets(piece.level, piece.size);
        if (piece.level > 1) collector_->pieces_.push_back(piece);
      }
    }

   private:
    /// Takes the families of one size from `first` on, whose items start at `next`, and returns
    /// where they end.
    std::size_t add_piece(const SetBatch& batch, std::size_t first, const Item*& next) {
      const Item* const numbers = collector_->start().numbers.data();
      const std::size_t level = batch.families[first].kept + batch.families[first].added;
      const std::size_t most = batch.families.size() - first;
      grow(items_, most);
      grow(counts_, most);
      grow(hints_, most);
      grow(parents_, most * (level + 1));
      path_.resize(level);
      std::uint32_t* parent = parents_.data();
      std::size_t size = 0;
      std::size_t at = first;
      for (; at < batch.families.size(); ++at) {
        const Family& family = batch.families[at];
        if (family.kept + family.added != level) break;
        const Item* const added = next - family.kept;
        next += family.added;
        std::size_t same = family.kept;
        if (same + 1 < level || at == first) {
          while (same + 1 < level && path_[same] == added[same]) ++same;
          if (same + 1 < level || at == first) {
            for (std::size_t j = same; j + 1 < level; ++j) path_[j] = added[j];
            if (at == first) same = 0;
            *parent++ = static_cast<std::uint32_t>(same);
            for (; same + 1 < level; ++same) *parent++ = numbers[path_[same]];
            *parent++ = 0;
          }
        }
        const bool is_stored = batch.rules[at] != kDerivableSet;
        parent[-1] = is_stored ? parent[-1] + 2 : parent[-1] | 1U;
        items_[size] = numbers[next[-1]];
        counts_[size] = family.count;
        hints_[size] = batch.rules[at] << 1U;
        size += is_stored ? 1 : 0;
      }
      path_.back() = next[-1];

      const auto words = static_cast<std::size_t>(parent - parents_.data());
      auto* const parents = collector_->arena_.allocate(words * sizeof(std::uint32_t));
      std::memcpy(parents, parents_.data(), words * sizeof(std::uint32_t));
      pieces_.push_back({level,
                         size,
                         reversed(items_.data(), size, collector_->item_width()),
                         reversed(counts_.data(), size, collector_->count_width()),
                         reversed(hints_.data(), size, rule_hint_width(level)),
                         {reinterpret_cast<const std::uint32_t*>(parents), words}});
      return at;
    }

    template <typename Value>
    NodeField reversed(const Value* values, std::size_t size, unsigned width) {
      const NodeField field = collector_->arena_.field(size, width);
      field.visit([=]<typename Number>(Number* out) {
        for (std::size_t at = 0; at < size; ++at)
          out[at] = static_cast<Number>(values[size - 1 - at]);
      });
      return field;
    }

    LevelCollector* collector_;
    std::vector<Piece> pieces_;
    std::vector<Item> path_;
    Buffer<Item> items_;
    Buffer<Count> counts_;
    Buffer<std::uint64_t> hints_;
    Buffer<std::uint32_t> parents_;
  };

  /// Puts the pieces of one level in place, and tells the level before where they are.
  void add_level(std::span<const Piece> pieces, std::span<const PlainLevel> levels) {
    std::vector<std::optional<std::size_t>> late_marks(pieces.size());
    context().parallel_for(pieces.size(), [&](std::size_t at, unsigned /*worker*/) {
      const Piece& piece = pieces[at];
      if (piece.size > 0) {
        const auto copy = [&](const NodeField& from, const NodeField& to) {
          std::memcpy(to.bytes(piece.end - piece.size), from.bytes(0), piece.size * to.width());
        };
        copy(piece.items, levels[piece.level].items);
        copy(piece.counts, levels[piece.level].counts);
        copy(piece.hints, levels[piece.level].hints);
      }
      late_marks[at] = piece.items.visit(
          [&]<typename StoredItem>(StoredItem*) { return link<StoredItem>(pieces, at, levels); });
    });
    for (const auto& node : late_marks) {
      if (node) mark(levels[pieces[0].level - 1], *node);
    }
  }

  static void mark(const PlainLevel& level, std::size_t node) {
    level.hints.set(node, level.hints[node] | kHintMark);
  }

  /// A piece fills in the parents from its own first one down to just above the next piece's, whose
  /// children may be in both. Returns that parent if this piece marks it.
  template <typename StoredItem>
  static std::optional<std::size_t> link(std::span<const Piece> pieces, std::size_t at,
                                         std::span<const PlainLevel> levels) {
    const Piece& piece = pieces[at];
    const PlainLevel& parents = levels[piece.level - 1];
    std::size_t least = 0;
    if (at + 1 < pieces.size())
      least = ParentFinder(levels, pieces[at + 1]).next<StoredItem>().first + 1;

    ParentFinder finder(levels, piece);
    auto child = static_cast<std::uint32_t>(piece.end);
    std::optional<std::size_t> filled;
    if (at == 0) filled = parents.size;
    std::uint32_t* const first_children = parents.first_children.data();
    while (finder.position() != std::to_address(piece.parents.end())) {
      const auto [parent, children] = finder.next<StoredItem>();
      for (std::size_t node = parent + 1; node < filled.value_or(0); ++node)
        first_children[node] = child;
      if (parent < least) return children % 2 == 1 ? std::optional(parent) : std::nullopt;
      child -= children / 2;
      first_children[parent] = child;
      if (children % 2 == 1) mark(parents, parent);
      filled = parent;
    }
    std::fill(first_children + least, first_children + filled.value_or(least), child);
    return std::nullopt;
  }

  Count min_count_;
  Arena arena_;
  /// By level, and then in the order of the search.
  std::vector<Piece> pieces_;
};

}  // namespace

std::unique_ptr<TrieCollector> make_level_collector(const TrieStart& start, Count min_count,
                                                    Context& context) {
  return std::make_unique<LevelCollector>(start, min_count, context);
}

}  // namespace tallyset
