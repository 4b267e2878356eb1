#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "sources/index/envelope.hpp"
#include "tallyset/context.hpp"
#include "tallyset/dataset.hpp"

// The basket store: the distinct baskets with their weights, sorted, each written as a change to
// the one before, and compressed. docs/file-format.md is its specification.
namespace tallyset {

/// The numbers of a block go into separate streams, since each has a distribution of its own.
enum StoreStream : std::size_t {
  /// The items that a row shares with the start of the row before, and the items that follow.
  kSharedStream,
  kAddedStream,
  /// The first added item, and the others, as steps up from the least that they could be. A step
  /// leaves its first byte here, and any more in kLongStepStream.
  kFirstStepStream,
  kStepStream,
  kLongStepStream,
  kWeightStream,
  kStoreStreams,
};

/// A step below this is one byte. A larger one leaves the rest of the byte's values to its low
/// bits.
inline constexpr std::uint32_t kShortSteps = 192;
inline constexpr std::uint32_t kLongStepRadix = 256 - kShortSteps;

/// The least that can follow the first `shared` items of `before` in a later row that shares no
/// more.
inline Item least_added_item(ItemSpan before, std::size_t shared) {
  return before.empty() ? 0 : before[std::min(shared, before.size() - 1)] + 1;
}

/// The bytes of a store of `data`, which records `settings` in place of the data's own.
std::string encode_store(const Dataset& data, const ReadSettings& settings, Context& context);

/// Whether that store is below `limit` bytes. Samples decide unless it is close.
bool store_is_below(const Dataset& data, const ReadSettings& settings, std::size_t limit,
                    Context& context);

/// Decodes a file whose header says that it holds baskets. `owner` keeps its bytes alive.
std::shared_ptr<const Index> open_store(std::shared_ptr<const void> owner, const CheckedFile& file,
                                        Context& context);

}  // namespace tallyset
