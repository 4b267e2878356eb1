#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <memory>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include "base/buffers.hpp"
#include "baskets/rows.hpp"
#include "sources/formula_counter.hpp"
#include "sources/index/basket_store.hpp"
#include "sources/index/sections.hpp"

namespace tallyset {
namespace {

/// No size in a sound file comes near this, and sums of a few such sizes cannot overflow.
constexpr std::uint64_t kLargestClaim = std::uint64_t{1} << 48U;
/// A zstd block of 4 bytes gives at most 128 KiB.
constexpr std::uint64_t kMostBytesPerPackedByte = std::uint64_t{1} << 15U;

struct Compressed {
  std::uint64_t size = 0;
  std::string_view bytes;
};

Compressed read_compressed(ByteReader& in) {
  const std::uint64_t size = in.varint();
  const std::string_view bytes = size == 0 ? std::string_view() : in.text();
  in.expect(size / kMostBytesPerPackedByte <= bytes.size(), "a stream claims more than it holds");
  return {size, bytes};
}

/// Unpacks streams for one thread. Setting up zstd and fresh memory costs as much as a small
/// stream.
class Unpacker {
 public:
  /// Returns a reader of the bytes, which last until the next stream takes their `slot`.
  ByteReader open(const Compressed& stream, std::size_t slot, const ByteReader& file,
                  Context& context) {
    if (!state_) state_.reset(ZSTD_createDCtx());
    if (!state_) throw std::bad_alloc();
    Buffer<char>& plain = plain_[slot];
    context.require_memory(stream.size, "the baskets of the store");
    plain.clear();
    plain.resize(stream.size);
    file.expect(plain.empty() ||
                    ZSTD_decompressDCtx(state_.get(), plain.data(), plain.size(),
                                        stream.bytes.data(), stream.bytes.size()) == plain.size(),
                "a stream cannot be decompressed");
    return file.over({plain.data(), plain.size()});
  }

