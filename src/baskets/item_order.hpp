#pragma once

#include <cstdint>
#include <span>

#include "tallyset/dictionary.hpp"

namespace tallyset {

/// Labels that one task sorts, copies or renumbers: a millisecond or two.
inline constexpr std::size_t kLabelsPerTask = std::size_t{1} << 17U;

/// The entries' positions in the order of their items: by falling count, then by bytes. `context`
/// may be null.
Buffer<std::uint32_t> item_order(std::span<const DictionaryEntry> entries, Context* context);

}  // namespace tallyset
