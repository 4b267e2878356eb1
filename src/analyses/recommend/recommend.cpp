#include "tallyset/recommend.hpp"

#include <algorithm>
#include <utility>

#include "analyses/recommend/body_index.hpp"
#include "analyses/rules/rule_plan.hpp"
#include "analyses/rules/tasks.hpp"
#include "base/frames.hpp"
#include "base/stopwatch.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// Nobody reads these rules one by one, and a rare item gets suggestions only if it is frequent.
constexpr Count kSetBudget = 50'000;

/// Columns of a frame of rules.
constexpr std::size_t kIf = 0;
constexpr std::size_t kThen = 1;
constexpr std::size_t kFirstMeasure = 4;

rules::RulePlan plan_suggestions(const Source& source, RuleOptions options, Context& context) {
  if (options.negative || options.top || options.max_then != 1) {
    throw UsageError("recommendations come from all the positive rules with one item on the right");
  }
  options.min_confidence = options.min_confidence.value_or(0);
  options.by = options.by.value_or(Measure::kConfidence);
  options.prune = options.prune.value_or(Prune::kRedundant);
  return rules::plan_rules(source, options, kSetBudget, context);
}

}  // namespace

struct Recommender::Storage {
  RuleStats stats;
  /// Best first.
  Frame ranked;
  std::size_t item_count;
  recommend::BodyIndex index;

  /// The suggestions for some baskets. Adds those that got any to `served`.
  Frame suggest(const ItemLists& baskets, Run run, recommend::BodyIndex::Search& search,
                std::atomic<Count>& served) const {
    Buffer<Count> numbers;
    Buffer<Count> places;
    std::vector<recommend::Rank> ranks;
    for (std::size_t basket = run.first; basket < run.end; ++basket) {
      Count place = 0;
      for (const recommend::Rank rank : search.run(baskets[basket])) {
        numbers.push_back(basket + 1);
        places.push_back(++place);
        ranks.push_back(rank);
      }
    }
    served += static_cast<Count>(std::ranges::count(places, 1));
    Frame frame;
    frame.columns.push_back({"basket", std::move(numbers)});
    frame.columns.push_back({"rank", std::move(places)});
    frame.columns.emplace_back(pick_rows(ranked.columns[kThen], ranks)).name = "item";
    frame.columns.push_back(pick_rows(ranked.columns[kIf], ranks));
    for (const Column& measure : std::span(ranked.columns).subspan(kFirstMeasure)) {
      frame.columns.push_back(pick_rows(measure, ranks));
    }
    return frame;
  }
};

Recommender::Recommender(const Source& source, const RuleOptions& options, Context& context) {
  Frame ranked;
  RuleStats stats = rules::run_plan(
      source, plan_suggestions(source, options, context),
      [&](Frame&& frame) { append_frame(ranked, frame); }, context);
  context.begin_phase("indexing rules");
  Stopwatch watch;
  const std::size_t item_count = source.dictionary().frequent_size(stats.min_count);
  recommend::BodyIndex index(std::get<ItemLists>(ranked.columns[kIf].values),
                             std::get<ItemLists>(ranked.columns[kThen].values).items, item_count,
                             context);
  stats.phases.push_back({"indexing rules", watch.lap()});
  storage_ = std::make_shared<const Storage>(
      Storage{std::move(stats), std::move(ranked), item_count, std::move(index)});
}

Count Recommender::recommend(const ItemLists& baskets, std::size_t top, const FrameSink& sink,
                             Context& context) const {
  if (top == 0) throw UsageError(compose("{@top} must be at least 1"));
  context.begin_phase("recommending");
  std::vector<std::unique_ptr<recommend::BodyIndex::Search>> searches(context.threads());
  std::atomic<Count> served = 0;
  const auto suggest = [&](Run run, unsigned worker) {
    auto& search = searches[worker];
    if (!search) search = std::make_unique<recommend::BodyIndex::Search>(storage_->index, top);
    if (worker == 0)
      context.set_fraction(static_cast<double>(run.first) /
                           static_cast<double>(baskets.size() + 1));
    return storage_->suggest(baskets, run, *search, served);
  };
  FrameJoiner out(sink, context);
  rules::map_runs_in_order(baskets.size(), tuning::kBasketsPerTask, context, suggest,
                           [&](Frame frame) { out.add(std::move(frame)); });
  out.finish(suggest({0, 0}, 0));
  return served;
}

Count Recommender::recommend_for_items(std::size_t top, const FrameSink& sink,
                                       Context& context) const {
  ItemLists baskets;
  for (Item item = 0; item < storage_->item_count; ++item) baskets.push_back({&item, 1});
  const auto lead_with_body = [&](Frame&& frame) {
    constexpr std::size_t kBody = 3;
    frame.columns[0] = std::move(frame.columns[kBody]);
    frame.columns.erase(frame.columns.begin() + kBody);
    sink(std::move(frame));
  };
  return recommend(baskets, top, lead_with_body, context);
}

const RuleStats& Recommender::stats() const { return storage_->stats; }

TranslatedBaskets translate_baskets(const Dataset& baskets, const Dictionary& target) {
  TranslatedBaskets translated;
  std::vector<std::optional<Item>> numbers;
  for (Item item = 0; item < baskets.dictionary().size(); ++item) {
    if (!numbers.emplace_back(target.find(baskets.dictionary().label(item)))) {
      translated.unknown.push_back(item);
    }
  }
  ItemLists& lists = translated.baskets;
  for (std::size_t basket = 0; basket < baskets.basket_count(); ++basket) {
    for (const Item item : baskets.baskets()[basket]) {
      if (const std::optional<Item> number = numbers[item]) lists.items.push_back(*number);
    }
    lists.offsets.push_back(lists.items.size());
  }
  return translated;
}

}  // namespace tallyset
