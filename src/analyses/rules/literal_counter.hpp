#pragma once

#include <span>
#include <vector>

#include "analyses/rules/set_pile.hpp"
#include "baskets/covers.hpp"

namespace tallyset::rules {

using Literals = std::span<const Literal>;

/// Counts the baskets that meet sets of present and absent items, with the scratch space of one
/// thread. A result is valid until the next call.
class alignas(64) LiteralCounter {
 public:
  LiteralCounter(const Covers& covers, const Alphabet& alphabet, Isa isa);

  /// The rows that meet `set`, as a bitmap.
  std::span<const Covers::Word> cover(Literals set);

  /// For each of `extras`, how many of the `count` baskets that meet `set` meet it too.
  std::span<const Count> count_with(Literals set, Count count, Literals extras);

 private:
  /// Fills `present_`, and says whether that is all of `set`.
  bool list_present(Literals set);
  [[nodiscard]] bool prefers_rows(Count count, Literals extras) const;
  void count_in_rows(Literals set, Literals extras);
  void count_in_covers(Literals set, Literals extras);

  const Covers* covers_;
  const Alphabet* alphabet_;
  CoverCounter intersections_;
  /// The items to read for each basket of a set. Long rows meet more sets, so they weigh more.
  double items_per_basket_ = 0;
  std::vector<Item> present_;
  Buffer<Covers::Word> narrowed_;
  Buffer<Covers::Word> spare_;
  /// By item.
  std::vector<Count> hits_;
  std::vector<Count> counts_;
};

}  // namespace tallyset::rules
