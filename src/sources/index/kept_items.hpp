#pragma once

#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/dataset.hpp"

namespace tallyset {

/// The items of `dictionary` other than `without`. Both lists rise.
std::vector<Item> items_except(const Dictionary& dictionary, ItemSpan without);

/// `data` with only the rising items `kept`, which keep their order, their facts and their values.
Dataset keep_items(const Dataset& data, ItemSpan kept, Context& context);

}  // namespace tallyset
