#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/rules.hpp"
#include "tallyset/source.hpp"

namespace tallyset {

enum class Ranking {
  /// By score on data, unless the options give a threshold, a measure or a filter for rules. Then,
  /// and on an index with a threshold, by each item's best rule.
  kAutomatic,
  /// By a score that weighs all the evidence in the basket. With a threshold, the evidence is the
  /// frequent sets of up to three items.
  kScore,
};

/// Suggests items for baskets, each with a rule as its reason. Immutable, cheap to copy, safe to
/// share between threads, and independent of the source that it was built from.
class Recommender {
 public:
  static constexpr std::size_t kDefaultTop = 5;

  /// When rules rank the suggestions, confidence has no floor unless `options` give one, and `by`
  /// is their measure. `measures` are the reasons' columns. `negative`, `top` and a `max_then`
  /// above 1 are refused.
  Recommender(const Source& source, const RuleOptions& options, Context& context,
              Ranking ranking = Ranking::kAutomatic);

  /// Sends, for each basket in turn, its `top` best items that it does not hold (kUnlimited for
  /// all), each once, with the best rule that suggests it. The columns are `basket` (from 1),
  /// `rank` (from 1), `item` (a list of one), `if`, the measures, and `score` when that ranks them.
  /// A score also suggests best-sellers, whose `if` is empty. Baskets hold items of the source's
  /// dictionary, in any order; larger numbers are ignored. Returns the number of baskets that got a
  /// suggestion.
  Count recommend(const ItemLists& baskets, std::size_t top, const FrameSink& sink,
                  Context& context) const;

  /// The same for a few baskets, on the caller's thread. A basket takes microseconds.
  [[nodiscard]] Frame recommend(const ItemLists& baskets, std::size_t top = kDefaultTop) const;

  /// The same for each frequent item as a basket of its own, the commonest first, with `if` in
  /// place of `basket` and without best-sellers. Only rules of two items matter to it.
  Count recommend_for_items(std::size_t top, const FrameSink& sink, Context& context) const;

  [[nodiscard]] const RuleStats& stats() const;
  [[nodiscard]] const Dictionary& dictionary() const;
  [[nodiscard]] bool ranks_by_score() const;
  /// Whether the options allow an item as a suggestion. Nothing stands for one that the source
  /// never saw.
  [[nodiscard]] bool may_suggest(std::optional<Item> item) const;

  /// Bytes for this version of the library to read back. from_bytes throws DataError when they are
  /// damaged or of another version; like a pickle, they must come from someone you trust.
  [[nodiscard]] std::string to_bytes() const;
  static Recommender from_bytes(std::string_view bytes, Context& context);

 private:
  struct Storage;
  explicit Recommender(std::shared_ptr<const Storage> storage) : storage_(std::move(storage)) {}

  std::shared_ptr<const Storage> storage_;
};

/// Baskets renumbered for another dictionary.
struct TranslatedBaskets {
  ItemLists baskets;
  /// The items of the original dictionary that the other one lacks. They are left out.
  std::vector<Item> unknown;
};

TranslatedBaskets translate_baskets(const Dataset& baskets, const Dictionary& target);

}  // namespace tallyset
