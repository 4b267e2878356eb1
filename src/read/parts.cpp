#include "read/parts.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "read/cell_meaning.hpp"
#include "read/decimal.hpp"

namespace tallyset::reading {
namespace {

Count read_weight(std::string_view cell, const Field& field, bool decimal_comma) {
  const std::optional<Decimal> number = Decimal::parse(cell, decimal_comma);
  if (!number || !number->is_whole() || *number < Decimal()) {
    const Message advice = decimal_mark_advice(cell, decimal_comma);
    throw DataError(compose("the weight in {} is {}, not a whole number of 0 or more; {}",
                            quote(field.name), cell.empty() ? "blank" : quote(cell),
                            advice.empty() ? compose("correct it, or leave such rows out with {}",
                                                     option("where", field.name + ">0"))
                                           : advice));
  }
  const std::optional<std::int64_t> weight = plain_integer(number->text());
  if (!weight || std::cmp_greater(*weight, kMaxTotalWeight)) {
    throw DataError(
        compose("the weight {} is above the limit of {}", quote(cell), kMaxTotalWeight));
  }
  return static_cast<Count>(*weight);
}

Buffer<Count> read_weights(const Rows& rows, const Field& field, const Grouping& grouping,
                           const ReadOptions& options) {
  FieldReader<Count> weight_of(rows, field, [&](std::string_view cell) {
    return read_weight(cell, field, options.decimal_comma);
  });
  Baskets weighed;
  Buffer<Count>& weights = weighed.weights;
  weights.reserve(grouping.basket_count);
  for (std::size_t row = 0; row < rows.count; ++row) {
    const Code basket = grouping.basket_of(row);
    if (basket == kNoValue) continue;
    const Count weight = weight_of(row, kNoValue);
    if (basket == weights.size()) weights.push_back(weight);
    if (weights[basket] == weight) continue;
    throw DataError(compose(
        "{}: the weight in {} is {}, but the same basket has {} in {}; a basket has one weight, "
        "and {@value} takes a quantity for each item",
        rows.place(row), quote(field.name), weight, weights[basket],
        rows.place(grouping.first_rows[basket])));
  }
  // Refuses a total past the limit before any sum can wrap.
  static_cast<void>(weighed.total_weight());
  return std::move(weights);
}

/// A fixed random choice of a share of the numbers 0, 1, 2 and so on. It cuts them into stretches
/// of 1 / share and chooses one in each, so the share is met exactly, and a row of any weight is
/// divided in constant time just as its repeats would be.
class Choice {
 public:
  explicit Choice(double share) : inverted_(share > 0.5), length_(1 / std::min(share, 1 - share)) {}

  /// How many of the numbers below `end` are chosen.
  [[nodiscard]] Count below(Count end) const {
    auto stretch = static_cast<Count>(static_cast<double>(end) / length_);
    while (start(stretch) > end) --stretch;
    while (start(stretch + 1) <= end) ++stretch;
    const Count offset =
        XXH3_64bits(&stretch, sizeof(stretch)) % (start(stretch + 1) - start(stretch));
    const Count chosen = stretch + (start(stretch) + offset < end ? 1 : 0);
    return inverted_ ? end - chosen : chosen;
  }

 private:
  [[nodiscard]] Count start(Count stretch) const {
    return static_cast<Count>(std::round(std::min(static_cast<double>(stretch) * length_, 0x1p62)));
  }

  bool inverted_;
  double length_;
};

void keep_back_share(double share, std::size_t rows, Parts& parts) {
  const Choice choice(share);
  parts.weights.resize(rows, 1);
  parts.kept_back.resize(rows);
  Count baskets = 0;
  Count chosen = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    baskets += parts.weights[row];
    parts.kept_back[row] = choice.below(baskets) - chosen;
    chosen += parts.kept_back[row];
    parts.weights[row] -= parts.kept_back[row];
  }
}

void keep_back_passing(const Rows& rows, std::span<const FieldTest> checks,
                       const Grouping& grouping, Parts& parts) {
  std::vector<FieldReader<bool>> readers;
  for (const FieldTest& check : checks) {
    readers.emplace_back(rows, check.field,
                         [&check](std::string_view cell) { return check.condition.accepts(cell); });
  }
  std::size_t most_passed = 0;
  const auto passes = [&](std::size_t row, Code item) {
    std::size_t passed = 0;
    while (passed < readers.size() && readers[passed](row, item)) ++passed;
    most_passed = std::max(most_passed, passed);
    return passed == readers.size();
  };
  const bool by_item =
      std::ranges::any_of(checks, [](const FieldTest& check) { return check.field.in_lookup; });
  parts.weights.resize(grouping.basket_count, 1);
  parts.kept_back.resize(grouping.basket_count, 0);
  for (std::size_t row = 0; row < rows.count; ++row) {
    const Code basket = grouping.basket_of(row);
    if (basket == kNoValue) continue;
    const Run entries = by_item ? rows.entries(row) : Run{};
    bool kept = entries.first == entries.end && passes(row, kNoValue);
    for (std::size_t at = entries.first; at < entries.end; ++at)
      kept |= passes(row, rows.items.cells.codes[at]);
    if (kept) parts.kept_back[basket] += std::exchange(parts.weights[basket], 0);
  }
  if (most_passed == checks.size()) return;
  const FieldTest& failed = checks[most_passed];
  throw DataError(compose("{@check-where} keeps back no basket, since {}",
                          failed.condition.no_match(held_values(rows.column(failed.field)))));
}

/// The facts of `from` for the items that `to` has of it.
std::vector<ItemFacts> carry_facts(const Dictionary& from, const Dictionary& to) {
  std::vector<ItemFacts> facts;
  for (Item item = 0; item < to.size() && !from.facts().empty(); ++item) {
    std::vector<Item>& tags = facts.emplace_back(from.facts()[from.require(to.key(item))]).own_tags;
    for (Item& tag : tags) tag = to.find(from.key(tag)).value_or(kNoValue);
    std::erase(tags, kNoValue);
    std::ranges::sort(tags);
  }
  return facts;
}

}  // namespace

