#include <algorithm>
#include <atomic>
#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "analyses/value/value_miner.hpp"
#include "base/runs.hpp"
#include "base/tuning.hpp"
#include "baskets/items.hpp"
#include "baskets/rows.hpp"
#include "search/ranking/itemsets.hpp"
#include "search/ranking/ladder.hpp"
#include "tallyset/error.hpp"
#include "tallyset/sizes.hpp"
#include "tallyset/value.hpp"

namespace tallyset {
namespace {

/// The items that can join the options' `with`, by the rising worth of their rows among `rows`.
std::vector<Item> items_by_place(const Dataset& data, std::span<const Covers::Row> rows,
                                 const SearchOptions& options) {
  const Baskets& baskets = data.baskets();
  std::vector<Count> counts(data.dictionary().size());
  std::vector<double> worths(counts.size());
  for (const Covers::Row row : rows) {
    const Count weight = baskets.weight(row);
    double worth = 0;
    for (auto entry = baskets.offsets[row]; entry < baskets.offsets[row + 1]; ++entry) {
      worth += std::max(0.0, baskets.values[entry]);
    }
    worth *= static_cast<double>(weight);
    for (const Item item : baskets[row]) {
      counts[item] += weight;
      worths[item] += worth;
    }
  }
  for (const Item item : options.with) counts[item] = 0;
  for (const Item item : options.without) counts[item] = 0;
  std::vector<Item> items;
  for (auto item = static_cast<Item>(counts.size()); item-- > 0;) {
    if (counts[item] >= options.min_count) items.push_back(item);
  }
  std::ranges::stable_sort(items, {}, [&](Item item) { return worths[item]; });
  return items;
}

/// Fills in the rows of a node that has its origins.
void fill_rows(const Dataset& data, const AmountScale& scale, ItemSpan items, ItemSpan with,
               ValueNode& node, Context& context) {
  constexpr std::uint32_t kInSet = kLeftOut - 1;
  std::vector<std::uint32_t> places(data.dictionary().size(), kLeftOut);
  for (std::uint32_t place = 0; place < items.size(); ++place) places[items[place]] = place;
  for (const Item item : with) places[item] = kInSet;

  const Baskets& baskets = data.baskets();
  context.require_memory(baskets.items.size() * 20 + node.origins.size() * sizeof(ValueNode::Row),
                         "the search by value");
  node.rows.resize(node.origins.size());
  node.places.resize(baskets.items.size());
  node.amounts.resize(baskets.items.size());
  for_each_run(node.rows.size(), tuning::kRowsPerTask, context, [&](Run run, unsigned /*worker*/) {
    std::vector<std::uint64_t> keys;
    for (std::size_t at = run.first; at < run.end; ++at) {
      const Covers::Row origin = node.origins[at];
      const std::uint64_t begin = baskets.offsets[origin];
      ValueNode::Row& row = node.rows[at] = {begin, begin, baskets.weight(origin), 0};
      keys.clear();
      for (const Item item : baskets[origin]) {
        keys.push_back(std::uint64_t{places[item]} << 32U | keys.size());
      }
      std::ranges::sort(keys);
      for (const std::uint64_t key : keys) {
        const auto place = static_cast<std::uint32_t>(key >> 32U);
        if (place == kLeftOut) break;
        const Amount amount = scale.amount(origin, begin + static_cast<std::uint32_t>(key));
        if (place == kInSet) {
          row.amount += amount;
        } else {
          node.places[row.end] = place;
          node.amounts[row.end++] = amount;
        }
      }
    }
  });
}

/// The places that are searched first, on their own. Rows seldom merge on many more.
constexpr std::uint32_t kFirstPlaces = 28;

class ValueSearch {
 public:
  static constexpr Count kNoBudget = ~Count{0};

  ValueSearch(const Source& source, SearchOptions options, std::size_t top, Context& context)
      : source_(source),
        data_(*source.data()),
        options_(std::move(options)),
        top_(top),
        context_(context),
        scale_(data_.baskets()),
        ranks_(data_.dictionary().label_ranks(data_.dictionary().size())) {
    if (options_.border != Border::kNone) throw UsageError("a search by value takes no border");
    context.begin_phase("mining");
    sort_distinct(options_.with);
  }

