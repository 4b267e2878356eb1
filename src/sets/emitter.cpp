#include "sets/emitter.hpp"

#include <bit>
#include <utility>

#include "base/stopwatch.hpp"
#include "base/tuning.hpp"
#include "sets/schedule.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kFirstCapacity = 64;

}  // namespace

void emit_in_order(std::size_t task_count, const Task& task, SizeFilter sizes, Sink& sink,
                   Context& context) {
  Schedule(sink, sizes, context).run(task_count, task);
}

Emitter::Emitter(Schedule& schedule, unsigned worker, SizeFilter sizes, bool whole_families,
                 Isa isa)
    : schedule_(schedule),
      kernels_(kernels::family_kernels(isa)),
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

void Emitter::emit_batch(const SetBatch& sets, std::size_t size) {
  const std::size_t families = batch_.family_count + sets.families.size();
  if (batch_.families.size() <= families) batch_.families.resize(2 * families);
  std::ranges::copy(sets.families, batch_.families.data() + batch_.family_count);
  std::ranges::copy(sets.items, item_room(sets.items.size()));
  batch_.bounds.insert(batch_.bounds.end(), sets.bounds.begin(), sets.bounds.end());
  batch_.rules.insert(batch_.rules.end(), sets.rules.begin(), sets.rules.end());
  batch_.family_count = families;
  batch_.item_count += sets.items.size();
  unchanged_ = 0;
  load_ += sets.families.size() * kernels::load_of(size, 0, whole_families_);
  if (load_ >= full_load_) flush();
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

void Emitter::emit_alone(kernels::Subset subset, const Item* items, ItemSpan optional) {
  const std::size_t base = size_;
  for (std::uint32_t rest = subset.required; rest != 0; rest ^= std::bit_floor(rest)) {
    push(items[std::bit_width(rest) - 1]);
  }
  if (subset.optional != 0) {
    all_optional_.assign(optional.begin(), optional.end());
    for (std::uint32_t rest = subset.optional; rest != 0; rest ^= std::bit_floor(rest)) {
      all_optional_.push_back(items[std::bit_width(rest) - 1]);
    }
    optional = all_optional_;
  }
  emit(subset.count, optional);
  truncate(base);
}

kernels::FamilyRun Emitter::open_run(std::size_t families, const Item* items, ItemSpan optional) {
  return {items, optional, static_cast<std::uint32_t>(size_),
          batch_.families.data() + batch_.family_count,
          item_room(families * (kernels::kMostSubsetBits + optional.size()))};
}

void Emitter::emit_subsets(std::span<const kernels::Subset> subsets, const Item* items,
                           ItemSpan optional) {
  constexpr std::size_t kLongestRun = 256;
  while (!subsets.empty()) {
    if (follows_on()) {
      const auto some = subsets.first(std::min({subsets.size(), spare_families(), kLongestRun}));
      const kernels::WrittenFamilies written =
          kernels_.write_subsets(some, open_run(some.size(), items, optional),
                                 {sizes_.min, sizes_.max, most_optional_, full_load_ - load_});
      batch_.family_count += written.families;
      batch_.item_count += written.items;
      load_ = std::min(full_load_, load_ + written.load);
      subsets = subsets.subspan(written.families);
      if (subsets.empty()) return;
    }
    emit_alone(subsets[0], items, optional);
    subsets = subsets.subspan(1);
  }
}

void Emitter::emit_all_subsets(std::span<const std::uint32_t> masks, const std::uint32_t* counts,
                               ItemSpan items, ItemSpan optional) {
  const bool plain =
      is_plain(size_ + 1, optional.size()) && is_plain(size_ + items.size(), optional.size());
  while (!masks.empty()) {
    emit_alone({static_cast<std::uint16_t>(masks[0]), 0, counts[masks[0]]}, items.data(), optional);
    masks = masks.subspan(1);
    if (!plain || batch_.family_count == 0) continue;
    const std::size_t load =
        kernels::load_of(size_ + items.size() / 2, optional.size(), whole_families_);
    const std::size_t run = std::min({masks.size(), spare_families(), (full_load_ - load_) / load});
    kernels_.write_extensions(masks.first(run), counts, open_run(run, items.data(), optional));
    batch_.family_count += run;
    batch_.item_count += run * (1 + optional.size());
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
  batch_.rules.clear();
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
  turn_over_ = turn_batches_ >= tuning::kTurnBatches
                   ? schedule_.has_other_workers()
                   : microseconds_now() >= turn_end_ && schedule_.wants_forks();
  credit_ = turn_over_ ? -1 : tuning::kPollNanoseconds;
  return turn_over_;
}

}  // namespace tallyset
