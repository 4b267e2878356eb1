#include "tallyset/bundles.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "analyses/bundles/bundle_counts.hpp"
#include "analyses/bundles/links.hpp"
#include "base/real.hpp"
#include "baskets/items.hpp"
#include "tallyset/automatic_threshold.hpp"
#include "tallyset/dependence.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kUnlisted = std::numeric_limits<std::size_t>::max();

struct Group {
  /// In label order.
  std::vector<Item> items;
  /// Sums over its pairs.
  double meetings = 0;
  double expected = 0;

  /// The meetings beyond chance. A basket with all k items makes k (k - 1) / 2 of them, so this
  /// counts it k / 2 times: as the items bought, and not as their square.
  [[nodiscard]] double score() const { return (meetings - expected) / real(items.size() - 1); }
};

/// The groups of two or more items that hold all of `with`, best first.
std::vector<Group> make_groups(std::span<const Link> links, std::span<const std::uint32_t> ranks,
                               ItemSpan with, Context& context) {
  const std::vector<Item> group_of = group_items(links, ranks.size(), context);
  std::map<Item, Group> by_lowest;
  for (const Link& link : links) {
    if (group_of[link.first] != group_of[link.second]) continue;
    Group& group = by_lowest[group_of[link.first]];
    group.meetings += real(link.count);
    group.expected += link.expected;
  }
  for (Item item = 0; item < group_of.size(); ++item) {
    const auto group = by_lowest.find(group_of[item]);
    if (group != by_lowest.end()) group->second.items.push_back(item);
  }
  std::vector<Group> groups;
  for (auto& [lowest, group] : by_lowest) {
    if (!std::ranges::includes(group.items, with)) continue;
    std::ranges::sort(group.items, {}, [&](Item item) { return ranks[item]; });
    groups.push_back(std::move(group));
  }
  std::ranges::sort(groups, {}, [&](const Group& group) {
    return std::tuple(-group.score(), ranks[group.items[0]]);
  });
  return groups;
}

/// Adds the column, and to `bounds` its two ends if any of `counts` is open.
void add_counts(const std::string& name, std::span<const BundleCounts> counts,
                Interval BundleCounts::*member, bool open, Frame& frame, Frame& bounds) {
  Buffer<Count> lower;
  Buffer<Count> upper;
  Buffer<std::int64_t> exact;
  for (const BundleCounts& each : counts) {
    const Interval count = each.*member;
    lower.push_back(count.lower);
    upper.push_back(count.upper);
    exact.push_back(count.exact() ? static_cast<std::int64_t>(count.lower) : kNoInteger);
  }
  if (!open) {
    frame.columns.push_back({name, std::move(lower)});
    return;
  }
  frame.columns.push_back({name, std::move(exact)});
  bounds.columns.push_back({name + "_lower", std::move(lower)});
  bounds.columns.push_back({name + "_upper", std::move(upper)});
}

void describe_bundles(const Source& source, std::span<const Group> groups, const SizeModel* sizes,
                      Bundles& result, Context& context) {
  ItemLists items;
  Buffer<double> expected;
  Buffer<double> for_size;
  Buffer<double> pair_counts;
  Buffer<double> pair_expected;
  Buffer<double> pair_lifts;
  for (const Group& group : groups) {
    items.push_back(group.items);
    std::vector<Count> item_counts;
    for (const Item item : group.items) item_counts.push_back(source.dictionary().counts()[item]);
    expected.push_back(expected_two_or_more(item_counts, source.basket_count()));
    if (sizes != nullptr) for_size.push_back(sizes->expected_two_or_more(group.items));
    const double pairs = real(group.items.size() * (group.items.size() - 1) / 2);
    pair_counts.push_back(group.meetings / pairs);
    pair_expected.push_back(group.expected / pairs);
    pair_lifts.push_back(group.meetings / group.expected);
  }
  const std::vector<BundleCounts> counts = count_bundles(source, items, context);
  result.open = std::ranges::count_if(counts, [](const BundleCounts& each) {
    return !each.two_or_more.exact() || !each.all.exact();
  });

  Frame& frame = result.bundles;
  Frame bounds;
  frame.columns.push_back({"items", std::move(items)});
  add_counts("count", counts, &BundleCounts::two_or_more, result.open != 0, frame, bounds);
  frame.columns.push_back({"expected", std::move(expected)});
  add_counts("all", counts, &BundleCounts::all, result.open != 0, frame, bounds);
  if (sizes != nullptr) frame.columns.push_back({"expected_for_size", std::move(for_size)});
  frame.columns.push_back({"pair_count", std::move(pair_counts)});
  frame.columns.push_back({"pair_expected", std::move(pair_expected)});
  frame.columns.push_back({"pair_lift", std::move(pair_lifts)});
  for (Column& column : bounds.columns) frame.columns.push_back(std::move(column));
}

