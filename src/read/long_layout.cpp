#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/text.hpp"
#include "read/advice.hpp"
#include "read/layouts.hpp"

namespace tallyset::reading {
namespace {

/// Replaces each of `keys` by a code for it and the row's `other` together. Gives their number.
std::size_t pair_up(Buffer<Code>& keys, const Buffer<Code>& other, Context& context) {
  constexpr std::size_t kRowsPerCheck = 1U << 16U;
  LabelSet pairs;
  std::array<Code, 2> last{kNoValue, kNoValue};
  Code code = kNoValue;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    if (row % kRowsPerCheck == 0) {
      context.checkpoint();
      context.require_memory(pairs.growth_bytes(kRowsPerCheck), "the basket ids");
    }
    if (const std::array<Code, 2> pair{keys[row], other[row]}; pair != last) {
      last = pair;
      const bool blank = pair[0] == kNoValue || pair[1] == kNoValue;
      code =
          blank ? kNoValue : pairs.add({reinterpret_cast<const char*>(pair.data()), sizeof(pair)});
    }
    keys[row] = code;
  }
  return pairs.size();
}

struct Grouping {
  /// Each row's basket, or kNoValue.
  Buffer<Code> basket_of;
  Buffer<std::uint64_t> first_rows;
  Buffer<Code> keys;
  std::size_t without_id = 0;
  /// The rows of each basket follow one another.
  bool in_runs = true;
};

/// Numbers the baskets in the order of their first rows.
Grouping find_baskets(std::vector<IdColumn>& ids, bool keep_codes, Context& context) {
  context.require_memory(ids[0].cells.values.size() * 3 * sizeof(std::uint64_t), "the baskets");
  Grouping grouping{std::move(ids[0].cells.codes)};
  // With one id, a basket's key is its id's code, which saves keeping a copy of the column.
  if (keep_codes && ids.size() > 1) ids[0].cells.codes = grouping.basket_of;
  std::size_t key_count = ids[0].cells.values.size();
  for (const IdColumn& id : std::span(ids).subspan(1)) {
    key_count = pair_up(grouping.basket_of, id.cells.codes, context);
  }
  Buffer<Code> basket_of_key;
  basket_of_key.resize(key_count, kNoValue);
  Code last_key = kNoValue;
  for (std::size_t row = 0; row < grouping.basket_of.size(); ++row) {
    const Code key = grouping.basket_of[row];
    if (key == kNoValue) {
      ++grouping.without_id;
      grouping.in_runs = false;
      continue;
    }
    if (basket_of_key[key] == kNoValue) {
      basket_of_key[key] = static_cast<Code>(grouping.first_rows.size());
      grouping.first_rows.push_back(row);
      grouping.keys.push_back(key);
    } else if (key != last_key) {
      grouping.in_runs = false;
    }
    grouping.basket_of[row] = basket_of_key[key];
    last_key = key;
  }
  return grouping;
}

/// A counting sort of the rows' items by basket.
ItemLists gather_items(const Grouping& grouping, const CodedColumn& items, Context& context) {
  const auto start = [&](std::size_t row) {
    return items.offsets.empty() ? row : items.offsets[row];
  };
  context.require_memory(items.codes.size() * sizeof(Item), "the baskets");
  ItemLists baskets;
  // The sizes are kept two places on, so that filling moves each start to its own place.
  baskets.offsets.resize(grouping.first_rows.size() + 2, 0);
  for (std::size_t row = 0; row < grouping.basket_of.size(); ++row) {
    const Code basket = grouping.basket_of[row];
    if (basket != kNoValue) baskets.offsets[basket + std::size_t{2}] += start(row + 1) - start(row);
  }
  std::partial_sum(baskets.offsets.begin(), baskets.offsets.end(), baskets.offsets.begin());
  baskets.items.resize(baskets.offsets.back());
  baskets.offsets.pop_back();
  context.checkpoint();
  for (std::size_t row = 0; row < grouping.basket_of.size(); ++row) {
    const Code basket = grouping.basket_of[row];
    for (std::size_t at = start(row); basket != kNoValue && at < start(row + 1); ++at) {
      baskets.items[baskets.offsets[basket + std::size_t{1}]++] = items.codes[at];
    }
  }
  return baskets;
}

void report_grouping(std::span<const IdColumn> ids, const IdColumn& items, const Grouping& grouping,
                     ReadReport& report) {
  std::vector<std::string> names;
  for (const IdColumn& id : ids) names.push_back(id.name);
  report.notes.insert(report.notes.begin(),
                      fmt::format("{} of {} by {}", count_of(grouping.basket_of.size(), "row"),
                                  quote(items.name), list_names(names)));
  const auto blank = static_cast<std::size_t>(std::ranges::count(items.cells.codes, kNoValue));
  if (blank != 0) report.notes.push_back(count_of(blank, "blank item"));
  if (grouping.without_id != 0) {
    report.warnings.push_back(compose("{} with a blank id ({}) left out",
                                      count_of(grouping.without_id, "row"), list_names(names)));
  }
}

}  // namespace

CodedBaskets group_rows(std::vector<IdColumn> ids, IdColumn items, const ReadOptions& options,
                        ReadResult& result, Context& context) {
  Grouping grouping = find_baskets(ids, options.keep_ids, context);
  report_grouping(ids, items, grouping, result.report);
  CodedBaskets coded{std::move(items.cells.values)};
  if (grouping.in_runs && items.cells.offsets.empty()) {
    coded.baskets.offsets = grouping.first_rows;
    coded.baskets.offsets.push_back(items.cells.codes.size());
    coded.baskets.items = std::move(items.cells.codes);
  } else {
    coded.baskets = gather_items(grouping, items.cells, context);
  }
  if (options.keep_ids) {
    for (IdColumn& id : ids) {
      Buffer<Code> codes = grouping.keys;
      for (std::size_t basket = 0; ids.size() > 1 && basket < codes.size(); ++basket) {
        codes[basket] = id.cells.codes[grouping.first_rows[basket]];
      }
      id.cells.codes = std::move(codes);
    }
    result.ids = std::move(ids);
    result.rows = std::move(grouping.first_rows);
  }
  return coded;
}

}  // namespace tallyset::reading
