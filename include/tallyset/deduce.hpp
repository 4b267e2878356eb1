#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tallyset/isa.hpp"
#include "tallyset/types.hpp"

// Pure functions on contingency tables. The table of k items has 2^k cells. Bit j of a cell's
// position says that item j is absent, so cell 0 is the set's support, and a cell's depth is the
// number of bits in its position.
namespace tallyset {

inline constexpr std::size_t kMaxTableItems = 24;

/// Throws LimitError for more than kMaxTableItems.
void require_table_size(std::size_t items);

/// Turns the supports of a set's subsets into its table, in place and vectorised. On entry, bit j
/// of a position says that item j is left out, so the first value is the set's own support and the
/// last is the number of baskets.
void quick_inclusion_exclusion(std::span<Count> values, Isa isa);

/// The bounds on the support that the rules of at most `depth` give (Calders and Goethals, "Mining
/// all non-derivable frequent itemsets"). Those of the empty set are its support.
Interval deduction_bounds(std::span<const Count> cells, std::size_t depth = kUnlimited);

/// Fills `expected` with the table of independent items that have these counts.
void expect_independent(std::span<const Count> item_counts, Count basket_count,
                        std::vector<double>& expected);

/// Pearson's statistic. A cell expected to be 0 adds nothing.
double chi_squared(std::span<const Count> cells, std::span<const double> expected);

/// 2^items - items - 1: the cells, less the total and each item's own count.
double degrees_of_freedom(std::size_t items);

/// In nats.
double entropy(std::span<const Count> cells);

/// The support, within the deduction bounds, at which the table has the most entropy while every
/// strict subset keeps its support (Meo, "Theory of dependence values").
double max_entropy_support(std::span<const Count> cells);

}  // namespace tallyset