  [[nodiscard]] std::span<const Buffer<char>> streams() const { return plain_; }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state_{nullptr, ZSTD_freeDCtx};
  std::array<Buffer<char>, kStoreStreams> plain_;
};

struct Block {
  /// Its rows and their items among those of the whole store.
  std::uint64_t first_row = 0;
  std::uint64_t end_row = 0;
  std::uint64_t first_entry = 0;
  std::uint64_t end_entry = 0;
  std::array<Compressed, kStoreStreams> streams;
};

std::vector<Block> read_blocks(ByteReader& in, Context& context) {
  const std::size_t count = in.length();
  context.require_memory(count * sizeof(Block), "the baskets of the store");
  std::vector<Block> blocks(count);
  std::uint64_t rows = 0;
  std::uint64_t entries = 0;
  for (Block& block : blocks) {
    const std::uint64_t own_rows = in.varint();
    const std::uint64_t own_entries = in.varint();
    in.expect(own_rows < std::numeric_limits<std::uint32_t>::max() - rows &&
                  own_entries < kLargestClaim - entries,
              "it claims too many baskets");
    block = {rows, rows + own_rows, entries, entries + own_entries};
    for (Compressed& stream : block.streams) stream = read_compressed(in);
    in.expect(own_rows <= block.streams[kWeightStream].size, "a block has fewer weights than rows");
    rows = block.end_row;
    entries = block.end_entry;
  }
  in.expect(in.left() == 0, "bytes follow its last block");
  return blocks;
}

/// What each long step adds to its first byte, and then a 0. There is one for each such byte, so
/// the loop that reads them needs neither a check nor a branch.
Buffer<Item> read_long_steps(ByteReader in, std::span<const Buffer<char>> step_streams,
                             std::size_t item_count, Context& context) {
  std::size_t count = 0;
  for (const Buffer<char>& steps : step_streams) {
    for (const char step : steps) count += static_cast<std::uint8_t>(step) >= kShortSteps ? 1 : 0;
  }
  context.require_memory(count * sizeof(Item), "the baskets of the store");
  Buffer<Item> additions(count + 1);
  for (Item& addition : std::span(additions).first(count)) {
    const std::uint64_t value = in.varint();
    in.expect(value <= item_count / kLongStepRadix, "a basket holds an unknown item");
    addition = static_cast<Item>(value * kLongStepRadix);
  }
  in.expect(in.left() == 0, "a block has too many long steps");
  additions.back() = 0;
  return additions;
}

/// Writes the block's part of `baskets`, which has room for all the blocks.
void decode_block(const Block& block, std::size_t item_count, const ByteReader& file,
                  Unpacker& unpacker, Baskets& baskets, Context& context) {
  constexpr std::size_t kRowsPerCheckpoint = 4096;
  const auto open = [&](StoreStream stream) {
    return unpacker.open(block.streams[stream], stream, file, context);
  };
  ByteReader shared_counts = open(kSharedStream);
  ByteReader added_counts = open(kAddedStream);
  ByteReader first_steps = open(kFirstStepStream);
  ByteReader steps = open(kStepStream);
  ByteReader weights = open(kWeightStream);
  const ByteReader long_step_bytes = open(kLongStepStream);
  const Buffer<Item> long_steps = read_long_steps(
      long_step_bytes, unpacker.streams().subspan(kFirstStepStream, 2), item_count, context);

  Item* out = baskets.items.data() + block.first_entry;
  const Item* const end = baskets.items.data() + block.end_entry;
  std::uint64_t least = 0;
  const Item* long_step = long_steps.data();
  const auto add_item = [&](std::uint8_t step) {
    const Item is_long = step >= kShortSteps ? 1 : 0;
    least += step + std::uint64_t{*long_step & -is_long};
    long_step += is_long;
    *out++ = static_cast<Item>(least++);
  };
  ItemSpan before(out, out);
  for (std::uint64_t row = block.first_row; row < block.end_row; ++row) {
    if ((row + 1) % kRowsPerCheckpoint == 0) context.checkpoint();
    const std::uint64_t shared = shared_counts.varint();
    const std::uint64_t added = added_counts.varint();
    file.expect(shared <= before.size() && added <= item_count &&
                    std::cmp_less_equal(shared + added, end - out),
                "a basket has an impossible size");
    const Item* const start = out;
    // One fixed move spares most rows a call and a branch that cannot be predicted.
    if (shared <= kFewItems && std::cmp_greater_equal(end - out, kFewItems)) {
      std::memmove(out, before.data(), kFewItems * sizeof(Item));
    } else {
      std::copy_n(before.data(), shared, out);
    }
    out += shared;
    if (added != 0) {
      least = least_added_item(before, shared);
      add_item(first_steps.byte());
      for (const char step : steps.take(added - 1)) add_item(static_cast<std::uint8_t>(step));
      file.expect(least <= item_count, "a basket holds an unknown item");
    }
    before = {start, shared + added};
    baskets.offsets[row + 1] = static_cast<std::uint64_t>(out - baskets.items.data());
    baskets.weights[row] = std::min(weights.varint(), kMaxTotalWeight) + 1;
  }
  const std::size_t unread = shared_counts.left() + added_counts.left() + first_steps.left() +
                             steps.left() + weights.left();
  file.expect(out == end && unread == 0, "a block's streams do not match its baskets");
}

Baskets decode_blocks(ByteReader& in, std::size_t item_count, Count basket_count,
                      Context& context) {
  const std::vector<Block> blocks = read_blocks(in, context);
  const Block last = blocks.empty() ? Block() : blocks.back();
  context.require_memory(last.end_entry * sizeof(Item) + 2 * last.end_row * sizeof(Count),
                         "the baskets of the store");
  Baskets baskets;
  baskets.items.resize(last.end_entry);
  baskets.offsets.resize(last.end_row + 1);
  baskets.weights.resize(last.end_row);
  std::vector<Unpacker> unpackers(context.threads());
  context.parallel_for(blocks.size(), [&](std::size_t block, unsigned worker) {
    decode_block(blocks[block], item_count, in, unpackers[worker], baskets, context);
  });
  Count total = 0;
  for (const Count weight : baskets.weights) total = std::min(total + weight, kMaxTotalWeight + 1);
  in.expect(total == basket_count && total <= kMaxTotalWeight, "its weights do not add up");
  if (total == baskets.size()) baskets.weights = {};
  return baskets;
}

/// An index that is its own data.
class BasketStore final : public Index {
 public:
  BasketStore(std::shared_ptr<const void> owner, IndexInfo info, Dataset data)
      : owner_(std::move(owner)),
        info_(std::move(info)),
        data_(make_source(std::make_shared<Dataset>(std::move(data)))) {
    info_.set_count = data_->data()->row_count();
  }

