#pragma once

#include "analyses/rules/rule.hpp"
#include "analyses/rules/rule_plan.hpp"
#include "analyses/rules/significance.hpp"

namespace tallyset::rules {

/// What the stages of one search share.
struct RuleSearch {
  const Source& source;
  const RulePlan& plan;
  const Alphabet& alphabet;
  /// Null unless the plan tests its rules.
  const RuleTest* test;
  Context& context;
};

/// Goes through each head's rules, best first, and keeps those that still pass the test among the
/// baskets that meet the body of no rule kept so far. A chosen threshold must be met there too.
/// Fills in `new_counts`. The source has its baskets.
void keep_covering_rules(RuleList& list, const RuleSearch& search);

/// Keeps the first `most` rules of each head.
void keep_first_of_each_head(RuleList& list, std::size_t most);

}  // namespace tallyset::rules
