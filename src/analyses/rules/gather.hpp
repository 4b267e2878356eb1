#pragma once

#include "analyses/rules/lattice.hpp"
#include "analyses/rules/rule_plan.hpp"

namespace tallyset::rules {

/// Every set that holds a rule of `plan`, with all its subsets, and as few others as is cheap.
Lattice gather_lattice(const Source& source, const RulePlan& plan, const Alphabet& alphabet,
                       Context& context);

/// Whether at most `limit` frequent sets hold the required items. It stops at the limit.
bool has_few_sets(const Source& source, const RulePlan& plan, std::size_t limit, Context& context);

/// Whether the plan's lattice would have at most `limit` sets of two or more items.
bool has_few_larger_sets(const Source& source, const RulePlan& plan, std::size_t limit,
                         Context& context);

/// A count with absent items. Throws UsageError when an index only bounds it.
Count exact_count(Interval count);

/// Adds to each set of `pile`, and to the empty set, every choice of absent items that leaves it
/// frequent.
void add_negated_sets(const Source& source, const RulePlan& plan, const Alphabet& alphabet,
                      SetPile& pile, Context& context);

}  // namespace tallyset::rules
