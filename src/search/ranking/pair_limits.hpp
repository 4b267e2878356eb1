#pragma once

// A budget of sets does not bound the pairs that a search must count before it lists any. Among
// tens of thousands of items in few baskets, those take minutes or gigabytes.

#include <cstddef>
#include <cstdint>

#include "tallyset/source.hpp"

namespace tallyset {

/// The share of the data's entries whose items are frequent at `min_count`.
double frequent_share(const Source& source, Count min_count);

/// The pairs in all baskets, counting only the first `item_count` items.
double pairs_met(const Baskets& rows, std::size_t item_count, Context& context);

enum class PairCounting : std::uint8_t { kOnce, kOften };

/// The lowest threshold from `floor` on at which there is time to count the frequent items' pairs.
Count count_with_quick_pairs(const Source& source, Count floor, PairCounting counting,
                             Context& context);

/// The lowest threshold from `floor` on at which there is time to count them once, and room to keep
/// the frequent ones.
Count count_with_affordable_pairs(const Source& source, Count floor, Context& context);

}  // namespace tallyset