  /// Finds the best sets at `min_count`, which is no higher than that of the last search to end,
  /// and takes its work from `budget`. Says whether the budget was enough.
  bool run(Count min_count, Count& budget) {
    SearchOptions options = options_;
    options.min_count = min_count;
    if (options.kind == Kind::kNdi || options.kind == Kind::kFree) {
      // No set of these kinds is larger, and a size limit tightens the bounds.
      options.max_size = std::min(
          options.max_size, largest_free_size(data_.basket_count(), min_count, options.depth) + 1);
    }
    if (std::ranges::find_first_of(options.without, options.with) != options.without.end()) {
      return true;
    }
    ValueNode data;
    CoverCounter counter(*source_.covers(context_), context_.isa());
    if (counter.support(options.with) < min_count) return true;
    for (const Covers::Row row : counter.rows(options.with)) {
      if (data_.baskets().weight(row) != 0) data.origins.push_back(row);
    }
    const std::vector<Item> items = items_by_place(data_, data.origins, options);
    fill_rows(data_, scale_, items, options.with, data, context_);

    ValueNode root;
    const bool full = top_ > 0 && best_.size() == top_;
    Leaders leaders(top_, full ? best_.back().value : Leaders::kNoFloor, ranks_, context_);
    // How much threads prune depends on their timing, so a search with a budget takes only one.
    std::deque<ValueMiner> team;
    while (team.size() < (budget == kNoBudget ? context_.threads() : 1)) {
      team.emplace_back(source_, options, items, leaders, context_);
    }
    // Rows cut down to the last places merge well, and on dense data those places settle the floor.
    // It then shows how few of the others matter.
    auto end = static_cast<std::uint32_t>(items.size());
    const std::uint32_t begin = end - std::min(kFirstPlaces, end / 2);
    if (begin != 0 && team[0].enter_root(data, begin, end, root)) {
      search_children(root, team, budget);
      end = begin;
    }
    if (team[0].enter_root(data, 0, end, root)) search_children(root, team, budget);
    const Count work = team[0].work();
    if (work > budget) return false;
    budget -= work;
    best_ = leaders.take();
    return true;
  }

  /// The result of the last search to end.
  [[nodiscard]] Frame frame() const {
    Itemsets found;
    Buffer<double> values;
    const auto reader = source_.open_reader(context_);
    for (const Leaders::Set& set : best_) {
      found.sets.push_back(set.items);
      found.counts.push_back(set.count);
      if (options_.bounds) found.bounds.push_back(reader->bounds(set.items, options_.depth));
      values.push_back(scale_.value(set.value));
    }
    Frame frame = sets_frame(std::move(found), data_.basket_count(), options_.bounds);
    frame.columns.push_back({"value", std::move(values)});
    return frame;
  }

 private:
  void search_children(const ValueNode& root, std::deque<ValueMiner>& team, Count budget) {
    const std::vector<Item> set(team[0].set().begin(), team[0].set().end());
    const std::vector<ValueNode::Child>& children = root.children;
    std::atomic<std::size_t> next{0};
    context_.parallel_for(team.size(), [&](std::size_t miner, unsigned /*worker*/) {
      for (std::size_t child = next++; child < children.size(); child = next++) {
        context_.set_fraction(static_cast<double>(child) / static_cast<double>(children.size()));
        team[miner].search(root, set, children[child], budget);
      }
    });
  }

  const Source& source_;
  const Dataset& data_;
  SearchOptions options_;
  std::size_t top_;
  Context& context_;
  AmountScale scale_;
  Ranks ranks_;
  std::vector<Leaders::Set> best_;
};

}  // namespace

Frame top_sets_by_value(const Source& source, const SearchOptions& options, std::size_t top,
                        Context& context) {
  require_values(source);
  ValueSearch search(source, options, top, context);
  Count budget = ValueSearch::kNoBudget;
  search.run(options.min_count, budget);
  return search.frame();
}

SetsAtThreshold top_sets_by_value_within(const Source& source, const SearchOptions& options,
                                         std::size_t top, Count budget, Context& context) {
  require_values(source);
  if (options.kind == Kind::kMaximal) throw UsageError("maximal sets need a fixed threshold");
  ValueSearch search(source, options, top, context);
  if (Count left = budget; search.run(options.min_count, left)) {
    return {search.frame(), options.min_count};
  }
  // The work grows steeply as the threshold falls, so the steps down cost little beside the last.
  constexpr double kStep = 1.5;
  const Ladder ladder(source.basket_count());
  Count reached = source.dictionary().counts()[0] + 1;
  while (reached > options.min_count) {
    const Count trial = ladder.below(reached, kStep, options.min_count);
    if (!search.run(trial, budget)) break;
    reached = trial;
  }
  return {search.frame(), reached};
}

}  // namespace tallyset
