#include "tallyset/source.hpp"

#include "sources/formula_counter.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

std::unique_ptr<FormulaCounter> Source::open_formula_counter(Context& /*context*/) const {
  throw UsageError("this source does not count formulas; build an index and ask that");
}

std::shared_ptr<const Source> Source::with_data(const std::shared_ptr<const Dataset>& /*data*/,
                                                Context& /*context*/) const {
  throw UsageError(compose("{@data} goes with an index, and this source is data; drop {@data}"));
}

}  // namespace tallyset
