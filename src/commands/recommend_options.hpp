#pragma once

#include "tallyset/options.hpp"
#include "tallyset/recommend.hpp"

namespace tallyset {

/// The options that a Recommender is built with: those of rules, whose `by` may also be "score".
void add_recommender_options(OptionTable& table, RuleOptions& options, Ranking& ranking);

}  // namespace tallyset
