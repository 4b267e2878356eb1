#pragma once

#include "search/ranking/itemsets.hpp"

namespace tallyset {

/// As `mine`, with the sets in the columns of sets_frame. `out` is called one at a time, on any
/// thread.
SearchStats mine_frames(const Source& source, const MinePlan& plan, const FrameSink& out,
                        Context& context);

}  // namespace tallyset
