#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tallyset/chance.hpp"
#include "tallyset/mine.hpp"
#include "tallyset/options.hpp"
#include "tallyset/threshold.hpp"

/// Rows that several commands have in their tables.
namespace tallyset {

void add_threshold_options(OptionTable& table, Threshold& threshold);
void add_without_option(OptionTable& table, std::vector<std::string>& without);
void add_chance_option(OptionTable& table, std::optional<Chance>& chance);
void add_depth_option(OptionTable& table, std::optional<std::size_t>& depth, std::string_view help);
Option& add_share_option(OptionTable& table, std::string_view id, std::optional<double>& share,
                         std::string_view help);

/// Which sets to search for: the threshold, the kind and the selection.
void add_search_options(OptionTable& table, MineOptions& options);

}  // namespace tallyset
