#pragma once

#include <vector>

#include "tallyset/source.hpp"

namespace tallyset {

struct BundleCounts {
  Interval two_or_more;
  Interval all;
};

/// The baskets that hold two or more, and all, of each list's items. The lists share no item, and
/// each pair within one is frequent. On data the counts are exact.
std::vector<BundleCounts> count_bundles(const Source& source, const ItemLists& bundles,
                                        Context& context);

}  // namespace tallyset
