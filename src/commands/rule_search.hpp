#pragma once

#include "commands/command.hpp"
#include "tallyset/rules.hpp"

namespace tallyset {

/// Records the facts and figures of a search for rules, and returns the summary's first part.
Message note_rule_search(Run& run, const RuleStats& stats);

}  // namespace tallyset
