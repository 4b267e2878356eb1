#include <algorithm>
#include <string>

#include "base/text.hpp"
#include "baskets/items.hpp"
#include "tallyset/error.hpp"
#include "tallyset/mine.hpp"
#include "tallyset/sizes.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kDefaultTop = 50;

/// The option whose meaning depends on a threshold, or nothing.
Message needing_threshold(const MineOptions& options) {
  if (options.kind == Kind::kMaximal) return option("kind", "maximal");
  if (options.border != Border::kNone) return option("border");
  return options.count ? option("count") : Message();
}

}  // namespace

void check_mine_options(const MineOptions& options) {
  check_threshold(options.threshold);
  if (options.border != Border::kNone && options.kind != Kind::kFree) {
    throw UsageError(compose("{@border} goes with {@kind=free} only"));
  }
  const bool deduces = options.kind == Kind::kNdi || options.kind == Kind::kFree || options.bounds;
  if (options.depth && !deduces) {
    throw UsageError(compose("{@depth} goes with {@kind=ndi}, {@kind=free} or {@bounds} only"));
  }
  if (options.depth == 0U) throw UsageError(compose("{@depth} must be at least 1"));
  if (options.top == 0U) throw UsageError(compose("{@top} must be at least 1"));
  if (const std::size_t least = options.min_size.value_or(1); least > options.max_size) {
    throw UsageError(compose("{} is above {}, so no set could be listed",
                             option("min-size", std::to_string(least)),
                             option("max-size", std::to_string(options.max_size))));
  }
  for (const std::string& label : options.with) {
    if (std::ranges::find(options.without, label) != options.without.end()) {
      throw UsageError(
          compose("{} is given to both {@with} and {@without}; keep one", quote(label)));
    }
  }
}

MinePlan plan_mining(const Source& source, const MineOptions& options, Context& context) {
  check_mine_options(options);
  MinePlan plan{
      .search = {.kind = options.kind,
                 .depth = options.depth.value_or(options.kind == Kind::kFree ? 1 : kUnlimited),
                 .border = options.border,
                 .min_size = options.min_size.value_or(1),
                 .max_size = options.max_size,
                 .with = find_items(source.dictionary(), options.with),
                 .without = find_items(source.dictionary(), options.without),
                 .bounds = options.bounds},
      .top = options.top,
      .sort = options.sort};
  if (const std::optional<Count> min_count = resolve_threshold(options.threshold, source)) {
    plan.search.min_count = *min_count;
    return plan;
  }
  if (const Message what = needing_threshold(options); !what.empty()) {
    throw UsageError(missing_threshold_message(what, source, context));
  }
  plan.search.min_size = options.min_size.value_or(std::min<std::size_t>(2, options.max_size));
  plan.top_by_default = !options.top;
  plan.top = options.top.value_or(kDefaultTop);
  return plan;
}

Message empty_result_hint(const Source& source, const MinePlan& plan) {
  const SearchOptions& search = plan.search;
  const Dictionary& dictionary = source.dictionary();
  const auto share_of = [&](Item item) {
    return quote(dictionary.label(item)) + " is in " + std::to_string(dictionary.counts()[item]) +
           " of " + count_of(source.basket_count(), "basket");
  };
  const std::string too_few =
      ", below the min count of " + std::to_string(search.min_count) + "; lower the threshold";
  Item best = 0;
  while (std::ranges::find(search.without, best) != search.without.end()) ++best;
  if (best >= dictionary.size()) return "there are no items to mine";
  if (dictionary.counts()[best] < search.min_count) {
    return "the most frequent item " + share_of(best) + too_few;
  }
  for (const Item item : search.with) {
    if (dictionary.counts()[item] < search.min_count) return share_of(item) + too_few;
  }
  const std::size_t largest =
      largest_free_size(source.basket_count(), search.min_count, search.depth) + 1;
  if ((search.kind == Kind::kNdi || search.kind == Kind::kFree) && search.min_size > largest) {
    return compose(
        "among {} no set of this kind has more than {}; try a lower {@min-size} or {@kind=closed}",
        count_of(source.basket_count(), "basket"), count_of(largest, "item"));
  }
  std::vector<Message> remedies;
  if (search.min_count > std::max<Count>(1, source.stored_min_count())) {
    remedies.emplace_back("a lower threshold");
  }
  if (search.min_size > 1) remedies.push_back(compose("a lower {@min-size}"));
  if (search.max_size != kUnlimited) remedies.push_back(compose("a higher {@max-size}"));
  if (!search.with.empty()) remedies.push_back(compose("fewer {@with} items"));
  if (search.kind != Kind::kFrequent) remedies.push_back(compose("{@kind=frequent}"));
  Message hint = "no set meets the request";
  for (std::size_t i = 0; i < remedies.size(); ++i) {
    hint += (i == 0 ? "; try " : i + 1 == remedies.size() ? " or " : ", ") + remedies[i];
  }
  return hint;
}

}  // namespace tallyset
