#pragma once

#include <cstddef>
#include <span>

#include "tallyset/counter.hpp"

namespace tallyset {

/// Calls `count(prefix, extensions, their supports)` for each group.
template <typename CountGroup>
void for_each_group(const CandidateBatch& batch, std::span<Count> supports, CountGroup count) {
  for (std::size_t group = 0; group + 1 < batch.offsets.size(); ++group) {
    const std::size_t begin = batch.offsets[group];
    const std::size_t size = batch.offsets[group + 1] - begin;
    count(batch.prefixes.subspan(group * batch.prefix_size, batch.prefix_size),
          batch.extensions.subspan(begin, size), supports.subspan(begin - batch.offsets[0], size));
  }
}

}  // namespace tallyset
