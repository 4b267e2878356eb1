#pragma once

#include "sources/index/index_reader.hpp"
#include "theory/formula.hpp"

namespace tallyset {

/// Counts a formula of any number of items on an index. When its items are frequent together the
/// answer is exact, or else a LimitError past kMaxDerivedFormulaItems or kMaxDiagramSteps.
Interval count_wide_formula(const Formula& formula, const StoredSets& sets, IndexReader& reader,
                            Context& context);

}  // namespace tallyset
