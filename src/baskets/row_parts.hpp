#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/runs.hpp"
#include "tallyset/context.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// How many rows to give each task of a pass in which every task has `scratch` numbers of its own.
/// It is a multiple of 64, and leaves at most one task for each thread.
inline std::size_t rows_per_part(const ItemLists& rows, std::size_t scratch,
                                 const Context& context) {
  // Fewer entries do not pay for a thread, nor for clearing and adding up its numbers.
  const std::size_t least_entries = std::max<std::size_t>(1U << 17U, 4 * scratch);
  const auto parts =
      std::clamp<std::size_t>(rows.items.size() / least_entries, 1, context.threads());
  return (rows.size() / parts / 64 + 1) * 64;
}

/// Calls `add(run, sums)` on short runs that cover all the rows, in parallel, and gives the total
/// of the `size` sums. They must be integers, so that the order of adding does not matter.
template <typename Sum, typename Add>
std::vector<Sum> sum_over_rows(const ItemLists& rows, std::size_t size, Context& context,
                               const Add& add) {
  constexpr std::size_t kRowsPerCheckpoint = 4096;
  const std::size_t length = rows_per_part(rows, size, context);
  std::vector<std::vector<Sum>> parts((rows.size() + length - 1) / length);
  for_each_run(rows.size(), length, context, [&](Run part, unsigned /*worker*/) {
    std::vector<Sum> sums(size);
    for (std::size_t first = part.first; first < part.end; first += kRowsPerCheckpoint) {
      context.checkpoint();
      add(Run{first, std::min(part.end, first + kRowsPerCheckpoint)}, sums.data());
    }
    parts[part.first / length] = std::move(sums);
  });
  std::vector<Sum> total(size);
  for (const std::vector<Sum>& sums : parts) {
    for (std::size_t at = 0; at < size; ++at) total[at] += sums[at];
  }
  return total;
}

}  // namespace tallyset
