#include "tallyset/recommend.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "analyses/recommend/storage.hpp"
#include "analyses/rules/measures.hpp"
#include "analyses/rules/rule_finder.hpp"
#include "analyses/rules/tasks.hpp"
#include "base/frames.hpp"
#include "base/stopwatch.hpp"
#include "base/tuning.hpp"
#include "tallyset/automatic_threshold.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

using recommend::ScoreModel;

/// The most pairs that a score is learnt from by default. They take about 2 GB while counted.
constexpr Budget kPairBudget{.sets = 80'000'000, .evidence = 1};

/// Whether the options say which rules to keep or how to rank them, which a score does not do.
bool selects_rules(const RuleOptions& options) {
  return options.by || options.min_confidence || options.min_lift || options.prune ||
         options.alpha || options.chance || !options.if_items.empty() || !options.if_any.empty() ||
         !options.with.empty() || options.min_size > 2;
}

rules::RulePlan plan_suggestions(const Source& source, RuleOptions options, bool by_score,
                                 Context& context) {
  if (options.negative || options.top || options.max_then != 1) {
    throw UsageError("recommendations come from all the positive rules with one item on the right");
  }
  if (by_score) {
    if (selects_rules(options)) {
      throw UsageError(
          compose("{@by=score} weighs all the evidence, so it takes no {@min-confidence}, "
                  "{@min-lift}, {@prune}, {@alpha} or {@chance}"));
    }
    options.threshold = {.min_count = resolve_threshold(options.threshold, source).value_or(1)};
  }
  options.min_confidence = options.min_confidence.value_or(0);
  options.by = options.by.value_or(Measure::kConfidence);
  options.prune = options.prune.value_or(Prune::kRedundant);
  return rules::plan_rules(source, options, budgets::kRecommend.sets, context);
}

bool names_heads(const rules::RulePlan& plan) {
  return !plan.then_items.empty() || !plan.then_any.empty();
}

/// A tag describes a basket and cannot be put in one, so it is a head only on request.
std::vector<char> allowed_heads(const Dictionary& dictionary, const rules::RulePlan& plan) {
  std::vector<char> heads(dictionary.size());
  for (Item item = 0; item < dictionary.size(); ++item) {
    heads[item] = static_cast<char>(plan.allows_in_head(item) &&
                                    (names_heads(plan) || !dictionary.is_tag(item)));
  }
  return heads;
}

/// Keeps the rules whose head is allowed, in the columns that suggestions have.
Frame as_reasons(Frame rules, std::span<const char> heads) {
  std::erase_if(rules.columns, [](const Column& column) {
    return column.name == "if_not" || column.name == "then_not";
  });
  std::swap(rules.columns[0], rules.columns[1]);
  rules.columns[0].name = "item";
  std::vector<std::uint32_t> kept;
  const ItemSpan items = rules.get<ItemLists>("item").items;
  for (std::uint32_t rule = 0; rule < items.size(); ++rule) {
    if (heads[items[rule]] != 0) kept.push_back(rule);
  }
  return kept.size() == items.size() ? std::move(rules) : pick_rows(rules, kept);
}

void check_top(std::size_t top) {
  if (top == 0) throw UsageError(compose("{@top} must be at least 1"));
}

}  // namespace

void Recommender::Storage::index_rules(Context& context) {
  index.emplace(ranked.get<ItemLists>("if"), ranked.get<ItemLists>("item").items, item_count(),
                context);
}

std::unique_ptr<Recommender::Storage::Search> Recommender::Storage::take_search() const {
  if (const std::lock_guard lock(idle_mutex); !idle.empty()) {
    std::unique_ptr<Search> search = std::move(idle.back());
    idle.pop_back();
    return search;
  }
  auto search = std::make_unique<Search>();
  if (index) {
    search->by_rule.emplace(*index);
  } else {
    search->by_score.emplace(scores, dictionary, basket_count);
  }
  return search;
}

