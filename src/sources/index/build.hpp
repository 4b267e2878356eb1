#pragma once

#include <cstddef>
#include <memory>

#include "tallyset/index.hpp"

namespace tallyset {

/// As build_index, but it gives up and returns null on finding more than `most_sets` sets to store.
std::shared_ptr<const Index> build_index_of_at_most(const Source& source,
                                                    const MineOptions& options,
                                                    std::size_t most_sets, Context& context);

/// Opens what encode_index has just returned.
std::shared_ptr<const Index> open_new_index(Buffer<char> bytes, Context& context);

}  // namespace tallyset
