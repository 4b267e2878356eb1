#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
  /// Keeps rules that pass Fisher's exact test, corrected for the whole search.
  kInsignificant,
  kNone,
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
  std::size_t max_then = 1;
  /// The items of both sides together.
  std::size_t min_size = 2;
  std::size_t max_size = kUnlimited;
  /// Sides may hold absent items, up to `max_negated` in a rule.
  bool negative = false;
  std::optional<std::size_t> max_negated;
  std::optional<Prune> prune;
  /// For Prune::kInsignificant: the chance of even one false rule.
  std::optional<double> alpha;
  /// Only this many best rules, best first. Ties go to the higher count, then to the smaller
  /// rule, then to label order.
  std::optional<std::size_t> top;
  /// What "best" means, by default the count. It implies `sort`. A p-value is best when small.
  std::optional<Measure> by;
  /// Lists every rule in that same order.
  bool sort = false;
  /// Columns to add after `if`, `then`, `if_not`, `then_not`, count, support, confidence and lift.
  std::vector<Measure> measures;
};

/// What a search for rules settled on and found.
struct RuleStats {
  Count min_count = 1;
  /// Whether the library chose `min_count`.
  bool threshold_chosen = false;
  double min_confidence = 0;
  Prune prune = Prune::kRedundant;
  /// What the rules were ranked by, if they were.
  std::optional<Measure> by;
  /// The sets that the rules were drawn from.
  Count sets = 0;
  /// The rules that met the request, and those of them that `top` let through.
  Count found = 0;
  Count listed = 0;
  std::vector<PhaseStats> phases;
};

/// Sends the rules to `sink`, in the same order for every thread count. The sink is called on the
/// caller's thread. Throws UsageError, before sending any, for a request that makes no sense on
/// `source`.
RuleStats find_rules(const Source& source, const RuleOptions& options, const FrameSink& sink,
                     Context& context);

/// What to try after a search that found no rule.
Message no_rules_hint(const Source& source, const RuleStats& stats);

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
