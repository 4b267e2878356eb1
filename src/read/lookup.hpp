#pragma once

#include "read/rows.hpp"

namespace tallyset::reading {

/// Reads the product table that the options name. Without one, the result has no columns.
Lookup read_lookup(const ReadOptions& options, Context& context);

/// Finds each item of `rows` in its lookup, and notes how many are missing. Throws DataError for a
/// key that the lookup has twice.
void match_lookup(Rows& rows, const ReadOptions& options, ReadReport& report);

/// Drops the items that fail a filter, and the rows that have none left.
void filter_by_lookup(Rows& rows, std::span<const FieldTest> filters, ReadReport& report);

}  // namespace tallyset::reading
