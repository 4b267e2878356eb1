#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tallyset/context.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/recommend.hpp"
#include "tallyset/source.hpp"

/// Measures what was found in some baskets on others. Items are matched by key, and one that the
/// other baskets lack counts 0.
namespace tallyset {

/// The level of each one-sided test. One finding in 20 holds by luck on unrelated baskets.
inline constexpr double kCheckLevel = 0.05;

struct CheckTally {
  /// The other baskets.
  Count baskets = 0;
  /// Findings that beat chance again, in the same direction.
  Count held = 0;
  /// Findings that do not, and are significantly weaker than they were.
  Count failed = 0;
  /// The rest: the other baskets are too few to tell, or an index does not know the counts.
  Count open = 0;

  /// Such as "on 600 other baskets, 31 of 40 held, 3 failed and 6 had too little evidence to tell".
  [[nodiscard]] std::string text() const;
};

/// Where findings come from.
struct Findings {
  Dictionary dictionary;
  Count basket_count = 0;
  /// They are dependences by the entropy test, so chance is what a set's subsets lead one to
  /// expect.
  bool by_entropy = false;
};

/// Adds columns to frames of findings, which it tells apart by the columns that they have.
///
///     rules (`if`, `then`)       check_count, check_confidence, check_lift
///     sets (`items`, `expected`) check_count, check_expected
///
/// A frame with `pair_count` holds bundles, which count the baskets with two or more of their items
/// and also gain check_pair_lift. Sets with `expected_for_size` gain check_expected_for_size, and
/// any finding with that column must beat basket size again. Each gains check_result: "held",
/// "failed" or "open". Where an index does not determine a value, it is null.
class Checker {
 public:
  /// `other` and the context must outlive it. Throws DataError when `other` has no basket.
  Checker(Findings findings, const Source& other, Context& context);
  ~Checker();

  /// Replaces the columns of an earlier check. Throws UsageError for a frame of another kind.
  void add_columns(Frame& findings);

  /// Of all the frames so far.
  [[nodiscard]] const CheckTally& tally() const;

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

/// How often a recommender finds one item that was hidden in each of some baskets.
struct HitRates {
  /// The baskets of two or more items, one of which the options allow as a suggestion.
  Count baskets = 0;
  /// Those whose hidden item is among the suggestions, and among as many of the source's
  /// best-sellers that the rest of the basket lacks.
  Count hits = 0;
  Count best_seller_hits = 0;
  /// Those that got a suggestion.
  Count served = 0;
  /// The source's items that were suggested at least once, of those that may be.
  Count suggested_items = 0;
  Count allowed_items = 0;

  /// One record: baskets, hit_rate, best_seller_hit_rate and coverage (of the items).
  [[nodiscard]] Frame frame() const;
  [[nodiscard]] std::string text() const;
};

/// The hidden item depends on the basket's items alone, and equal baskets hide their items in
/// turn, so the order of the baskets makes no difference. Throws DataError when no basket has an
/// item to hide, and UsageError when `other` is an index without its data.
HitRates measure_hits(const Recommender& recommender, const Source& other, std::size_t top,
                      Context& context);

}  // namespace tallyset