Parts weigh_baskets(const Rows& rows, const Roles& roles, const Grouping& grouping,
                    const ReadOptions& options, ReadReport& report) {
  Parts parts;
  if (roles.weight) {
    parts.weights = read_weights(rows, *roles.weight, grouping, options);
    report.notes.push_back(count_of(grouping.basket_count, "weight") + " from " +
                           quote(roles.weight->name));
  }
  if (!roles.checks.empty()) keep_back_passing(rows, roles.checks, grouping, parts);
  if (options.check_share) keep_back_share(*options.check_share, grouping.basket_count, parts);
  return parts;
}

void leave_out_large(const CodedBaskets& coded, Code first_tag, std::size_t most, Parts& parts,
                     ReadReport& report) {
  const Baskets& baskets = coded.baskets;
  parts.weights.resize(baskets.size(), 1);
  std::vector<std::size_t> last_row(first_tag, kUnlimited);
  Count left_out = 0;
  for (std::size_t row = 0; row < baskets.size(); ++row) {
    if (baskets[row].size() <= most) continue;
    std::size_t size = 0;
    for (const Code code : baskets[row])
      size += code < first_tag && std::exchange(last_row[code], row) != row ? 1 : 0;
    if (size <= most) continue;
    left_out += std::exchange(parts.weights[row], 0);
    if (!parts.kept_back.empty()) left_out += std::exchange(parts.kept_back[row], 0);
  }
  report.notes.push_back(count_of(left_out, "basket") + " of more than " + count_of(most, "item") +
                         " left out");
}

Baskets take_part(Baskets all, std::span<const Count> weights, Context& context) {
  all.weights.clear();
  if (std::ranges::any_of(weights, [](Count weight) { return weight > 1; }))
    all.weights.assign(weights.begin(), weights.end());
  if (std::ranges::count(weights, 0) == 0) return all;
  context.require_memory(
      all.items.size() * (sizeof(Item) + (all.values.empty() ? 0 : sizeof(double))), "the baskets");
  Baskets part;
  for (std::size_t row = 0; row < all.size(); ++row) {
    if (weights[row] != 0) part.append_row(all, row);
  }
  return part;
}

void report_kept_back(ReadResult& result) {
  const Count kept = result.kept_back->basket_count();
  if (kept == 0) throw DataError("no basket is kept back to check on; keep back more of the data");
  if (result.data->basket_count() == 0) {
    throw DataError("all " + count_of(kept, "basket") +
                    " are kept back for checking, which leaves none to search; keep back fewer");
  }
  result.report.notes.push_back(count_of(kept, "basket") + " kept back for checking");
}

void divide_dataset(const ReadOptions& options, ReadResult& result, Context& context) {
  if (!options.check_share && !options.max_basket) return;
  const std::shared_ptr<const Dataset> data = result.data;
  const Dictionary& dictionary = data->dictionary();
  // The items take the first codes, and the tags the rest.
  std::vector<Item> order(dictionary.size());
  std::iota(order.begin(), order.end(), 0);
  const auto tags =
      std::ranges::stable_partition(order, [&](Item item) { return !dictionary.is_tag(item); });
  CodedBaskets coded{{}, data->baskets()};
  std::vector<Code> code_of(order.size());
  for (const Item item : order) {
    code_of[item] = static_cast<Code>(coded.labels.size());
    coded.labels.push_back(dictionary.key(item), dictionary.entry(item).type);
  }
  for (Item& item : coded.baskets.items) item = code_of[item];

  Parts parts{coded.baskets.weights};
  if (options.check_share) keep_back_share(*options.check_share, data->row_count(), parts);
  if (options.max_basket) {
    leave_out_large(coded, static_cast<Code>(order.size() - tags.size()), *options.max_basket,
                    parts, result.report);
  }
  const auto make_part = [&](std::span<const Count> weights) {
    Dataset part = make_dataset(coded.labels.entries(), take_part(coded.baskets, weights, context),
                                context, data->settings());
    std::vector<ItemFacts> facts = carry_facts(dictionary, part.dictionary());
    return std::make_shared<const Dataset>(std::move(part).with_facts(std::move(facts)));
  };
  result.data = make_part(parts.weights);
  if (!options.check_share) return;
  result.kept_back = make_part(parts.kept_back);
  report_kept_back(result);
}

}  // namespace tallyset::reading
