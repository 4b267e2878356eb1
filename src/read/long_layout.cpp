#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "read/layouts.hpp"
#include "read/menu.hpp"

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

/// `keys` receives the key of each basket.
Grouping find_baskets(std::vector<IdColumn>& ids, bool keep_codes, Buffer<Code>& keys,
                      Context& context) {
  context.require_memory(ids[0].cells.values.size() * 3 * sizeof(std::uint64_t), "the baskets");
  Grouping grouping{.baskets = std::move(ids[0].cells.codes)};
  // With one id, a basket's key is its id's code, which saves keeping a copy of the column.
  if (keep_codes && ids.size() > 1) ids[0].cells.codes = grouping.baskets;
  std::size_t key_count = ids[0].cells.values.size();
  for (const IdColumn& id : std::span(ids).subspan(1)) {
    key_count = pair_up(grouping.baskets, id.cells.codes, context);
  }
  Buffer<Code> basket_of_key;
  basket_of_key.resize(key_count, kNoValue);
  Code last_key = kNoValue;
  for (std::size_t row = 0; row < grouping.baskets.size(); ++row) {
    const Code key = grouping.baskets[row];
    if (key == kNoValue) {
      grouping.in_runs = false;
      continue;
    }
    if (basket_of_key[key] == kNoValue) {
      basket_of_key[key] = static_cast<Code>(grouping.first_rows.size());
      grouping.first_rows.push_back(row);
      keys.push_back(key);
    } else if (key != last_key) {
      grouping.in_runs = false;
    }
    grouping.baskets[row] = basket_of_key[key];
    last_key = key;
  }
  grouping.basket_count = keys.size();
  return grouping;
}

void report_grouping(const Rows& rows, const Grouping& grouping, const ReadOptions& options,
                     ReadReport& report) {
  constexpr std::size_t kManyRows = 20;
  std::vector<std::string> names;
  for (const IdColumn& id : rows.ids) names.push_back(id.name);
  report.notes.insert(report.notes.begin(),
                      fmt::format("{} of {} by {}", count_of(rows.count, "row"),
                                  quote(rows.items.name), list_names(names)));
  const auto blanks = [](const Buffer<Code>& codes) {
    return static_cast<std::size_t>(std::ranges::count(codes, kNoValue));
  };
  if (const std::size_t blank = blanks(rows.items.cells.codes); blank != 0)
    report.notes.push_back(count_of(blank, "blank item"));
  if (const std::size_t lost = grouping.in_runs ? 0 : blanks(grouping.baskets); lost != 0) {
    report.warnings.push_back(
        compose("{} with a blank id ({}) left out", count_of(lost, "row"), list_names(names)));
  }
  if (grouping.basket_count == rows.count && rows.count >= kManyRows && !options.split &&
      options.tag.empty() && rows.items.cells.offsets.empty()) {
    report.warnings.push_back(compose(
        "every basket holds one item; check {@id}, or add {@split} if the cells of {} are lists",
        quote(rows.items.name)));
  }
}

}  // namespace

Grouping group_rows(Rows& rows, const ReadOptions& options, ReadResult& result, Context& context) {
  if (rows.ids.empty()) return {.basket_count = rows.count};
  Buffer<Code> keys;
  Grouping grouping = find_baskets(rows.ids, options.keep_ids, keys, context);
  report_grouping(rows, grouping, options, result.report);
  std::vector<IdColumn> ids = std::exchange(rows.ids, {});
  if (!options.keep_ids) return grouping;
  for (IdColumn& id : ids) {
    Buffer<Code> codes = keys;
    for (std::size_t basket = 0; ids.size() > 1 && basket < codes.size(); ++basket) {
      codes[basket] = id.cells.codes[grouping.first_rows[basket]];
    }
    id.cells.codes = std::move(codes);
  }
  result.ids = std::move(ids);
  return grouping;
}

Baskets join_rows(const Grouping& grouping, Baskets lists, Context& context) {
  const bool single = lists.offsets.empty();
  const auto start = [&](std::size_t row) -> std::uint64_t {
    return single ? row : lists.offsets[row];
  };
  if (grouping.baskets.empty() && !single) return lists;
  Baskets baskets;
  if (grouping.in_runs) {
    baskets.offsets.resize(grouping.basket_count + 1);
    for (std::size_t basket = 0; basket < grouping.basket_count; ++basket)
      baskets.offsets[basket] =
          start(grouping.baskets.empty() ? basket : grouping.first_rows[basket]);
    baskets.offsets.back() = lists.items.size();
    baskets.items = std::move(lists.items);
    baskets.values = std::move(lists.values);
    return baskets;
  }

  // A counting sort. The sizes are kept two places on, so that filling moves each start to its own
  // place.
  context.require_memory(lists.items.size() * sizeof(Item) + lists.values.size() * sizeof(double),
                         "the baskets");
  baskets.offsets.resize(grouping.basket_count + 2, 0);
  for (std::size_t row = 0; row < grouping.baskets.size(); ++row) {
    const Code basket = grouping.baskets[row];
    if (basket != kNoValue) baskets.offsets[basket + std::size_t{2}] += start(row + 1) - start(row);
  }
  std::partial_sum(baskets.offsets.begin(), baskets.offsets.end(), baskets.offsets.begin());
  baskets.items.resize(baskets.offsets.back());
  const bool valued = !lists.values.empty();
  if (valued) baskets.values.resize(baskets.items.size());
  baskets.offsets.pop_back();
  context.checkpoint();
  for (std::size_t row = 0; row < grouping.baskets.size(); ++row) {
    const Code basket = grouping.baskets[row];
    for (std::size_t at = start(row); basket != kNoValue && at < start(row + 1); ++at) {
      const std::uint64_t place = baskets.offsets[basket + std::size_t{1}]++;
      baskets.items[place] = lists.items[at];
      if (valued) baskets.values[place] = lists.values[at];
    }
  }
  return baskets;
}

}  // namespace tallyset::reading
