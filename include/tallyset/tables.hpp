#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/source.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// A statistic that an index does not determine is NaN.
struct ContingencyTable {
  /// In label order.
  std::vector<Item> items;
  /// Bit j of a position says that items[j] is absent. Exact on data.
  std::vector<Interval> cells;
  /// As Answer::estimate, for each cell. Empty when all are exact.
  std::vector<double> estimates;
  /// The cells of independent items.
  std::vector<double> expected;
  double chi2 = 0;
  double degrees_of_freedom = 0;
  double p = 1;
  /// In nats.
  double entropy = 0;
  /// The maximum-entropy support.
  double max_entropy = 0;
};

/// An unknown or repeated label is a UsageError; more than kMaxTableItems are a LimitError.
ContingencyTable contingency_table(const Source& source, std::span<const std::string> labels,
                                   Context& context);

/// A record a cell: present, absent, count and expected. When any cell is an interval, `lower`,
/// `upper` and `estimate` follow, and `count` is a real that is NaN for such a cell.
Frame cells_frame(const ContingencyTable& table);

/// The most items in an explained set, and the most terms in all its rules together.
inline constexpr std::size_t kMaxExplainedItems = 63;
inline constexpr Count kMaxExplainedTerms = 2'000'000;

/// What the fact that one cell is not negative says about the support of the whole set.
struct DeductionRule {
  /// The cell's position. The number of its bits is the rule's depth: an even depth gives a lower
  /// bound, an odd depth an upper bound.
  std::uint64_t absent = 0;
  /// The sum of the terms. The two differ when an index only bounds one of them.
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  /// No listed rule gives a better bound on its side. Empty when an index leaves that open.
  std::optional<bool> tight;
};

struct RuleTerm {
  /// Bit j says that the subset lacks items[j].
  std::uint64_t left_out = 0;
  /// 1 or -1.
  int sign = 1;
};

struct Explanation {
  /// In label order.
  std::vector<Item> items;
  Interval support;
  /// What the rules give together.
  Interval bounds;
  /// By rising depth.
  std::vector<DeductionRule> rules;
};

/// Every deduction rule of at most `depth`, which defaults to unlimited.
Explanation explain(const Source& source, std::span<const std::string> labels,
                    std::optional<std::size_t> depth, Context& context);

/// The signed supports that the rule adds up, largest subsets first.
std::vector<RuleTerm> rule_terms(const DeductionRule& rule);

/// A record a rule: depth, bound ("lower" or "upper"), present, absent, terms (text, such as
/// "s(a, b) + s(a, c) - s(a)"), value, tight (1 or 0). When any value is an interval, `lowest` and
/// `highest` follow, and `value` is null for such a rule. So is `tight` where it is open.
Frame rules_frame(const Explanation& explanation, const Dictionary& dictionary);

}  // namespace tallyset
