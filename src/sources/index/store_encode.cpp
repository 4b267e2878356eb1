#include <zstd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <new>
#include <numeric>
#include <vector>

#include "base/hashing.hpp"
#include "baskets/rows.hpp"
#include "sources/index/basket_store.hpp"
#include "sources/index/sections.hpp"

namespace tallyset {
namespace {

/// A block ends once its rows and their added items are this many. Threads share a store by blocks.
constexpr std::size_t kBlockNumbers = std::size_t{1} << 18U;
constexpr std::size_t kComparisonsPerCheckpoint = std::size_t{1} << 18U;

/// Levels of zstd. The quick one only tells whether a store is worth making.
constexpr int kLevel = 12;
constexpr int kQuickLevel = 1;

void put_compressed(std::string& out, std::string_view bytes, int level) {
  put_varint(out, bytes.size());
  if (bytes.empty()) return;
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), level);
  // With room for the worst case, only a lack of memory makes it fail.
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  put_text(out, std::string_view(packed).substr(0, size));
}

std::size_t shared_start(ItemSpan left, ItemSpan right) {
  return static_cast<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
}

/// Distinct rows in lexicographic order, cut into blocks.
class SortedRows {
 public:
  SortedRows(const Baskets& baskets, Context& context) : rows_(merge_equal_rows(baskets, context)) {
    order_.resize(rows_.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::size_t comparisons = 0;
    std::ranges::sort(order_, [&](std::uint32_t left, std::uint32_t right) {
      if (++comparisons % kComparisonsPerCheckpoint == 0) context.checkpoint();
      return std::ranges::lexicographical_compare(rows_[left], rows_[right]);
    });
    std::size_t numbers = 0;
    for (std::size_t at = 0; at < order_.size(); ++at) {
      const std::size_t shared = numbers == 0 ? 0 : shared_start(row(at), row(at - 1));
      numbers += 1 + row(at).size() - shared;
      if (numbers < kBlockNumbers && at + 1 < order_.size()) continue;
      starts_.push_back(at + 1);
      numbers = 0;
    }
  }

  /// The number of blocks, and then each of them.
  [[nodiscard]] std::string encode(int level, Context& context) const {
    std::vector<std::string> blocks(starts_.size() - 1);
    context.parallel_for(blocks.size(), [&](std::size_t block, unsigned /*worker*/) {
      blocks[block] = encode_block(starts_[block], starts_[block + 1], level);
    });
    std::string out;
    put_varint(out, blocks.size());
    for (const std::string& block : blocks) out += block;
    return out;
  }

 private:
  [[nodiscard]] ItemSpan row(std::size_t at) const { return rows_[order_[at]]; }

  [[nodiscard]] std::string encode_block(std::size_t first, std::size_t end, int level) const {
    std::array<std::string, kStoreStreams> streams;
    const auto put_step = [&streams](StoreStream stream, std::uint32_t step) {
      if (step >= kShortSteps) {
        put_varint(streams[kLongStepStream], (step - kShortSteps) / kLongStepRadix);
        step = kShortSteps + (step - kShortSteps) % kLongStepRadix;
      }
      streams[stream] += static_cast<char>(step);
    };
    std::size_t entries = 0;
    ItemSpan before;
    for (std::size_t at = first; at < end; ++at) {
      const ItemSpan items = row(at);
      const std::size_t shared = shared_start(items, before);
      put_varint(streams[kSharedStream], shared);
      put_varint(streams[kAddedStream], items.size() - shared);
      put_varint(streams[kWeightStream], rows_.weight(order_[at]) - 1);
      Item least = least_added_item(before, shared);
      for (std::size_t j = shared; j < items.size(); ++j) {
        put_step(j == shared ? kFirstStepStream : kStepStream, items[j] - least);
        least = items[j] + 1;
      }
      entries += items.size();
      before = items;
    }
    std::string out;
    put_varint(out, end - first);
    put_varint(out, entries);
    for (const std::string& stream : streams) put_compressed(out, stream, level);
    return out;
  }

  Baskets rows_;
  Buffer<std::uint32_t> order_;
  /// Places in `order_`: where each block starts, and where the last one ends.
  std::vector<std::size_t> starts_{0};
};

/// All that comes before the blocks.
std::string encode_head(const Dataset& data, const ReadSettings& settings,
                        std::uint64_t fingerprint, int level) {
  std::string out = begin_file(
      {{.holds_baskets = true, .min_count = 0, .fingerprint = fingerprint}, data.basket_count()});
  std::string items;
  put_varint(items, data.dictionary().size());
  put_labels(items, data.dictionary());
  put_settings(items, settings);
  put_facts(items, data.dictionary(), NameCounts::kKeep);
  put_compressed(out, items, level);
  return out;
}

}  // namespace

std::string encode_store(const Dataset& data, const ReadSettings& settings, Context& context) {
  context.begin_phase("storing the baskets");
  std::string out =
      encode_head(data, settings, fingerprint(data.dictionary(), data.baskets(), context), kLevel);
  out += SortedRows(data.baskets(), context).encode(kLevel, context);
  seal_file(out);
  return out;
}

// Samples of growing size are stored quickly, and the size of the whole is projected from how the
// last two grew. That growth only slows, so the projection is too high rather than too low. Only
// when it stays near the limit is the real store made.
bool store_is_below(const Dataset& data, const ReadSettings& settings, std::size_t limit,
                    Context& context) {
  constexpr std::size_t kFirstEntries = 2048;
  constexpr std::size_t kGrowth = 4;
  // How far off a projection may be, for each growth that it spans and once more.
  constexpr double kDoubt = 1.3;
  const Baskets& all = data.baskets();
  std::vector<std::size_t> strides;
  for (std::size_t stride = kGrowth; all.items.size() / stride >= kFirstEntries;
       stride *= kGrowth) {
    strides.push_back(stride);
  }
  const auto head = static_cast<double>(encode_head(data, settings, 0, kQuickLevel).size());
  double before = 0;
  for (std::size_t left = strides.size(); left > 0; --left) {
    const std::size_t stride = strides[left - 1];
    Baskets sample;
    for (std::size_t start = 0; start + stride <= all.size(); start += stride) {
      sample.append_row(all, start + ((start + 1) * kHashMultiplier >> 32U) % stride);
    }
    if (sample.size() == 0) continue;
    const auto size =
        static_cast<double>(SortedRows(sample, context).encode(kQuickLevel, context).size());
    const double growth = before == 0 ? kGrowth : std::min<double>(size / before, kGrowth);
    const double share = (head + size * std::pow(growth, left)) / static_cast<double>(limit);
    if (share < 1 / (kDoubt * kDoubt)) return true;
    if (before != 0 && share > std::pow(kDoubt, left + 1)) return false;
    before = size;
  }
  return encode_store(data, settings, context).size() < limit;
}

}  // namespace tallyset
