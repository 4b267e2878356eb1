#include "theory/formula_bounds.hpp"

#include <cstddef>

namespace tallyset {

Interval FormulaBounds::of(std::span<const std::int16_t> values,
                           const ConjunctionBounds& conjunctions) {
  const std::size_t all = values.size() - 1;
  splits_.resize(conjunctions.position(0, all) + 1);
  // A conjunction follows those that name one more item.
  for (std::size_t free = 0; free <= all; ++free) {
    const std::size_t named = all ^ free;
    for (std::size_t present = named;; present = (present - 1) & named) {
      const std::size_t at = conjunctions.position(present, named ^ present);
      const Interval whole = conjunctions.at(at);
      Split own{{0, whole.upper}, {0, whole.upper}};
      if (free == 0) (values[present] != 0 ? own.failing : own.passing) = {};
      for (std::size_t rest = free; rest != 0; rest &= rest - 1) {
        const std::size_t bit = rest & -rest;
        const Split& with = splits_[at + conjunctions.position(bit, 0)];
        const Split& without = splits_[at + conjunctions.position(0, bit)];
        own = {intersect(own.passing, plus(with.passing, without.passing)),
               intersect(own.failing, plus(with.failing, without.failing))};
      }
      splits_[at] = {intersect(own.passing, minus(whole, own.failing)),
                     intersect(own.failing, minus(whole, own.passing))};
      if (present == 0) break;
    }
  }
  return splits_[0].passing;
}

}  // namespace tallyset
