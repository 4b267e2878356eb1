#include "search/projection.hpp"

#include <algorithm>
#include <utility>

#include "base/buffers.hpp"
#include "base/tuning.hpp"

namespace tallyset {

Projection::Projection(Context& context)
    : context_(context), kernels_(kernels::entry_kernels(context.isa())) {}

void Projection::start(Item item_limit) {
  runs_.clear();
  shifts_.clear();
  slot_count_ = 0;
  size_ = 0;
  whole_ = false;
  item_limit_ = item_limit;
  if (by_item_.size() < item_limit) by_item_.resize(item_limit, 0);
}

void Projection::select(const Rows& rows, std::span<const std::uint32_t> numbers, Item item_limit) {
  start(item_limit);
  while (!numbers.empty()) {
    std::size_t size = numbers.size();
    const auto first_slot = static_cast<std::uint32_t>(words_for(slot_count_) * kWordBits);
    if (!rows.shifts.empty()) {
      const Word shift = rows.shifts[numbers[0] / kWordBits];
      const auto same_weight = [&](std::uint32_t row) {
        return rows.shifts[row / kWordBits] == shift;
      };
      size = static_cast<std::size_t>(std::ranges::partition_point(numbers, same_weight) -
                                      numbers.begin());
      shifts_.resize(words_for(first_slot + size), shift);
    }
    runs_.push_back({&rows.lists(), numbers.data(), 0, size, first_slot, item_limit});
    slot_count_ = first_slot + size;
    numbers = numbers.subspan(size);
  }
}

void Projection::select_range(const Rows& rows, std::size_t begin, std::size_t end,
                              Item item_limit) {
  start(item_limit);
  slot_count_ = end - begin;
  runs_.push_back({&rows.lists(), nullptr, begin, slot_count_, 0, item_limit});
  if (!rows.shifts.empty()) {
    shifts_.assign(rows.shifts.data() + begin / kWordBits, rows.shifts.data() + words_for(end));
  }
}

void Projection::gather(Cursor& cursor, std::size_t most_scattered) {
  if (cursor.run != 0 || cursor.row != 0) context_.checkpoint();
  size_ = 0;
  while (cursor.run < runs_.size()) {
    kernels::GatherJob job = runs_[cursor.run];
    if (job.rows != nullptr) job.rows += cursor.row;
    job.first_row += cursor.row;
    job.first_slot += static_cast<std::uint32_t>(cursor.row);
    job.row_count -= cursor.row;
    if (items_.empty()) {
      items_.resize(1024);
      slots_.resize(1024);
    }
    const kernels::Gathered done =
        kernels_.gather(job, items_.size() - size_, items_.data() + size_, slots_.data() + size_);
    size_ += done.entries;
    cursor.row += done.rows;
    if (done.rows == job.row_count) {
      cursor = {cursor.run + 1, 0};
    } else if (size_ == 0 ||
               items_.size() < (job.rows == nullptr ? tuning::kBlockEntries : most_scattered)) {
      items_.resize(2 * items_.size());
      slots_.resize(items_.size());
    } else {
      return;
    }
  }
}

std::span<ItemCount> Projection::frequent_items(std::uint32_t min_count) {
  if (runs_.empty()) return {};
  std::uint32_t* const counts = by_item_.data();
  const Word* const shifts = shifts_.empty() ? nullptr : shifts_.data();
  for_each_block([&](const Item* items, const std::uint32_t* slots, std::size_t size) {
    if (shifts == nullptr) {
      for (std::size_t at = 0; at < size; ++at) ++counts[items[at]];
    } else {
      for (std::size_t at = 0; at < size; ++at) {
        counts[items[at]] += 1U << shifts[slots[at] / kWordBits];
      }
    }
  });
  std::size_t found = 0;
  if (whole_ && item_limit_ > tuning::kItemsPerEntryToScan * size_) {
    grow(frequent_, size_ + 1);
    ItemCount* const out = frequent_.data();
    for (const Item item : ItemSpan(items_.data(), size_)) {
      const std::uint32_t count = std::exchange(counts[item], 0);
      out[found] = {item, count};
      found += count >= min_count ? 1 : 0;
    }
  } else {
    grow(frequent_, std::size_t{item_limit_} + 1);
    found = kernels_.find_counts(counts, item_limit_, min_count, frequent_.data());
    std::fill_n(counts, item_limit_, 0);
  }
  return {frequent_.data(), found};
}

std::span<ItemCount> Projection::frequent_words(std::uint32_t min_count) {
  Cursor cursor;
  gather(cursor, kUnlimited);
  if (columns_.size() < item_limit_) {
    columns_.resize(item_limit_);
    narrow_by_item_.resize(item_limit_, 0);
    wide_by_item_.resize(kernels::padded_words(item_limit_), 0);
  }
  grow(frequent_, std::min<std::size_t>(size_, item_limit_) + 1);
  return {frequent_.data(),
          kernels_.find_columns({items_.data(), slots_.data(), size_, slot_count_, item_limit_},
                                min_count, {narrow_by_item_.data(), wide_by_item_.data()},
                                frequent_.data(), columns_.data())};
}

template <typename Visit>
void Projection::for_each_block_of(ItemSpan items, Visit&& visit) {
  std::uint32_t* const numbers = by_item_.data();
  for (std::uint32_t at = 0; at < items.size(); ++at) numbers[items[at]] = at + 1;
  for_each_block([&](Item* entries, std::uint32_t* slots, std::size_t size) {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < size; ++at) {
      const std::uint32_t number = numbers[entries[at]];
      entries[kept] = number - 1;
      slots[kept] = slots[at];
      kept += number != 0 ? 1 : 0;
    }
    visit(entries, slots, kept);
  });
  whole_ = false;
  for (const Item item : items) numbers[item] = 0;
}

