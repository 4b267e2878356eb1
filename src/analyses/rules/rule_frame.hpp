#pragma once

#include <span>

#include "analyses/rules/covering.hpp"
#include "tallyset/frame.hpp"

namespace tallyset::rules {

/// The records of some rules. Under Prune::kCovered, `new_counts` has one for each.
Frame rule_frame(std::span<const Rule> rules, const ReadLiterals& read,
                 std::span<const Count> new_counts, const RuleSearch& search);

}  // namespace tallyset::rules
