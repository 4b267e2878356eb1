#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "read/sample.hpp"

/// What the first rows of a table show about its columns.
namespace tallyset::reading {

/// Fewer rows than this fit a pattern by chance.
inline constexpr std::size_t kFewRows = 5;

/// The column's values that are not blank, each once.
std::vector<std::string_view> distinct_values(SampleRows rows, std::size_t column);

/// Whether each row has a value of its own there.
bool is_key(SampleRows rows, std::size_t column);

/// The column, among the first three, that says in each row how many cells follow it.
std::optional<std::size_t> size_column(SampleRows rows);

/// Whether the first column goes up by 1 from row to row.
bool counts_rows(SampleRows rows);

/// The items of baskets turn up in several columns. An id, a date or a size keeps to its own.
struct Sharing {
  /// Most cells of the other columns hold a value that another column holds too.
  bool like_baskets = false;
  /// The columns that every row fills with values that no other column has, or that count.
  std::vector<std::size_t> apart;
};

Sharing find_sharing(SampleRows rows);

/// Whether rows of one width are more likely an id and an item than baskets of one size.
bool may_be_long(SampleRows rows, std::size_t width);

}  // namespace tallyset::reading