/// The links between two bundles.
struct Bridge {
  std::size_t first;
  std::size_t second;
  const Link* strongest;
  Count pairs = 0;
  double strength = 0;
};

std::vector<Bridge> find_bridges(std::span<const Link> links, std::span<const Group> groups,
                                 std::size_t item_count) {
  std::vector<std::size_t> place_of(item_count, kUnlisted);
  for (std::size_t place = 0; place < groups.size(); ++place) {
    for (const Item item : groups[place].items) place_of[item] = place;
  }
  std::vector<Bridge> bridges;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> known;
  for (const Link& link : links) {
    const auto [first, second] = std::minmax(place_of[link.first], place_of[link.second]);
    if (first == second || second == kUnlisted) continue;
    const auto [entry, is_new] = known.try_emplace({first, second}, bridges.size());
    if (is_new) bridges.push_back({first, second, &link});
    ++bridges[entry->second].pairs;
    bridges[entry->second].strength +=
        link.strength / real(groups[first].items.size() * groups[second].items.size());
  }
  std::ranges::stable_sort(bridges, std::greater{}, &Bridge::strength);
  return bridges;
}

Frame describe_bridges(std::span<const Bridge> bridges, std::span<const std::uint32_t> ranks) {
  Frame frame;
  const auto add_column = [&](const char* name, auto value) {
    Buffer<decltype(value(Bridge{}))> values(bridges.size());
    std::ranges::transform(bridges, values.begin(), value);
    frame.columns.push_back({name, std::move(values)});
  };
  add_column("first", [](const Bridge& bridge) -> Count { return bridge.first; });
  add_column("second", [](const Bridge& bridge) -> Count { return bridge.second; });
  add_column("pairs", [](const Bridge& bridge) { return bridge.pairs; });
  add_column("strength", [](const Bridge& bridge) { return bridge.strength; });
  ItemLists items;
  for (const Bridge& bridge : bridges) {
    std::array pair{bridge.strongest->first, bridge.strongest->second};
    if (ranks[pair[0]] > ranks[pair[1]]) std::swap(pair[0], pair[1]);
    items.push_back(pair);
  }
  frame.columns.push_back({"items", std::move(items)});
  add_column("count", [](const Bridge& bridge) { return bridge.strongest->count; });
  add_column("expected", [](const Bridge& bridge) { return bridge.strongest->expected; });
  return frame;
}

}  // namespace

void check_bundle_options(const BundleOptions& options) {
  check_dependence_options({.threshold = options.threshold,
                            .with = options.with,
                            .without = options.without,
                            .top = options.top,
                            .alpha = options.alpha});
}

Bundles find_bundles(const Source& source, const BundleOptions& options, Context& context) {
  check_bundle_options(options);
  if (source.stored_max_size() < 2) {
    throw UsageError(compose("the index holds no pairs; give its baskets with {@data}"));
  }
  const Dictionary& dictionary = source.dictionary();
  const std::vector<Item> with = find_items(dictionary, options.with);
  std::vector<Item> without = find_items(dictionary, options.without);
  const std::optional<Count> given = resolve_threshold(options.threshold, source);
  Bundles result{.chance = resolve_chance(options.chance, source, context),
                 .threshold_chosen = !given};
  if (given) {
    result.min_count = *given;
  } else {
    result.min_count =
        choose_pair_min_count(source, {.budget = budgets::kBundles, .wanted = with}, context);
    // An item in every basket can be linked to none, so the correction need not allow for it.
    for (Item item = 0; item < dictionary.frequent_size(source.basket_count()); ++item) {
      without.push_back(item);
    }
  }

  context.begin_phase("testing pairs");
  const std::size_t item_count = dictionary.frequent_size(result.min_count);
  const std::optional<SizeModel> model =
      open_size_model(result.chance, source, item_count, context);
  const SizeModel* sizes = model ? &*model : nullptr;
  const Links links = find_links(source, result.min_count, without, options.alpha, sizes, context);
  result.tested = links.tested;
  result.linked = links.links.size();
  result.explained_by_size = links.explained_by_size;

  context.begin_phase("forming bundles");
  const std::vector<std::uint32_t> ranks = dictionary.label_ranks(item_count);
  std::vector<Group> groups = make_groups(links.links, ranks, with, context);
  result.found = groups.size();
  groups.resize(std::min(groups.size(), options.top.value_or(kUnlimited)));
  describe_bundles(source, groups, sizes, result, context);
  result.links = describe_bridges(find_bridges(links.links, groups, item_count), ranks);
  return result;
}

}  // namespace tallyset