  [[nodiscard]] const IndexInfo* index_info() const override { return &info_; }
  [[nodiscard]] const Dictionary& dictionary() const override { return data_->dictionary(); }
  [[nodiscard]] Count basket_count() const override { return data_->basket_count(); }
  [[nodiscard]] const ReadSettings& settings() const override { return data_->settings(); }
  [[nodiscard]] std::uint64_t fingerprint(Context& context) const override {
    return data_->fingerprint(context);
  }
  [[nodiscard]] const Dataset* data() const override { return data_->data(); }
  [[nodiscard]] Count stored_min_count() const override { return 0; }
  [[nodiscard]] std::size_t stored_max_size() const override { return kUnlimited; }
  [[nodiscard]] const Covers* covers(Context& context) const override {
    return data_->covers(context);
  }
  [[nodiscard]] const SizeClasses* size_classes(Context& context) const override {
    return data_->size_classes(context);
  }
  SearchStats search(const SearchOptions& options, Sink& sink, Context& context) const override {
    return data_->search(options, sink, context);
  }
  [[nodiscard]] std::unique_ptr<SupportReader> open_reader(Context& context) const override {
    return data_->open_reader(context);
  }
  [[nodiscard]] std::unique_ptr<Counter> open_counter(Count min_count,
                                                      Context& context) const override {
    return data_->open_counter(min_count, context);
  }
  [[nodiscard]] std::unique_ptr<FormulaCounter> open_formula_counter(
      Context& context) const override {
    return data_->open_formula_counter(context);
  }

 private:
  std::shared_ptr<const void> owner_;
  IndexInfo info_;
  std::shared_ptr<const Source> data_;
};

Dataset decode_store(CheckedFile file, Context& context) {
  Unpacker unpacker;
  ByteReader items =
      unpacker.open(read_compressed(file.sections), /*slot=*/0, file.sections, context);
  // The dictionary copies the labels and the names.
  context.require_memory(2 * items.left(), "the labels of the store");
  std::vector<DictionaryEntry> entries = read_labels(items, items.length(), context);
  ReadSettings settings = read_settings(items, context);
  std::vector<ItemFacts> facts = read_facts(items, entries.size(), context);
  items.expect(items.left() == 0, "bytes follow its names");

  Baskets baskets = decode_blocks(file.sections, entries.size(), file.header.basket_count, context);
  const std::vector<Count> counts = count_items(baskets, entries.size(), context);
  for (Item item = 0; item < entries.size(); ++item) entries[item].count = counts[item];
  items.expect(entries.empty() || entries.back().count != 0, "no basket holds one of its items");
  return {checked_dictionary(entries, std::move(facts), items), std::move(baskets),
          std::move(settings)};
}

}  // namespace

std::shared_ptr<const Index> open_store(std::shared_ptr<const void> owner, const CheckedFile& file,
                                        Context& context) {
  return std::make_shared<BasketStore>(std::move(owner), file.header.info,
                                       decode_store(file, context));
}

}  // namespace tallyset
