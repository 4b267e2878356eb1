#pragma once

// What keeps a search for the top sets from meeting billions of pairs among very many items.

#include <cstddef>
#include <vector>

#include "tallyset/search.hpp"

namespace tallyset {

/// The lowest count from `trial` on at which about `most_pairs` pairs are frequent, or fewer, in
/// the baskets that hold `with`. It is judged from a sample of the items.
Count count_with_few_pairs(const Dataset& data, ItemSpan with, Count trial, std::size_t most_pairs,
                           Context& context);

/// Items that are in none of the top `wanted` sets, because so many earlier ones in label order are
/// in the very same baskets. It looks only for large groups of such twins.
std::vector<Item> spare_twins(const Dataset& data, const SearchOptions& options, std::size_t wanted,
                              Context& context);

}  // namespace tallyset
