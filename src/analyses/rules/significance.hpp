#pragma once

#include "analyses/rules/measures.hpp"
#include "analyses/rules/rule_plan.hpp"

namespace tallyset::rules {

/// The logarithm of the level at which each rule of `size` items, two or more, is tested. That size
/// gets 1 / 2^(size - 1) of alpha, shared among all the rules that the `frequent` items could form,
/// met in the data or not (Webb's layered critical values).
double log_test_level(const RulePlan& plan, std::size_t frequent, std::size_t size);

/// Whether Fisher's one-sided p-value is at most e^log_level.
bool passes_fisher(const Margins& margins, double log_level);

}  // namespace tallyset::rules
