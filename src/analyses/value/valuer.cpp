#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "analyses/value/amounts.hpp"
#include "base/frames.hpp"
#include "base/runs.hpp"
#include "base/tuning.hpp"
#include "baskets/covers.hpp"
#include "tallyset/error.hpp"
#include "tallyset/value.hpp"

namespace tallyset {

bool has_values(const Source& source) {
  return source.data() != nullptr && !source.data()->values().empty();
}

void require_values(const Source& source) {
  if (source.data() == nullptr) {
    throw UsageError(
        compose("an index holds no values; add the baskets with {@data} and {@value}"));
  }
  if (!has_values(source) && source.dictionary().size() != 0) {
    throw UsageError(compose("the baskets have no values; name their column with {@value}"));
  }
}

/// Holds each item's amounts in the order of its cover.
class Valuer::Work {
 public:
  Work(const Covers& covers, Context& context)
      : covers_(covers),
        context_(context),
        scale_(covers.data().baskets()),
        starts_(covers.data().dictionary().size() + 1, 0),
        ranks_(covers.data().dictionary().size()),
        workers_(context.threads(), {CoverCounter(covers, context.isa())}) {
    const Baskets& baskets = covers.data().baskets();
    context.require_memory(baskets.items.size() * sizeof(Amount), "the values of each item");
    for (const Item item : baskets.items) ++starts_[item + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    amounts_.resize(baskets.items.size());
    Buffer<std::uint64_t> next = starts_;
    for (std::size_t row = 0; row < baskets.size(); ++row) {
      if (row % tuning::kRowsPerTask == 0) context.checkpoint();
      for (auto entry = baskets.offsets[row]; entry < baskets.offsets[row + 1]; ++entry) {
        amounts_[next[baskets.items[entry]]++] = scale_.amount(row, entry);
      }
    }
    for (Item item = 0; item < ranks_.size(); ++item) {
      if (!covers.has_bitmap(item)) continue;
      const Covers::Word* const bits = covers.bitmap(item);
      ranks_[item].resize(covers.words());
      std::transform_exclusive_scan(
          bits, bits + covers.words(), ranks_[item].begin(), std::uint32_t{0}, std::plus(),
          [](Covers::Word word) { return static_cast<std::uint32_t>(std::popcount(word)); });
    }
  }

  double of_set(ItemSpan present, ItemSpan absent, unsigned worker) {
    std::span<const Covers::Row> rows = workers_[worker].counter.rows(present);
    if (!absent.empty()) {
      std::vector<Covers::Row>& kept = workers_[worker].rows;
      kept.assign(rows.begin(), rows.end());
      for (const Item item : absent) {
        std::erase_if(kept, [&](Covers::Row row) { return covers_.holds(item, row); });
      }
      rows = kept;
    }
    Amount sum = 0;
    for (const Item item : present) sum += sum_in_rows(item, rows);
    return scale_.value(sum);
  }

  double of_bundle(ItemSpan items, unsigned worker) {
    std::vector<std::uint32_t>& hits = workers_[worker].hits;
    hits.resize(covers_.row_count());
    for (const Item item : items) covers_.for_each_row(item, [&](std::size_t row) { ++hits[row]; });
    Amount sum = 0;
    for (const Item item : items) {
      const Amount* amount = amounts_.data() + starts_[item];
      covers_.for_each_row(item, [&](std::size_t row) {
        if (hits[row] >= 2) sum += *amount;
        ++amount;
      });
    }
    for (const Item item : items)
      covers_.for_each_row(item, [&](std::size_t row) { hits[row] = 0; });
    return scale_.value(sum);
  }

  [[nodiscard]] Context& context() const { return context_; }

 private:
  struct alignas(64) Worker {
    CoverCounter counter;
    std::vector<Covers::Row> rows;
    /// For each row; all zero between calls.
    std::vector<std::uint32_t> hits;
  };

  /// `rows` rise, and all hold the item.
  [[nodiscard]] Amount sum_in_rows(Item item, std::span<const Covers::Row> rows) const {
    const Amount* const amounts = amounts_.data() + starts_[item];
    Amount sum = 0;
    if (covers_.has_bitmap(item)) {
      const Covers::Word* const bits = covers_.bitmap(item);
      for (const Covers::Row row : rows) {
        const Covers::Word earlier = bits[row / 64] & ((Covers::Word{1} << (row % 64)) - 1);
        sum += amounts[ranks_[item][row / 64] + std::popcount(earlier)];
      }
      return sum;
    }
    const std::span<const Covers::Row> all = covers_.rows(item);
    auto place = all.begin();
    for (const Covers::Row row : rows) {
      place = std::lower_bound(place, all.end(), row);
      sum += amounts[place - all.begin()];
    }
    return sum;
  }

  const Covers& covers_;
  Context& context_;
  AmountScale scale_;
  Buffer<Amount> amounts_;
  /// Where each item's amounts begin.
  Buffer<std::uint64_t> starts_;
  /// For an item with a bitmap, the rows that it has before each word.
  std::vector<std::vector<std::uint32_t>> ranks_;
  std::vector<Worker> workers_;
};

Valuer::Valuer(const Source& source, Context& context) {
  require_values(source);
  work_ = std::make_unique<Work>(*source.covers(context), context);
}

Valuer::~Valuer() = default;

double Valuer::of_set(ItemSpan present, ItemSpan absent, unsigned worker) {
  return work_->of_set(present, absent, worker);
}

double Valuer::of_bundle(ItemSpan items, unsigned worker) {
  return work_->of_bundle(items, worker);
}

void Valuer::add_column(Frame& findings) {
  const auto gather = [&](std::initializer_list<std::string_view> names, std::size_t record,
                          std::vector<Item>& items) {
    items.clear();
    for (const std::string_view name : names) {
      if (findings.find(name) == nullptr) continue;
      const ItemSpan more = findings.get<ItemLists>(name)[record];
      items.insert(items.end(), more.begin(), more.end());
    }
  };
  const bool bundles = findings.find("all") != nullptr;
  Buffer<double> values(findings.size());
  const auto sum_run = [&](Run run, unsigned worker) {
    std::vector<Item> present;
    std::vector<Item> absent;
    for (std::size_t record = run.first; record < run.end; ++record) {
      gather({"items", "if", "then"}, record, present);
      gather({"if_not", "then_not"}, record, absent);
      values[record] = bundles ? of_bundle(present, worker) : of_set(present, absent, worker);
    }
  };
  constexpr std::size_t kRecordsPerTask = 64;
  for_each_run(values.size(), kRecordsPerTask, work_->context(), sum_run);
  findings.columns.push_back({"value", std::move(values)});
}

FrameSink with_values(const Source& source, FrameSink out, Context& context) {
  if (!has_values(source)) return out;
  return [valuer = std::make_shared<Valuer>(source, context), out = std::move(out)](Frame&& frame) {
    valuer->add_column(frame);
    out(std::move(frame));
  };
}

void ValueRanking::add(const Frame& findings) {
  context_->checkpoint();
  append_frame(held_, findings);
  if (held_.size() / 2 > std::max(top_, tuning::kSetsPerTask)) sort_and_cut();
}

Frame ValueRanking::take() {
  // Data without items has no values, so its findings lack the column.
  if (held_.size() != 0) sort_and_cut();
  return std::exchange(held_, {});
}

void ValueRanking::sort_and_cut() {
  if (held_.size() > std::numeric_limits<std::uint32_t>::max()) {
    throw LimitError(compose("cannot rank more than 4294967295 findings; use {@top}"));
  }
  const auto& values = held_.get<Buffer<double>>("value");
  std::vector<std::uint32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t at) { return values[at]; });
  order.resize(std::min(order.size(), top_));
  held_ = pick_rows(held_, order);
}

}  // namespace tallyset
