#pragma once

#include <span>
#include <vector>

#include "read/layouts.hpp"

namespace tallyset::reading {

/// How often each row of baskets counts in the data, and how often it is kept back for checking.
struct Parts {
  /// Empty while every row counts once.
  Buffer<Count> weights;
  /// Empty unless baskets are kept back.
  Buffer<Count> kept_back;

  [[nodiscard]] Count weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
};

/// Reads the weights, and keeps back the baskets that the options ask for.
Parts weigh_baskets(const Rows& rows, const Roles& roles, const Grouping& grouping,
                    const ReadOptions& options, ReadReport& report);

/// Takes the baskets of more than `most` items out of both parts. The codes from `first_tag` on do
/// not count.
void leave_out_large(const CodedBaskets& coded, Code first_tag, std::size_t most, Parts& parts,
                     ReadReport& report);

/// The rows whose weight is above 0, with these weights. Empty `weights` stand for all 1.
Baskets take_part(Baskets all, std::span<const Count> weights, Context& context);

/// Notes the number of baskets that are kept back. Throws DataError if a part is empty.
void report_kept_back(ReadResult& result);

/// Applies check_share and max_basket to `result.data`, for baskets that were not read from rows.
void divide_dataset(const ReadOptions& options, ReadResult& result, Context& context);

}  // namespace tallyset::reading
