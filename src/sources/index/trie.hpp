#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "tallyset/types.hpp"

namespace tallyset {

static_assert(std::endian::native == std::endian::little, "index files are read in place");

/// The widest field of a record: any such field lies within one unaligned word.
inline constexpr unsigned kMaxFieldBits = 56;

inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

inline std::uint64_t low_bits(unsigned bits) { return (std::uint64_t{1} << bits) - 1; }

/// The sets of one size, as docs/file-format.md lays them out. Eight more bytes can be read past
/// the items and past the records.
struct TrieLevel {
  struct Field {
    unsigned offset = 0;
    std::uint64_t mask = 0;
  };

  /// Null in the first two levels: the root has no item, and node i of level 1 is item i.
  const char* items = nullptr;
  /// One more than `size`; the last one only ends the children of the one before.
  const char* records = nullptr;
  std::uint32_t size = 0;
  /// The nodes in the levels before.
  std::uint32_t first_id = 0;
  unsigned record_bits = 0;
  Field first_child;
  Field count;
  Field hint;

  void set_widths(unsigned child_bits, unsigned count_bits, unsigned hint_bits) {
    first_child = {0, low_bits(child_bits)};
    count = {child_bits, low_bits(count_bits)};
    hint = {child_bits + count_bits, low_bits(hint_bits)};
    record_bits = child_bits + count_bits + hint_bits;
  }

  [[nodiscard]] std::size_t record_bytes() const {
    return ((std::size_t{size} + 1) * record_bits + 7) / 8;
  }

  [[nodiscard]] std::uint64_t read(std::uint32_t index, const Field& field) const {
    const std::size_t bit = std::size_t{index} * record_bits + field.offset;
    return load_word(records + bit / 8) >> bit % 8 & field.mask;
  }
};

/// A view of the stored sets. A path lists a set's items in falling order, so the rarest is first,
/// and a node's children rise. Level 1 holds every item, frequent or not.
class SetTrie {
 public:
  struct Node {
    /// The number of items in its set.
    std::uint32_t size = 0;
    std::uint32_t index = 0;
    friend auto operator<=>(const Node&, const Node&) = default;
  };

  /// The nodes [begin, end) of the next level.
  struct Children {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  SetTrie() = default;

  /// `levels` run from the root's to an empty one. `item_bytes` is 1, 2 or 4.
  SetTrie(std::vector<TrieLevel> levels, unsigned item_bytes)
      : levels_(std::move(levels)),
        item_shift_(std::countr_zero(item_bytes)),
        item_mask_(low_bits(8 * item_bytes)),
        lane_ones_(~std::uint64_t{0} / item_mask_),
        lane_tops_(lane_ones_ << (8 * item_bytes - 1)) {}

  [[nodiscard]] static Node root() { return {}; }
  /// The size of the longest path.
  [[nodiscard]] std::size_t height() const { return levels_.size() - 2; }
  [[nodiscard]] std::uint32_t level_size(std::size_t size) const { return levels_[size].size; }
  [[nodiscard]] std::size_t node_count() const { return levels_.back().first_id; }
  /// Distinct over all levels, and below node_count.
  [[nodiscard]] std::uint32_t id(Node node) const { return level(node).first_id + node.index; }

  [[nodiscard]] Count count(Node node) const {
    return level(node).read(node.index, level(node).count);
  }
  [[nodiscard]] std::uint64_t hint(Node node) const {
    return level(node).read(node.index, level(node).hint);
  }
  /// The last item of a node other than the root.
  [[nodiscard]] Item item(Node node) const {
    return node.size == 1 ? node.index : item_at(level(node), node.index);
  }

  [[nodiscard]] Children children(Node node) const {
    const TrieLevel& own = level(node);
    return {static_cast<std::uint32_t>(own.read(node.index, own.first_child)),
            static_cast<std::uint32_t>(own.read(node.index + 1, own.first_child))};
  }

  /// `wanted` is an item of the dictionary.
  [[nodiscard]] std::optional<Node> child(Node node, Item wanted) const {
    if (node.size == 0) return Node{1, wanted};
    const TrieLevel& next = levels_[node.size + 1];
    auto [begin, end] = children(node);
    std::uint32_t length = end - begin;
    if (wanted > item_mask_) return std::nullopt;
    if (item_shift_ == 0) {
      const void* const found = std::memchr(next.items + begin, static_cast<int>(wanted), length);
      if (found == nullptr) return std::nullopt;
      return Node{node.size + 1,
                  static_cast<std::uint32_t>(static_cast<const char*>(found) - next.items)};
    }
    while (length > 8U >> item_shift_) {
      const std::uint32_t half = length / 2;
      begin += item_at(next, begin + half) <= wanted ? half : 0;
      length -= half;
    }
    // What is left fits one word. The lane that equals the item is the lowest zero of `differing`,
    // which is the lowest lane that borrows when 1 is taken from each.
    const std::uint64_t differing = word_at(next, begin) ^ lane_ones_ * wanted;
    const std::uint64_t zeros = (differing - lane_ones_) & ~differing & lane_tops_;
    const auto lane = static_cast<std::uint32_t>(std::countr_zero(zeros)) >> (3 + item_shift_);
    if (lane >= length) return std::nullopt;
    return Node{node.size + 1, begin + lane};
  }

  /// The node of `items`, which fall.
  [[nodiscard]] std::optional<Node> find(ItemSpan items) const {
    std::optional<Node> node = root();
    for (std::size_t at = 0; at < items.size() && node; ++at) node = child(*node, items[at]);
    return node;
  }

  /// The children whose item is at least `least`.
  [[nodiscard]] Children children_from(Node node, Item least) const;

  /// The node's items, falling. Costs a binary search for each.
  void path(Node node, std::vector<Item>& items) const;

 private:
  [[nodiscard]] const TrieLevel& level(Node node) const { return levels_[node.size]; }
  [[nodiscard]] std::uint64_t word_at(const TrieLevel& of, std::uint32_t index) const {
    return load_word(of.items + (std::size_t{index} << item_shift_));
  }
  [[nodiscard]] Item item_at(const TrieLevel& of, std::uint32_t index) const {
    return static_cast<Item>(word_at(of, index) & item_mask_);
  }

  std::vector<TrieLevel> levels_;
  unsigned item_shift_ = 0;
  std::uint64_t item_mask_ = 0;
  std::uint64_t lane_ones_ = 0;
  std::uint64_t lane_tops_ = 0;
};

}  // namespace tallyset