void Projection::fill_columns(ItemSpan items, const kernels::BitMatrix& matrix) {
  const std::size_t words = words_for(slot_count_);
  if (words == matrix.words) {
    std::fill_n(matrix.bits, items.size() * matrix.stride, 0);
  } else {
    for (std::size_t j = 0; j < items.size(); ++j) std::fill_n(matrix.column(j), words, 0);
  }
  for_each_block_of(
      items, [matrix](const Item* columns, const std::uint32_t* slots, std::size_t size) {
        for (std::size_t at = 0; at < size; ++at) {
          matrix.column(columns[at])[slots[at] / kWordBits] |= Word{1} << (slots[at] % kWordBits);
        }
      });
}

void Projection::fill_bit_rows(ItemSpan items, std::size_t columns,
                               const kernels::BitMatrix& matrix, Word* rows, std::size_t stride) {
  std::fill_n(matrix.bits, (columns + 1) * matrix.stride, 0);
  for_each_block_of(items, [=](const Item* kept, const std::uint32_t* slots, std::size_t size) {
    for (std::size_t at = 0; at < size; ++at) {
      const std::size_t column = kept[at];
      const std::size_t slot = slots[at];
      rows[slot * stride + column / kWordBits] |= Word{1} << (column % kWordBits);
      matrix.column(std::min(column, columns))[slot / kWordBits] |= Word{1} << (slot % kWordBits);
    }
  });
}

void Projection::fill_rows(ItemSpan items, Rows& out) {
  out.borrowed = nullptr;
  out.shifts = shifts_;
  Buffer<std::uint64_t>& offsets = out.owned.offsets;
  offsets.assign(slot_count_ + 1, 0);
  out.owned.items.clear();
  for_each_block_of(items, [&](const Item* kept, const std::uint32_t* slots, std::size_t size) {
    const std::size_t before = out.owned.items.size();
    out.owned.items.resize(before + size);
    std::copy_n(kept, size, out.owned.items.data() + before);
    std::uint64_t* const ends = offsets.data() + 1;
    for (std::size_t at = 0; at < size; ++at) ends[slots[at]] = before + at + 1;
  });
  // A row without entries ends where the one before it does.
  std::uint64_t end = 0;
  for (std::uint64_t& offset : offsets) offset = end = std::max(end, offset);
}

std::vector<Projection> make_projections(Context& context) {
  return {context.threads(), Projection(context)};
}

void find_occurrences(const Rows& rows, Item item_limit, std::span<Projection> projections,
                      Context& context, ItemLists& occurrences) {
  // Each part needs a place for every item, so there are no more parts than that pays for.
  const std::size_t part_cost = std::max<std::size_t>(4 * std::size_t{item_limit}, 200'000);
  const std::size_t parts =
      std::clamp<std::size_t>(rows.lists().items.size() / part_cost, 1, projections.size());
  const std::size_t part_rows = words_for(rows.size() / parts + 1) * kWordBits;
  Buffer<std::uint64_t> places(parts * item_limit, 0);
  const auto for_each_part = [&](const auto& work) {
    if (parts == 1) return work(0, 0);
    context.parallel_for(parts, work);
  };

  for_each_part([&](std::size_t part, unsigned /*worker*/) {
    const std::size_t begin = std::min(rows.size(), part * part_rows);
    projections[part].select_range(rows, begin, std::min(rows.size(), begin + part_rows),
                                   item_limit);
    std::uint64_t* const sizes = places.data() + part * item_limit;
    projections[part].for_each_block([&](const Item* items, const auto*, std::size_t size) {
      for (std::size_t at = 0; at < size; ++at) ++sizes[items[at]];
    });
  });
  occurrences.offsets.resize(std::size_t{item_limit} + 1);
  std::uint64_t total = 0;
  for (Item item = 0; item < item_limit; ++item) {
    for (std::size_t part = 0; part < parts; ++part) {
      const std::uint64_t size = std::exchange(places[part * item_limit + item], total);
      total += size;
    }
    occurrences.offsets[item + 1] = total;
  }
  occurrences.items.clear();
  if (total > occurrences.items.capacity()) {
    context.require_memory(total * sizeof(std::uint32_t), "the baskets of each item");
  }
  occurrences.items.resize(total);
  for_each_part([&](std::size_t part, unsigned /*worker*/) {
    const auto begin = static_cast<std::uint32_t>(part * part_rows);
    std::uint64_t* const next = places.data() + part * item_limit;
    std::uint32_t* const out = occurrences.items.data();
    projections[part].for_each_block(
        [&](const Item* items, const std::uint32_t* slots, std::size_t size) {
          for (std::size_t at = 0; at < size; ++at) out[next[items[at]]++] = begin + slots[at];
        });
  });
}

}  // namespace tallyset
