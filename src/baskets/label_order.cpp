#include "baskets/label_order.hpp"

#include "base/radix_sort.hpp"

namespace tallyset {

void sort_keyed(std::span<Keyed> values, Context* context) {
  radix_sort(
      values, [](const Keyed& value) { return value.key; }, context);
}

}  // namespace tallyset
