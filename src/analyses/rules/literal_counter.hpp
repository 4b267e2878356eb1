#pragma once

#include <span>
#include <vector>

#include "analyses/rules/set_pile.hpp"
#include "baskets/covers.hpp"

namespace tallyset::rules {

/// Counts the baskets that meet sets of present and absent items, with the scratch space of one
/// thread. A result is valid until the next call.
class alignas(64) LiteralCounter {
 public:
  LiteralCounter(const Covers& covers, const Alphabet& alphabet, Isa isa);

  /// The rows that meet `set`, as a bitmap.
  std::span<const Covers::Word> cover(Literals set);

  [[nodiscard]] Count own_count(Literal literal) const {
    const Count holders = item_counts_[alphabet_->item(literal)];
    return is_negated(literal) ? covers_->basket_count() - holders : holders;
  }
  /// It leaves the result of count_with valid.
  Count count(Literals set);

  /// Some of the rising `choices`, and among them all that any of the `count` baskets of `set`
  /// meet. The choices hold no absent item, or each item in both forms. When the baskets are few,
  /// it reads them and does not go through the choices.
  Literals likely_partners(Literals set, Count count, Literals choices);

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
  std::span<const Count> item_counts_;
  CoverCounter intersections_;
  /// The items to read for each basket of a set. Long rows meet more sets, so they weigh more.
  double items_per_basket_ = 0;
  std::vector<Item> present_;
  std::vector<Literal> partners_;
  Buffer<Covers::Word> narrowed_;
  Buffer<Covers::Word> spare_;
  /// By item.
  std::vector<Count> hits_;
  std::vector<Count> counts_;
};

}  // namespace tallyset::rules
