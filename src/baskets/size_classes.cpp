#include "tallyset/size_classes.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "baskets/row_parts.hpp"

namespace tallyset {
namespace {

constexpr std::uint64_t kLargestExactSize = 32;
constexpr std::size_t kSizedRowsPerCheckpoint = 4096;

/// The smallest size in the step that `size` falls in.
std::uint64_t step_start(std::uint64_t size) {
  if (size <= kLargestExactSize) return size;
  std::uint64_t start = kLargestExactSize + 1;
  while (start + start / 10 <= size) start += start / 10;
  return start;
}

/// Fills classes from the largest baskets down, since those are the scarce ones. What is left at
/// the small end joins the last class filled.
void assign_classes(std::vector<SizeStep>& steps) {
  Count left = 0;
  for (const SizeStep& step : steps) left += step.baskets;
  std::uint32_t from_top = 0;
  Count held = 0;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    if (held >= kLeastBasketsInClass && left >= kLeastBasketsInClass) {
      ++from_top;
      held = 0;
    }
    step->size_class = from_top;
    held += step->baskets;
    left -= step->baskets;
  }
  for (SizeStep& step : steps) step.size_class = from_top - step.size_class;
}

/// Makes the steps, and gives the class of each size up to the largest.
std::vector<std::uint8_t> make_steps(const SizeTally& tally, const Dictionary& dictionary,
                                     std::vector<SizeStep>& steps) {
  std::map<std::uint32_t, Count> by_size;
  Count total = 0;
  for (const auto& [size, count] : tally.baskets) {
    if (count != 0) by_size[size] += count;
    total += count;
  }
  if (by_size.empty()) return {};
  std::uint32_t constant = 0;
  for (Item item = 0; item < dictionary.frequent_size(total); ++item) {
    if (!dictionary.is_tag(item)) ++constant;
  }
  std::vector<std::uint8_t> class_of(std::size_t{by_size.rbegin()->first} + 1);
  std::uint64_t last_start = 0;
  for (const auto& [size, count] : by_size) {
    const std::uint64_t varying = size - std::min(size, constant);
    if (steps.empty() || step_start(varying) != last_start) steps.emplace_back();
    last_start = step_start(varying);
    steps.back().baskets += count;
    const Count room = std::numeric_limits<Count>::max() - steps.back().entries;
    steps.back().entries += varying <= room / count ? varying * count : room;
    class_of[size] = static_cast<std::uint8_t>(steps.size() - 1);
  }
  assign_classes(steps);
  for (std::uint8_t& step : class_of) step = static_cast<std::uint8_t>(steps[step].size_class);
  return class_of;
}

/// Sorts `count` records by counting: gives their positions in the order of `key`, and the start
/// of each key's run in `starts`.
template <typename Key>
Buffer<std::size_t> order_by(std::size_t count, Key key, std::vector<std::size_t>& starts) {
  starts.assign(2, 0);
  for (std::size_t at = 0; at < count; ++at) {
    const std::size_t slot = std::size_t{key(at)} + 2;
    if (slot >= starts.size()) starts.resize(slot + 1);
    ++starts[slot];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<std::size_t> order(count);
  for (std::size_t at = 0; at < count; ++at) order[starts[std::size_t{key(at)} + 1]++] = at;
  starts.pop_back();
  return order;
}

SizeTally tally_run(const ItemLists& rows, Run run, std::span<const Count> weights,
                    const Dictionary& dictionary, Context& context) {
  context.require_memory((run.end - run.first + 2 * dictionary.size()) * sizeof(Count),
                         "basket sizes");
  const bool tagged = dictionary.has_tags();
  const auto size_of = [&](std::size_t at) -> std::size_t {
    const std::size_t row = run.first + at;
    if (!tagged) return rows[row].size();
    return std::ranges::count_if(rows[row], [&](Item item) { return !dictionary.is_tag(item); });
  };
  std::vector<std::size_t> starts;
  const Buffer<std::size_t> order = order_by(run.end - run.first, size_of, starts);

  SizeTally tally;
  std::vector<Count> counts(dictionary.size());
  std::vector<Item> seen;
  for (std::uint32_t size = 0; size + 1 < starts.size(); ++size) {
    Count baskets = 0;
    for (std::size_t at = starts[size]; at < starts[size + 1]; ++at) {
      if (at % kSizedRowsPerCheckpoint == 0) context.checkpoint();
      const std::size_t row = run.first + order[at];
      const Count weight = weights.empty() ? 1 : weights[row];
      if (weight == 0) continue;
      baskets += weight;
      for (const Item item : rows[row]) {
        if (counts[item] == 0) seen.push_back(item);
        counts[item] += weight;
      }
    }
    if (baskets != 0) tally.baskets.push_back({size, baskets});
    for (const Item item : seen) {
      tally.holders.push_back({item, size, counts[item]});
      counts[item] = 0;
    }
    seen.clear();
  }
  return tally;
}

}  // namespace

void SizeTally::append(const SizeTally& part) {
  baskets.insert(baskets.end(), part.baskets.begin(), part.baskets.end());
  holders.insert(holders.end(), part.holders.begin(), part.holders.end());
}

void SizeClasses::keep_first(std::size_t item_count) {
  if (item_count >= classes.size()) return;
  classes.offsets.resize(item_count + 1);
  classes.items.resize(classes.offsets.back());
  counts.resize(classes.offsets.back());
}

SizeTally tally_sizes(const ItemLists& rows, std::span<const Count> weights,
                      const Dictionary& dictionary, Context& context) {
  // A run is read out of order, so it should fit the cache. It must also be long enough that its
  // records, one for each item and size, are few beside its entries.
  const std::size_t entries = std::max<std::size_t>(1U << 17U, 512 * dictionary.size());
  const std::size_t length = std::min(rows_per_part(rows, dictionary.size(), context),
                                      rows.size() / (rows.items.size() / entries + 1) + 1);
  std::vector<SizeTally> parts((rows.size() + length - 1) / length);
  for_each_run(rows.size(), length, context, [&](Run run, unsigned /*worker*/) {
    parts[run.first / length] = tally_run(rows, run, weights, dictionary, context);
  });
  if (parts.size() == 1) return std::move(parts[0]);
  SizeTally tally;
  for (const SizeTally& part : parts) tally.append(part);
  return tally;
}

SizeClasses make_size_classes(const SizeTally& tally, const Dictionary& dictionary) {
  SizeClasses sizes;
  const std::vector<std::uint8_t> class_of = make_steps(tally, dictionary, sizes.steps);
  std::vector<std::size_t> starts;
  const Buffer<std::size_t> order = order_by(
      tally.holders.size(), [&](std::size_t at) { return tally.holders[at].item; }, starts);

  std::vector<Count> counts(kMostSizeSteps);
  for (std::size_t item = 0; item + 1 < starts.size(); ++item) {
    std::size_t first = kMostSizeSteps;
    std::size_t last = 0;
    for (std::size_t at = starts[item]; at < starts[item + 1]; ++at) {
      const SizeTally::Holders& holders = tally.holders[order[at]];
      if (holders.count == 0) continue;
      const std::size_t size_class = class_of.at(holders.size);
      counts[size_class] += holders.count;
      first = std::min(first, size_class);
      last = std::max(last, size_class);
    }
    for (std::size_t size_class = first; size_class <= last; ++size_class) {
      if (counts[size_class] == 0) continue;
      sizes.classes.items.push_back(static_cast<Item>(size_class));
      sizes.counts.push_back(counts[size_class]);
      counts[size_class] = 0;
    }
    sizes.classes.offsets.push_back(sizes.counts.size());
  }
  return sizes;
}

SizeClasses make_size_classes(const Dataset& data, Context& context) {
  return make_size_classes(tally_sizes(data.baskets(), data.weights(), data.dictionary(), context),
                           data.dictionary());
}

bool is_consistent(const SizeClasses& sizes, const Dictionary& dictionary, Count basket_count) {
  if (sizes.steps.size() > kMostSizeSteps || sizes.classes.size() > dictionary.size() ||
      sizes.counts.size() != sizes.classes.items.size()) {
    return false;
  }
  std::vector<Count> class_baskets;
  Count left = basket_count;
  for (const SizeStep& step : sizes.steps) {
    if (step.size_class == class_baskets.size()) class_baskets.push_back(0);
    if (std::size_t{step.size_class} + 1 != class_baskets.size()) return false;
    if (step.baskets == 0 || step.baskets > left) return false;
    class_baskets.back() += step.baskets;
    left -= step.baskets;
  }
  for (std::size_t item = 0; item < sizes.classes.size(); ++item) {
    Count sum = 0;
    std::size_t next_class = 0;
    for (auto at = sizes.classes.offsets[item]; at < sizes.classes.offsets[item + 1]; ++at) {
      const std::size_t size_class = sizes.classes.items[at];
      if (size_class < next_class || size_class >= class_baskets.size()) return false;
      if (sizes.counts[at] == 0 || sizes.counts[at] > class_baskets[size_class]) return false;
      next_class = size_class + 1;
      sum += sizes.counts[at];
    }
    if (sum != dictionary.counts()[item]) return false;
  }
  return left == 0;
}

}  // namespace tallyset