void Recommender::Storage::describe(std::span<const recommend::Suggestion> suggestions,
                                    Frame& frame) const {
  ItemLists items;
  ItemLists bodies;
  Buffer<double> values;
  std::vector<rules::Margins> margins;
  margins.reserve(suggestions.size());
  const std::span<const Count> counts = dictionary.counts();
  for (const auto& [item, place, score] : suggestions) {
    const bool has_rule = place != ScoreModel::kNoRule;
    const ScoreModel::Rule rule =
        has_rule ? scores.rules[place] : ScoreModel::Rule{{}, counts[item], basket_count};
    const std::size_t size = rule.body[0] == rule.body[1] ? 1 : 2;
    items.push_back({&item, 1});
    bodies.push_back({rule.body.data(), has_rule ? size : 0});
    values.push_back(score);
    margins.push_back({static_cast<double>(basket_count), static_cast<double>(rule.body_count),
                       static_cast<double>(counts[item]), static_cast<double>(rule.count)});
  }
  frame.columns.push_back({"item", std::move(items)});
  frame.columns.push_back({"if", std::move(bodies)});
  for (const Measure measure : measures) {
    frame.columns.push_back(rules::measure_column(measure, margins));
  }
  frame.columns.push_back({"score", std::move(values)});
}

Frame Recommender::Storage::suggest(const ItemLists& baskets, std::size_t first, std::size_t end,
                                    std::size_t top, bool fill) const {
  // A search that throws is dropped, since it may be left half done.
  std::unique_ptr<Search> search = take_search();
  Buffer<Count> numbers;
  Buffer<Count> places;
  std::vector<recommend::Rank> ranks;
  std::vector<recommend::Suggestion> suggestions;
  for (std::size_t basket = first; basket < end; ++basket) {
    const auto add = [&](auto& all, auto found) {
      all.insert(all.end(), found.begin(), found.end());
      numbers.resize(all.size(), basket + 1);
      for (Count place = 1; place <= found.size(); ++place) places.push_back(place);
    };
    if (search->by_score) add(suggestions, search->by_score->run(baskets[basket], top, fill));
    if (search->by_rule) add(ranks, search->by_rule->run(baskets[basket], top));
  }
  {
    const std::lock_guard lock(idle_mutex);
    idle.push_back(std::move(search));
  }
  Frame frame;
  frame.columns.push_back({"basket", std::move(numbers)});
  frame.columns.push_back({"rank", std::move(places)});
  if (by_score) describe(suggestions, frame);
  for (const Column& column : ranked.columns) frame.columns.push_back(pick_rows(column, ranks));
  return frame;
}

Count Recommender::Storage::send(const ItemLists& baskets, std::size_t top, bool fill,
                                 const FrameSink& sink, Context& context) const {
  check_top(top);
  context.begin_phase("recommending");
  const auto suggest_run = [&](Run run, unsigned worker) {
    if (worker == 0) {
      context.set_fraction(static_cast<double>(run.first) / static_cast<double>(baskets.size()));
    }
    return suggest(baskets, run.first, run.end, top, fill);
  };
  // A score ranks every item, so a long list for each basket must not make a frame huge.
  constexpr std::size_t kUsualTop = 64;
  const std::size_t listed = by_score && fill ? std::min(top, item_count()) : 0;
  const std::size_t length = tuning::kBasketsPerTask * kUsualTop / std::max(listed, kUsualTop);
  Count served = 0;
  FrameJoiner out(sink, context);
  rules::map_runs_in_order(
      baskets.size(), std::max<std::size_t>(length, 1), context, suggest_run, [&](Frame frame) {
        served += static_cast<Count>(std::ranges::count(frame.get<Buffer<Count>>("rank"), 1));
        out.add(std::move(frame));
      });
  out.finish(suggest(baskets, 0, 0, top, fill));
  return served;
}

