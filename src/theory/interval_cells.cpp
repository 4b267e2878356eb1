#include "theory/interval_cells.hpp"

#include <algorithm>

namespace tallyset {
namespace {

/// One sweep carries each bound to every conjunction, and the later ones combine them. More than
/// this rarely gain a basket.
constexpr int kMostSweeps = 4;

/// Applies whole = with + without, and says whether that narrowed any of them.
bool narrow(Interval& whole, Interval& with, Interval& without) {
  const auto width = [&] {
    return whole.upper - whole.lower + (with.upper - with.lower) + (without.upper - without.lower);
  };
  const Count before = width();
  without = intersect(without, minus(whole, with));
  with = intersect(with, minus(whole, without));
  whole = intersect(whole, plus(with, without));
  return width() != before;
}

}  // namespace

void ConjunctionBounds::deduce(std::span<const Interval> supports) {
  std::size_t size = 1;
  places_.assign(supports.size(), 0);
  for (std::size_t bit = 1; bit < supports.size(); bit *= 2, size *= 3) {
    for (std::size_t mask = 0; mask < bit; ++mask) places_[bit | mask] = places_[mask] + size;
  }
  bounds_.assign(size, {0, supports[0].upper});
  for (std::size_t mask = 0; mask < supports.size(); ++mask) {
    bounds_[kPresent * places_[mask]] = supports[mask];
  }

  bool narrowed = true;
  for (int sweep = 0; sweep < kMostSweeps && narrowed; ++sweep) {
    narrowed = false;
    for (std::size_t place = 1; place < size; place *= 3) {
      for (std::size_t block = 0; block < size; block += 3 * place) {
        for (std::size_t at = block; at < block + place; ++at) {
          narrowed |=
              narrow(bounds_[at], bounds_[at + kPresent * place], bounds_[at + kAbsent * place]);
        }
      }
    }
  }
}

void supports_to_cells(std::span<Interval> values) {
  for (std::size_t bit = 1; bit < values.size(); bit *= 2) {
    for (std::size_t block = 0; block < values.size(); block += 2 * bit) {
      for (std::size_t at = block; at < block + bit; ++at) {
        Interval& with = values[at + bit];
        with = intersect(with, {0, values[at].upper});
        values[at] = minus(values[at], with);
      }
    }
  }
}

}  // namespace tallyset
