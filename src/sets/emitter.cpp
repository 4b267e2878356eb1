#include "sets/emitter.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/stopwatch.hpp"
#include "base/tuning.hpp"
#include "sets/schedule.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kFirstCapacity = 64;

/// The baseline instruction set has no instruction that counts bits.
constexpr auto kBitCounts = [] {
  std::array<std::uint8_t, 256> counts{};
  for (unsigned byte = 0; byte < counts.size(); ++byte) {
    counts[byte] = static_cast<std::uint8_t>(std::popcount(byte));
  }
  return counts;
}();

std::uint32_t bit_count(std::uint32_t mask) {
  return kBitCounts[mask & 0xFFU] + kBitCounts[mask >> 8U];
}

}  // namespace

void emit_in_order(std::size_t task_count, const Task& task, SizeFilter sizes, Sink& sink,
                   Context& context) {
  Schedule(sink, sizes, context).run(task_count, task);
}

Emitter::Emitter(Schedule& schedule, unsigned worker, SizeFilter sizes, bool whole_families)
    : schedule_(schedule),
      worker_(worker),
      sizes_(sizes),
      whole_families_(whole_families),
      most_optional_(whole_families ? kUnlimited : tuning::kMostOptionalItems),
      full_load_(tuning::kBatchLoad),
      prefix_(kFirstCapacity, 0) {
  batch_.families.resize(kFirstCapacity);
}

void Emitter::emit_bounded(Count count, Interval bounds) {
  if (!is_plain(size_, 0)) return;
  batch_.bounds.push_back(bounds);
  append(count, {});
}

void Emitter::emit_in_parts(Count count, ItemSpan optional) {
  const std::size_t size = size_;
  if (std::max(size, sizes_.min) > std::min(size + optional.size(), sizes_.max)) return;
  if (whole_families_) return append(count, optional);
  if (size == sizes_.max) return append(count, {});
  // The subsets of the first few optional items, then those whose last item is each later one.
  std::size_t plain = 0;
  if (size >= sizes_.min) {
    plain = std::min({optional.size(), most_optional_, sizes_.max - size});
    append(count, optional.first(plain));
  }
  for (std::size_t last = plain; last < optional.size(); ++last) {
    push(optional[last]);
    emit(count, optional.first(last));
    truncate(size);
  }
}

void Emitter::emit_subsets(std::span<const std::uint32_t> masks, const std::uint32_t* counts,
                           ItemSpan items, ItemSpan optional) {
  // Items go in from the highest bit down, so the bits above the first change stay in place.
  const auto changed_bits = [](std::uint32_t mask, std::uint32_t previous) {
    return mask & (~0U >> static_cast<unsigned>(std::countl_zero(mask ^ previous)));
  };
  const std::size_t base = size_;
  const auto emit_alone = [&](std::uint32_t mask) {
    for (std::uint32_t rest = mask; rest != 0; rest ^= std::bit_floor(rest)) {
      push(items[std::bit_width(rest) - 1]);
    }
    emit(counts[mask], optional);
    truncate(base);
  };
  if (!is_plain(base + 1, optional.size()) || !is_plain(base + items.size(), optional.size())) {
    for (const std::uint32_t mask : masks) {
      const std::size_t size = base + bit_count(mask);
      if (size <= sizes_.max && size + optional.size() >= sizes_.min) emit_alone(mask);
    }
    return;
  }
  const std::size_t load = load_of(base + items.size() / 2, optional.size());
  while (!masks.empty()) {
    std::uint32_t previous = masks[0];
    emit_alone(previous);
    masks = masks.subspan(1);
    if (batch_.family_count == 0 || masks.empty()) continue;
    // The rest of the batch follows on from that family, and can be written without the prefix.
    std::size_t run = std::min(masks.size(), batch_.families.size() - batch_.family_count - 1);
    if (load_ + run * load > full_load_) run = (full_load_ - load_) / load;
    Item* const start = item_room(run * (items.size() + optional.size()));
    Item* out = start;
    Family* family = batch_.families.data() + batch_.family_count;
    std::array<Item, tuning::kMostOptionalItems> few{};
    std::copy_n(optional.begin(), std::min(few.size(), optional.size()), few.begin());
    for (const std::uint32_t mask : masks.first(run)) {
      std::uint32_t added = 0;
      std::uint32_t rest = changed_bits(mask, previous);
      do {
        const auto bit = static_cast<unsigned>(31 - std::countl_zero(rest));
        out[added++] = items[bit];
        rest ^= 1U << bit;
      } while (rest != 0);
      out += added;
      std::memcpy(out, few.data(), sizeof(few));
      if (optional.size() > few.size()) std::ranges::copy(optional, out);
      out += optional.size();
      const auto size = static_cast<std::uint32_t>(base) + bit_count(mask);
      *family++ = {counts[mask], size - added, added, static_cast<std::uint32_t>(optional.size())};
      previous = mask;
    }
    batch_.family_count += run;
    batch_.item_count += static_cast<std::size_t>(out - start);
    load_ += run * load;
    masks = masks.subspan(run);
  }
}

void Emitter::make_room() {
  if (load_ >= full_load_) return flush();
  batch_.families.resize(2 * batch_.families.size());
}

void Emitter::flush() {
  if (batch_.family_count == 0) return;
  schedule_.submit(worker_, batch_);
  batch_.family_count = 0;
  batch_.item_count = 0;
  batch_.bounds.clear();
  if (batch_.families.empty()) batch_.families.resize(kFirstCapacity);
  unchanged_ = 0;
  load_ = 0;
  ++turn_batches_;
  credit_ = -1;
}

void Emitter::fork(std::size_t begin, std::size_t end, std::shared_ptr<const Task> task) {
  if (begin == end) return;
  flush();
  schedule_.insert(worker_, begin, end, std::move(task));
}

void Emitter::begin_turn() {
  turn_end_ = microseconds_now() + tuning::kTurnMicroseconds;
  turn_batches_ = 0;
  turn_over_ = false;
  credit_ = tuning::kPollNanoseconds;
}

bool Emitter::poll() {
  if (turn_over_) return true;
  schedule_.checkpoint();
  turn_over_ = (turn_batches_ >= tuning::kTurnBatches || microseconds_now() >= turn_end_) &&
               schedule_.wants_forks();
  credit_ = turn_over_ ? -1 : tuning::kPollNanoseconds;
  return turn_over_;
}

}  // namespace tallyset
