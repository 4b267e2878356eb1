#pragma once

#include "commands/command.hpp"
#include "tallyset/rules.hpp"

namespace tallyset {

/// Which rules to keep, for `rules` and `recommend`: the threshold, the floors, the pruning, `by`
/// and the measures. With `by_value`, `by` may also be "value", which sets it.
void add_rule_options(OptionTable& table, RuleOptions& options, bool* by_value = nullptr);

/// Records the facts and figures of a search for rules, and returns the summary's first part.
Message note_rule_search(CommandRun& run, const RuleStats& stats);

}  // namespace tallyset
