#pragma once

#include <algorithm>
#include <cstddef>

#include "platform/pages.hpp"
#include "tallyset/buffer.hpp"

namespace tallyset {

/// For a buffer that `threads` fill from its start, each in the places that it claims. They would
/// all reach a new huge page together, and the system would clear one for each. So whoever claims
/// [begin, end) shortly before a page has it cleared, while the others work on.
template <typename T>
void populate_ahead(Buffer<T>& buffer, std::size_t begin, std::size_t end, unsigned threads) {
  constexpr std::size_t kLeadPerThread = std::size_t{128} << 10U;
  if (threads == 1) return;
  const std::size_t lead = std::min(kHugePage, threads * kLeadPerThread);
  const std::size_t page = (end * sizeof(T) + lead) / kHugePage * kHugePage;
  if (page > begin * sizeof(T) + lead && page + kHugePage <= buffer.size() * sizeof(T)) {
    populate_pages(reinterpret_cast<char*>(buffer.data()) + page, kHugePage);
  }
}

}  // namespace tallyset
