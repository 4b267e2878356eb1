#pragma once

#include "analyses/rules/covering.hpp"

namespace tallyset::rules {

/// Finds the rules of one head at a time, by growing its bodies level by level on the baskets.
///
/// Unlike the lattice of all frequent sets, it can stop early for each head. With a `top` by a
/// measure that has a bound, it grows only the bodies that could still make the list (branch and
/// bound), which is exact at any threshold. With no threshold, it raises the count that longer
/// rules need until their number can be afforded.
///
/// The list is ranked and pruned, but not yet cut to `top`. Adds to the counts in `stats`.
RuleList search_by_head(const RuleSearch& search, RuleStats& stats);

}  // namespace tallyset::rules
