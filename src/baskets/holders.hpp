#pragma once

#include "tallyset/context.hpp"
#include "tallyset/dictionary.hpp"
#include "tallyset/source.hpp"

namespace tallyset {

/// For each set, the rising positions of the rows of `data` that hold it. The sets are in the
/// items of `dictionary`, which are matched with the data's by label, so the data may be new.
/// Throws UsageError when `data` has no baskets.
ItemLists baskets_holding(const ItemLists& sets, const Dictionary& dictionary, const Source& data,
                          Context& context);

}  // namespace tallyset
