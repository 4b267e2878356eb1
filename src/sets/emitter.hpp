#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "base/buffers.hpp"
#include "kernels/families.hpp"
#include "platform/compiler.hpp"
#include "tallyset/context.hpp"
#include "tallyset/sink.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

class Emitter;
class Schedule;

/// Task number `index` of a range. It starts with whatever prefix the worker last had.
using Task = std::function<void(std::size_t index, Emitter& emitter)>;

struct SizeFilter {
  std::size_t min = 0;
  std::size_t max = kUnlimited;
};

/// Runs the tasks below `task_count` on the context's threads. The sink gets what they emit, less
/// the sets outside `sizes`, in the order in which one thread would have emitted it. Results
/// that must wait for earlier ones are held in compact form, up to a bound.
void emit_in_order(std::size_t task_count, const Task& task, SizeFilter sizes, Sink& sink,
                   Context& context);

/// The storage behind a SetBatch.
struct OwnedBatch {
  Buffer<Family> families;
  Buffer<Item> items;
  Buffer<Interval> bounds;
  Buffer<RuleMask> rules;
  std::size_t family_count = 0;
  std::size_t item_count = 0;

  [[nodiscard]] SetBatch view() const {
    return {{families.data(), family_count}, {items.data(), item_count}, bounds, rules};
  }
};

/// One worker's end of emit_in_order: a stack of items, the prefix, that it emits sets from.
class alignas(64) Emitter {
 public:
  Emitter(Schedule& schedule, unsigned worker, SizeFilter sizes, bool whole_families, Isa isa);

  /// Below the context's threads.
  [[nodiscard]] unsigned worker() const { return worker_; }

  [[nodiscard]] ItemSpan prefix() const { return {prefix_.data(), size_}; }
  [[nodiscard]] std::size_t size() const { return size_; }

  void push(Item item) {
    if (size_ == prefix_.size()) prefix_.resize(2 * size_);
    prefix_[size_++] = item;
  }
  void truncate(std::size_t size) {
    size_ = size;
    unchanged_ = std::min(unchanged_, size);
  }
  void set_prefix(ItemSpan items) {
    if (prefix_.size() < items.size()) prefix_.resize(2 * items.size());
    // Where the two part is unpredictable, so the loop runs to the end whatever it finds.
    Item* const prefix = prefix_.data();
    std::size_t same = std::min(unchanged_, items.size());
    for (std::size_t at = items.size(); at-- > 0;) {
      const std::size_t differs = -static_cast<std::size_t>(prefix[at] != items[at]);
      same = std::min(same, at | ~differs);
      prefix[at] = items[at];
    }
    size_ = items.size();
    unchanged_ = same;
  }

  /// Emits the prefix with each subset of `optional`.
  void emit(Count count, ItemSpan optional = {}) {
    if (is_plain(size_, optional.size())) {
      append(count, optional);
    } else {
      emit_in_parts(count, optional);
    }
  }

  /// Emits the prefix with one more item.
  TALLYSET_ALWAYS_INLINE void emit_extension(Item item, Count count) {
    const std::size_t size = size_;
    const std::size_t kept = unchanged_;
    if (!is_plain(size + 1, 0)) return;
    Item* const out = item_room(size + 1);
    copy_few(prefix_.data() + kept, size - kept, out);
    out[size - kept] = item;
    record(
        {count, static_cast<std::uint32_t>(kept), static_cast<std::uint32_t>(size + 1 - kept), 0});
  }

  /// Emits the prefix with its bounds. A search gives bounds for all of its sets or for none.
  void emit_bounded(Count count, Interval bounds);

  /// Emits a small batch of sets of `size` items, without optional ones. The size filter does not
  /// apply.
  void emit_batch(const SetBatch& sets, std::size_t size);

  /// Emits, for each subset, the prefix plus the items that its bits pick from `items`, with each
  /// subset of `optional` too. Both lists are in Buffers.
  void emit_subsets(std::span<const kernels::Subset> subsets, const Item* items, ItemSpan optional);
  /// The same, quicker, for rising masks of 16 bits that include every one of their own subsets but
  /// the empty one. A mask's count is counts[mask].
  void emit_all_subsets(std::span<const std::uint32_t> masks, const std::uint32_t* counts,
                        ItemSpan items, ItemSpan optional);

  /// Accounts for about `work` nanoseconds, checkpoints now and then, and says whether the task
  /// has had its turn while others need work. From then on a recursive task forks what each of its
  /// loops has left, and returns. That keeps all workers near the front of the output however
  /// skewed the search.
  bool should_fork(std::size_t work) {
    credit_ -= static_cast<std::int64_t>(work);
    return credit_ < 0 && poll();
  }

  /// Leaves tasks [begin, end) to any worker. What they emit takes this place in the order.
  void fork(std::size_t begin, std::size_t end, std::shared_ptr<const Task> task);

 private:
  friend class Schedule;

  /// Whether a family passes the size filter whole and is small enough for one batch.
  [[nodiscard]] bool is_plain(std::size_t size, std::size_t optional) const {
    return size >= sizes_.min && size + optional <= sizes_.max && optional <= most_optional_;
  }

  void append(Count count, ItemSpan optional) {
    const std::size_t added = size_ - unchanged_;
    Item* const out = item_room(added + optional.size());
    copy_few(prefix_.data() + unchanged_, added, out);
    for (std::size_t at = 0; at < optional.size(); ++at) out[added + at] = optional[at];
    record({count, static_cast<std::uint32_t>(unchanged_), static_cast<std::uint32_t>(added),
            static_cast<std::uint32_t>(optional.size())});
  }

  /// Adds a family that starts with the prefix and whose items have been written.
  TALLYSET_ALWAYS_INLINE void record(Family family) {
    batch_.item_count += family.added + family.optional;
    batch_.families[batch_.family_count++] = family;
    unchanged_ = size_;
    load_ += kernels::load_of(family.kept + family.added, family.optional, whole_families_);
    if (load_ >= full_load_ || batch_.family_count == batch_.families.size()) make_room();
  }

  Item* item_room(std::size_t items) {
    if (batch_.item_count + items >= batch_.items.size()) [[unlikely]] {
      batch_.items.resize(2 * (batch_.item_count + items) + 1);
    }
    return batch_.items.data() + batch_.item_count;
  }

  /// Whether the batch's last family has all of the prefix, so that the next can leave it out.
  [[nodiscard]] bool follows_on() const { return batch_.family_count != 0 && unchanged_ == size_; }
  [[nodiscard]] std::size_t spare_families() const {
    return batch_.families.size() - batch_.family_count - 1;
  }

  kernels::FamilyRun open_run(std::size_t families, const Item* items, ItemSpan optional);
  void emit_alone(kernels::Subset subset, const Item* items, ItemSpan optional);
  void emit_in_parts(Count count, ItemSpan optional);
  void make_room();
  void flush();
  void begin_turn();
  bool poll();

  Schedule& schedule_;
  const kernels::FamilyKernels& kernels_;
  unsigned worker_;
  SizeFilter sizes_;
  bool whole_families_;
  std::size_t most_optional_;
  std::size_t full_load_;

  Buffer<Item> prefix_;
  std::size_t size_ = 0;
  /// The leading items of the prefix that the batch's last family shares.
  std::size_t unchanged_ = 0;

  Buffer<Item> all_optional_;

  OwnedBatch batch_;
  std::size_t load_ = 0;

  std::int64_t credit_ = 0;
  std::int64_t turn_end_ = 0;
  std::size_t turn_batches_ = 0;
  bool turn_over_ = false;
};

}  // namespace tallyset
