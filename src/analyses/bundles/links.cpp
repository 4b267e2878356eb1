#include "analyses/bundles/links.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "analyses/dependence/significance.hpp"
#include "base/real.hpp"

namespace tallyset {
namespace {

/// In large data a faint link passes any test, and would glue unlike things together.
constexpr double kLeastStrength = 0.04;
constexpr std::size_t kItemsPerTask = 64;
constexpr std::size_t kLinksPerCheckpoint = 4096;

/// Judges one pair at a time, with the cheapest reason to dismiss it first.
class PairJudge {
 public:
  PairJudge(const Source& source, std::size_t tested_items, std::optional<double> alpha,
            const SizeModel* sizes)
      : dictionary_(&source.dictionary()),
        counts_(source.dictionary().counts()),
        baskets_(source.basket_count()),
        significance_({.alpha = alpha}, {tested_items, tested_items}),
        sizes_(sizes) {}

  void judge(Item first, Item second, Count count, Links& found) const {
    const statistics::TwoByTwo table{baskets_, counts_[first], counts_[second], count};
    const double product = real(table.first) * real(table.second);
    const double least_excess = kLeastStrength * std::sqrt(product);
    double expected = product / real(baskets_);
    if (real(count) - expected < least_excess || !significance_.passes_pair(table) ||
        dictionary_->by_construction(first, second)) {
      return;
    }
    if (sizes_ != nullptr) {
      const double for_size = sizes_->expected(first, second, real(count) - least_excess);
      if (real(count) - for_size < least_excess ||
          !significance_.correct_one_sided(
              log_p_above(table, {for_size, sizes_->error(first, second)}), 2)) {
        ++found.explained_by_size;
        return;
      }
      expected = std::max(expected, for_size);
    }
    found.links.push_back(
        {first, second, count, expected, (real(count) - expected) / std::sqrt(product)});
  }

 private:
  const Dictionary* dictionary_;
  std::span<const Count> counts_;
  Count baskets_;
  Significance significance_;
  const SizeModel* sizes_;
};

}  // namespace

Links find_links(const Source& source, Count min_count, ItemSpan without,
                 std::optional<double> alpha, const SizeModel* sizes, Context& context) {
  const std::size_t item_count = source.dictionary().frequent_size(min_count);
  std::vector<char> tested(item_count, 1);
  for (const Item item : without) {
    if (item < item_count) tested[item] = 0;
  }
  const auto tested_items = static_cast<std::size_t>(std::ranges::count(tested, 1));
  if (tested_items < 2) return {};
  const PairJudge judge(source, tested_items, alpha, sizes);
  const PairCounts pairs =
      source.open_counter(min_count, context)->count_pairs(item_count, min_count);

  std::vector<Links> parts((item_count + kItemsPerTask - 1) / kItemsPerTask);
  context.parallel_for(parts.size(), [&](std::size_t task, unsigned /*worker*/) {
    Links part;
    const std::size_t end = std::min(item_count, (task + 1) * kItemsPerTask);
    for (auto item = static_cast<Item>(task * kItemsPerTask); item < end; ++item) {
      if (tested[item] == 0) continue;
      context.checkpoint();
      for (auto at = pairs.partners.offsets[item]; at < pairs.partners.offsets[item + 1]; ++at) {
        if (tested[pairs.partners.items[at]] == 0) continue;
        ++part.tested;
        judge.judge(pairs.partners.items[at], item, pairs.counts[at], part);
      }
    }
    parts[task] = std::move(part);
  });

  std::size_t total = 0;
  for (const Links& part : parts) total += part.links.size();
  context.require_memory(total * sizeof(Link), "the linked pairs");
  Links all;
  all.links.reserve(total);
  for (Links& each : parts) {
    const Links part = std::move(each);
    all.links.insert(all.links.end(), part.links.begin(), part.links.end());
    all.tested += part.tested;
    all.explained_by_size += part.explained_by_size;
  }
  std::ranges::sort(all.links, {}, [](const Link& link) {
    return std::tuple(-link.strength, link.first, link.second);
  });
  return all;
}

std::vector<Item> group_items(std::span<const Link> links, std::size_t item_count,
                              Context& context) {
  // A group goes by the item at its root. For each root: its size, and the links met so far to each
  // other group.
  std::vector<Item> parents(item_count);
  std::iota(parents.begin(), parents.end(), 0);
  std::vector<Count> sizes(item_count, 1);
  std::vector<std::unordered_map<Item, Count>> met(item_count);
  const auto root = [&](Item item) {
    while (parents[item] != item) item = parents[item] = parents[parents[item]];
    return item;
  };
  for (std::size_t at = 0; at < links.size(); ++at) {
    if (at % kLinksPerCheckpoint == 0) context.checkpoint();
    Item kept = root(links[at].first);
    Item joining = root(links[at].second);
    ++met[joining][kept];
    if (++met[kept][joining] < sizes[kept] * sizes[joining]) continue;
    if (met[kept].size() < met[joining].size()) std::swap(kept, joining);
    parents[joining] = kept;
    sizes[kept] += sizes[joining];
    for (const auto& [other, count] : std::exchange(met[joining], {})) {
      met[other].erase(joining);
      if (other != kept) met[other][kept] = met[kept][other] += count;
    }
  }

  std::vector<Item> lowest(item_count);
  for (auto item = static_cast<Item>(item_count); item-- > 0;) lowest[root(item)] = item;
  std::vector<Item> groups(item_count);
  for (Item item = 0; item < item_count; ++item) groups[item] = lowest[root(item)];
  return groups;
}

}  // namespace tallyset
