#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/dictionary.hpp"
#include "tallyset/types.hpp"

namespace tallyset::rules {

/// An item or its absence: twice the item's place in label order, plus 1 if absent. Rising
/// literals are thus in the order in which they are printed.
using Literal = std::uint32_t;
using Literals = std::span<const Literal>;

[[nodiscard]] inline bool is_negated(Literal literal) { return (literal & 1U) != 0; }

/// Converts between the frequent items and their literals.
class Alphabet {
 public:
  Alphabet(const Dictionary& dictionary, Count min_count);

  [[nodiscard]] std::size_t item_count() const { return items_.size(); }
  [[nodiscard]] Literal present(Item item) const { return 2 * ranks_[item]; }
  [[nodiscard]] Item item(Literal literal) const { return items_[literal / 2]; }

 private:
  std::vector<std::uint32_t> ranks_;
  std::vector<Item> items_;
};

/// Non-empty sets with their counts, grouped by size and otherwise in any order.
class SetPile {
 public:
  struct Group {
    /// Each set's literals, rising.
    Buffer<Literal> literals;
    Buffer<Count> counts;
  };

  /// `literals` come in any order.
  void add(std::span<const Literal> literals, Count count);

  /// Moves the sets of `other` here. Throws LimitError as soon as the lattice of the sets so far
  /// would not fit in memory.
  void take(SetPile& other, Context& context);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Indexed by set size.
  [[nodiscard]] std::vector<Group>& groups() { return groups_; }

 private:
  std::vector<Group> groups_;
  std::size_t size_ = 0;
  std::size_t checked_bytes_ = 0;
};

}  // namespace tallyset::rules