Recommender::Recommender(const Source& source, const RuleOptions& options, Context& context,
                         Ranking ranking) {
  const bool has_threshold = resolve_threshold(options.threshold, source).has_value();
  const bool has_counts = has_threshold || source.data() != nullptr;
  if (ranking == Ranking::kScore && !has_counts) {
    throw UsageError(compose("{@by=score} needs the baskets or a threshold"));
  }
  const auto made = std::make_shared<Storage>();
  made->by_score =
      ranking == Ranking::kScore || (!has_threshold && has_counts && !selects_rules(options));
  const rules::RulePlan plan = plan_suggestions(source, options, made->by_score, context);
  made->dictionary = source.dictionary();
  made->basket_count = source.basket_count();
  made->heads = allowed_heads(made->dictionary, plan);
  made->heads_are_named = names_heads(plan);
  storage_ = made;

  if (!made->by_score) {
    Frame found;
    made->stats =
        rules::RuleFinder(source, plan, context).run(plan.min_confidence, [&](Frame&& frame) {
          append_frame(found, frame);
        });
    context.begin_phase("indexing rules");
    Stopwatch watch;
    made->ranked = as_reasons(std::move(found), made->heads);
    made->index_rules(context);
    made->stats.phases.push_back({"indexing rules", watch.lap()});
    return;
  }

  Stopwatch watch;
  made->stats.min_count =
      has_threshold ? plan.min_count
                    : choose_pair_min_count(
                          source, {.budget = kPairBudget, .without = plan.without}, context);
  made->stats.threshold_chosen = !has_threshold && made->stats.min_count > 1;
  made->stats.prune = Prune::kNone;
  made->measures = plan.measures;
  recommend::ScorePlan scores{.min_count = made->stats.min_count,
                              .by_size = !has_threshold,
                              .usable = std::vector<char>(made->dictionary.size(), 1),
                              .heads = made->heads,
                              .pair_bodies = std::min(plan.max_size, source.stored_max_size()) > 2};
  for (const Item item : plan.without) scores.usable[item] = 0;
  scores.usable.resize(made->item_count());
  made->scores = recommend::learn_scores(source, scores, context);
  made->stats.found = made->stats.listed = static_cast<Count>(std::ranges::count_if(
      made->scores.links, [](const ScoreModel::Link& link) { return link.merit != 0; }));
  made->stats.phases.push_back({"learning scores", watch.lap()});
}

Count Recommender::recommend(const ItemLists& baskets, std::size_t top, const FrameSink& sink,
                             Context& context) const {
  return storage_->send(baskets, top, true, sink, context);
}

Frame Recommender::recommend(const ItemLists& baskets, std::size_t top) const {
  check_top(top);
  return storage_->suggest(baskets, 0, baskets.size(), top, true);
}

Count Recommender::recommend_for_items(std::size_t top, const FrameSink& sink,
                                       Context& context) const {
  ItemLists baskets;
  for (Item item = 0; item < storage_->item_count(); ++item) baskets.push_back({&item, 1});
  const auto lead_with_body = [&](Frame&& frame) {
    constexpr std::size_t kBody = 3;
    frame.columns[0] = std::move(frame.columns[kBody]);
    frame.columns.erase(frame.columns.begin() + kBody);
    sink(std::move(frame));
  };
  return storage_->send(baskets, top, false, lead_with_body, context);
}

const RuleStats& Recommender::stats() const { return storage_->stats; }
const Dictionary& Recommender::dictionary() const { return storage_->dictionary; }
bool Recommender::ranks_by_score() const { return storage_->by_score; }

bool Recommender::may_suggest(std::optional<Item> item) const {
  return item ? storage_->heads[*item] != 0 : !storage_->heads_are_named;
}

TranslatedBaskets translate_baskets(const Dataset& baskets, const Dictionary& target) {
  TranslatedBaskets translated;
  std::vector<std::optional<Item>> numbers;
  for (Item item = 0; item < baskets.dictionary().size(); ++item) {
    if (!numbers.emplace_back(target.find(baskets.dictionary().key(item)))) {
      translated.unknown.push_back(item);
    }
  }
  ItemLists& lists = translated.baskets;
  for (std::size_t row = 0; row < baskets.row_count(); ++row) {
    for (const Item item : baskets.baskets()[row]) {
      if (const std::optional<Item> number = numbers[item]) lists.items.push_back(*number);
    }
    lists.offsets.push_back(lists.items.size());
  }
  return translated;
}

}  // namespace tallyset
