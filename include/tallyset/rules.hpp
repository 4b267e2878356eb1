#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tallyset/chance.hpp"
#include "tallyset/context.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/message.hpp"
#include "tallyset/source.hpp"
#include "tallyset/threshold.hpp"

namespace tallyset {

/// What can be said of a rule A -> B. The first three are integers; an undefined real is NaN.
enum class Measure {
  /// The baskets that meet both sides, A alone, and B alone.
  kCount,
  kIfCount,
  kThenCount,
  /// The same as shares of all baskets.
  kSupport,
  kIfSupport,
  kThenSupport,
  kConfidence,
  kLift,
  kLeverage,
  kConviction,
  kZhang,
  kJaccard,
  kCertainty,
  kKulczynski,
  kChi2,
  /// Fisher's exact test, uncorrected: that A makes B likelier, and that it changes B either way.
  kFisherP,
  kFisherTwoSided,
  kOddsRatio,
  /// In nats.
  kMutualInformation,
};

enum class Prune {
  /// Drops a rule when a smaller body, the empty one included, gives the same head with equal or
  /// higher confidence.
  kRedundant,
  /// Keeps rules whose items together are non-derivable.
  kDerivable,
  /// Keeps a rule that is not redundant when each of its items beats chance among the baskets that
  /// meet the rest of its side. The test is corrected for the whole search.
  kInsignificant,
  kNone,
  /// Keeps such a rule when, as a whole, it still beats chance among the baskets that meet the body
  /// of no better rule kept for its head. It needs the baskets.
  kCovered,
};

/// A request as users word it. What is left out takes its documented default.
struct RuleOptions {
  Threshold threshold;
  std::optional<double> min_confidence;
  std::optional<double> min_lift;
  /// Labels that must all appear on that side, present or negated.
  std::vector<std::string> if_items;
  std::vector<std::string> then_items;
  /// Labels that must all appear on either side, and labels that may appear on neither.
  std::vector<std::string> with;
  std::vector<std::string> without;
  /// Labels, or patterns with `*`: the only items that the body and the head may hold, and items to
  /// leave out. With `then_any`, `top` is for each head, and confidence has no default floor.
  std::vector<std::string> if_any;
  std::vector<std::string> then_any;
  std::vector<std::string> without_any;
  std::size_t max_then = 1;
  /// The items of both sides together.
  std::size_t min_size = 2;
  std::size_t max_size = kUnlimited;
  /// Sides may hold absent items, up to `max_negated` in a rule.
  bool negative = false;
  std::optional<std::size_t> max_negated;
  /// By default kCovered with no threshold, else kInsignificant if `negative`, else kRedundant.
  std::optional<Prune> prune;
  /// For tested rules: the chance of even one false rule, and what a rule must beat.
  std::optional<double> alpha;
  std::optional<Chance> chance;
  /// Only this many best rules, best first. Ties go to the higher count, then to the smaller
  /// rule, then to label order.
  std::optional<std::size_t> top;
  /// What "best" means, which implies `sort`. It is chi-squared with no threshold or under
  /// Prune::kCovered, and otherwise the count. A p-value is best when small.
  std::optional<Measure> by;
  /// Lists every rule in that same order.
  bool sort = false;
  /// Columns to add after `if`, `then`, `if_not`, `then_not`, count, support, confidence and lift.
  /// Tested rules then have `expected`, and `expected_for_size` under Chance::kSizes. Covering
  /// rules have `new_count`: the baskets that meet both sides, and no better rule of that head.
  std::vector<Measure> measures;
  /// Counts every rule, where `top` by chi2, fisher_p or leverage would skip those that cannot win.
  bool count_all = false;
};

/// What a search for rules settled on and found.
struct RuleStats {
  Count min_count = 1;
  /// Whether the library chose `min_count`.
  bool threshold_chosen = false;
  /// Under a chosen threshold: the most that longer rules had to reach, and the number of nearly
  /// constant or copied items that were kept to rules of two.
  Count highest_min_count = 1;
  std::size_t set_aside = 0;
  double min_confidence = 0;
  /// Whether the default floor was dropped, because no tested rule reached it.
  bool dropped_confidence_floor = false;
  Prune prune = Prune::kRedundant;
  /// What the rules had to beat, if they were tested.
  std::optional<Chance> chance;
  /// What the rules were ranked by, if they were.
  std::optional<Measure> by;
  /// The sets that the rules were drawn from.
  Count sets = 0;
  /// The rules that met the request, and those of them that `top` let through.
  Count found = 0;
  Count listed = 0;
  /// False when the search skipped rules outside the top. `found` is then only `listed`.
  bool found_all = true;
  /// The rules that beat independent items, but that basket size explains. 0 unless `found_all`.
  Count only_by_size = 0;
  /// The items of `then_any` that are in the head of no rule.
  std::size_t heads_without_rules = 0;
  std::vector<PhaseStats> phases;
};

/// Sends the rules to `sink`, in the same order for every thread count. The sink is called on the
/// caller's thread. Throws UsageError, before sending any, for a request that makes no sense on
/// `source`.
RuleStats find_rules(const Source& source, const RuleOptions& options, const FrameSink& sink,
                     Context& context);

/// What to try after a search that found no rule. `tunes_test` says that `alpha` or `chance` was
/// given, which untested rules refuse.
Message no_rules_hint(const Source& source, const RuleStats& stats, bool tunes_test = false);

/// Itemsets that were mined elsewhere. Items are any numbers, in any order within a set.
struct GivenSets {
  const ItemLists& sets;
  /// Each set's count, or its share of the baskets.
  std::span<const double> supports;
  /// The number of baskets when `supports` are counts, and 1 when they are shares.
  double total = 1;
};

/// Shares have been rounded, so a measure computed from them passes when it is short of its floor
/// by no more than this fraction of the floor. Counts are compared exactly.
inline constexpr double kShareTolerance = 1e-12;

struct GivenRuleOptions {
  /// Rules are kept when this measure is at least `floor`.
  Measure filter = Measure::kConfidence;
  double floor = 0.8;
  /// From shares, only kSupport to kKulczynski, kOddsRatio and kMutualInformation.
  std::vector<Measure> measures;
  /// The sides come as the item lists `if` and `then`, in place of `if_set` and `then_set`. If no
  /// measure but support is asked for, they then need not be among the sets.
  bool sides_as_items = false;
};

/// Every split of every set into two sides. The columns `if_set` and `then_set` hold each side's
/// position among the sets, and the measures follow. Throws UsageError when a side is missing.
Frame rules_from_sets(const GivenSets& given, const GivenRuleOptions& options, Context& context);

/// The names that the command and Python use. Parsing an unknown one is a UsageError.
Measure parse_measure(std::string_view name);
/// Each entry is a name, several joined by commas, or "all".
std::vector<Measure> parse_measures(const std::vector<std::string>& names);
Prune parse_prune(std::string_view name);
std::string_view measure_name(Measure measure);
std::string_view prune_name(Prune prune);

}  // namespace tallyset
