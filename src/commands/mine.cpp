#include "tallyset/mine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>

#include "analyses/tables/cell_tables.hpp"
#include "base/aligned_text.hpp"
#include "base/text.hpp"
#include "commands/command.hpp"
#include "commands/shared_options.hpp"
#include "search/ranking/ordered_sets.hpp"
#include "search/ranking/set_frames.hpp"
#include "tallyset/sizes.hpp"
#include "tallyset/value.hpp"
#include "write/frame_writer.hpp"

namespace tallyset {
namespace {

/// The entries that a search by value may read before it raises a threshold that nobody gave: some
/// seconds' worth, or about one when the number of sets was not chosen either, and so many passes
/// over the data besides.
constexpr Count kValueBudget = 2'000'000'000;
constexpr Count kDefaultValueBudget = 200'000'000;
constexpr Count kValuePasses = 200;

/// Stops a search whose result no longer fits the screen.
struct ScreenFull {};

bool parse_by_value(std::string_view name) {
  if (name != "count" && name != "value") {
    throw UsageError("sets are ranked by count or value, not " + quote(name));
  }
  return name == "value";
}

std::string bound_text(Count bound) {
  return bound == std::numeric_limits<Count>::max() ? ">1e19" : std::to_string(bound);
}

/// The last two columns bound the candidates of the next level and of all later ones.
std::string levels_text(const std::vector<LevelStats>& levels) {
  if (levels.empty()) return {};
  std::vector<TableRow> rows = {{"level", "counted", "tested", "free", "seconds",
                                 "Kruskal-Katona next", "Kruskal-Katona rest"}};
  for (const LevelStats& level : levels) {
    if (level.size == 0) continue;
    rows.push_back({std::to_string(level.size), std::to_string(level.counted),
                    std::to_string(level.candidates), std::to_string(level.free),
                    fmt::format("{:.3f}", level.seconds),
                    bound_text(kruskal_katona_bound(level.free, level.size)),
                    bound_text(kruskal_katona_total(level.free, level.size))});
  }
  return table_text(rows, std::vector(rows[0].size(), Align::kRight));
}

/// Such as "the top 50 closed sets of 2 or more items".
Message describe_result(const MinePlan& plan, const std::string& sets, bool by_value) {
  const SearchOptions& search = plan.search;
  const bool cut = plan.top && sets == std::to_string(*plan.top);
  std::string text = fmt::format(
      "{}{} {} set{}", cut ? "the top " : "", sets,
      search.kind == Kind::kNdi ? "non-derivable" : kind_name(search.kind), sets == "1" ? "" : "s");
  if (search.max_size == search.min_size) {
    text += " of " + count_of(search.max_size, "item");
  } else if (search.max_size != kUnlimited) {
    text += fmt::format(" of {} to {}", search.min_size, count_of(search.max_size, "item"));
  } else if (search.min_size > 1) {
    text += fmt::format(" of {} or more items", search.min_size);
  }
  if (search.border != Border::kNone) {
    text += fmt::format(", border included ({})", border_name(search.border));
  }
  if (by_value) text += ", by value";
  if (!cut || !plan.top_by_default) return text;
  return text + compose(" ({@min-count}, {@min-support} or {@top} gives more)");
}

class MineCommand final : public Command {
 public:
  void declare(Description& description) override {
    description.writes = Writes::kItemsets;
    description.paragraphs = {
        "With no threshold, it lists the 50 commonest sets of two or more items. The default kind, "
        "the non-derivable itemsets, leaves out every set whose count follows from its subsets'."};
    description.examples = {
        {"shop.csv", "The 50 commonest combinations."},
        {"shop.csv -s 1% --kind closed -o closed.csv",
         "The closed sets that are in at least 1% of the baskets."},
        {"shop.csv --top 10 --with 'whole milk'", "What goes with one item."},
        {"orders.csv --id order --item product --value price --by value", "What earns most."},
        {"chess.dat -c 1000 --kind frequent --count", "How many, without listing them."}};
    add_source(description);
    OptionTable& table = description.options;
    table.group("Which sets");
    add_search_options(table, options_);
    table
        .add("by", "MEASURE", by_value_, parse_by_value,
             "Rank by count (the default) or by value, for which {@kind} defaults to closed.")
        .one_of("count value");
    table.group("What to show");
    table.flag("sort", options_.sort, "List by falling count, then size and label order.");
    table.flag("count", options_.count, "Give only the number of sets, exact however large.");
    table.flag("bounds", options_.bounds,
               "Add the lower and upper bound that each set's subsets imply, at {@depth}.");
    table.flag("cells", cells_, "Add each set's contingency table.");
  }

  void check(const OptionTable& options) override {
    if (by_value_ && !options.given("kind")) options_.kind = Kind::kClosed;
    check_mine_options(options_);
    if (options_.count && (options_.bounds || cells_)) {
      throw UsageError(compose("{@count} lists no sets, so it takes no {@bounds} or {@cells}"));
    }
  }

  void run(CommandRun& run) override {
    const Source& source = run.source();
    if (by_value_) require_values(source);
    plan_ = plan_mining(source, options_, run.context());
    const std::string sets = options_.count ? count(run) : list(run);
    run.add_stats(stats_);
    if (stats_.phases.empty()) run.end_phase("search and write");
    if (run.wants_stats()) run.add_stats_text(levels_text(stats_.levels));
    run.fact("kind", Message(kind_name(plan_.search.kind)));
    run.fact("top", limit_fact(plan_.top.value_or(kUnlimited)));
    if (sets == "0") run.explain_empty_result(empty_result_hint(source, plan_));
    run.found(run.note_threshold(plan_.search.min_count, source.basket_count(), threshold_chosen_) +
              "; " + describe_result(plan_, sets, by_value_ && !options_.count));
  }

 private:
  /// These return the number of sets, in decimal.
  std::string count(CommandRun& run) {
    SetCounts counts = count_sets(run.source(), plan_, run.context(),
                                  run.wants_stats() ? Detail::kBySize : Detail::kTotal);
    run.write_count(counts.total);
    std::vector<TableRow> rows = {{"size", "sets"}};
    for (std::size_t size = plan_.search.min_size; size < counts.by_size.size(); ++size) {
      rows.push_back({std::to_string(size), counts.by_size[size]});
    }
    run.add_stats_text(table_text(rows, {Align::kRight, Align::kRight}));
    stats_ = std::move(counts.stats);
    return counts.total;
  }

  std::string list(CommandRun& run) {
    const Source& source = run.source();
    if (Sink* const lines = cells_ ? nullptr : run.output().sets(source, plan_.search)) {
      if (by_value_) {
        send_lines(rank_by_value(run), *lines, run.context());
      } else {
        stats_ = mine(source, plan_, *lines, run.context());
      }
      return std::to_string(run.output().end_records().sent);
    }
    try {
      return std::to_string(send_frames(run));
    } catch (const ScreenFull&) {
      const Count shown = run.output().end_records().shown;
      SetCounts counts = count_sets(source, plan_, run.context(), Detail::kTotal);
      run.warn_of_screenful(shown, counts.total + " sets");
      if (!plan_.sort && !by_value_)
        run.hint(compose("{@top=K} or {@sort} shows the most frequent ones first"));
      stats_ = std::move(counts.stats);
      return counts.total;
    }
  }

  /// For a format without columns.
  static void send_lines(const Frame& ranked, Sink& lines, Context& context) {
    Itemsets sets{ranked.get<ItemLists>("items"), ranked.get<Buffer<Count>>("count")};
    Buffer<std::uint32_t> positions(ranked.size());
    std::iota(positions.begin(), positions.end(), 0);
    sets_at(std::move(sets), std::move(positions))->replay(lines, context);
  }

  Frame rank_by_value(CommandRun& run) {
    const Source& source = run.source();
    Context& context = run.context();
    if (!resolve_threshold(options_.threshold, source)) {
      const Count budget = (plan_.top_by_default ? kDefaultValueBudget : kValueBudget) +
                           kValuePasses * source.data()->baskets().items.size();
      auto [sets, min_count] =
          top_sets_by_value_within(source, plan_.search, *plan_.top, budget, context);
      threshold_chosen_ = min_count > plan_.search.min_count;
      plan_.search.min_count = min_count;
      if (threshold_chosen_) {
        run.warn(
            compose("sets in fewer than {} baskets were too many to search, and some may be "
                    "worth more; a lower {@min-count} or a {@max-size} searches them",
                    min_count));
      }
      return std::move(sets);
    }
    if (plan_.top && plan_.search.border == Border::kNone) {
      return top_sets_by_value(source, plan_.search, *plan_.top, context);
    }
    // With every set wanted, or a border, no bound on value helps. Sorting settles the ties.
    ValueRanking ranking(plan_.top.value_or(kUnlimited), context);
    Valuer valuer(source, context);
    const auto add = [&](Frame&& frame) {
      valuer.add_column(frame);
      ranking.add(frame);
    };
    stats_ = mine_frames(source, {.search = plan_.search, .sort = true}, add, context);
    return ranking.take();
  }

  Count send_frames(CommandRun& run) {
    const Source& source = run.source();
    Context& context = run.context();
    Count sets = 0;
    FrameSink out = [&, records = run.records(plan_.top.has_value())](Frame&& frame) {
      sets += frame.size();
      // People get the items last, since their width varies most.
      if (run.for_people()) std::ranges::rotate(frame.columns, frame.columns.begin() + 1);
      records(std::move(frame));
      if (run.output().is_full()) throw ScreenFull();
    };
    if (cells_) out = with_cell_tables(source, run.for_program(), std::move(out), context);
    if (!by_value_) out = with_values(source, std::move(out), context);

    if (by_value_) {
      out(rank_by_value(run));
    } else if (run.output().audience() == Audience::kMemory) {
      Itemsets found = collect_sets(source, plan_, context);
      stats_ = std::move(found.stats);
      context.require_memory(found.counts.size() * sizeof(double), "the supports");
      out(sets_frame(std::move(found), source.basket_count(), options_.bounds));
    } else {
      MinePlan shown = plan_;
      // A screen needs only the head of a sorted result.
      if (run.output().is_screen() && plan_.sort) shown.top = kWholeTableRecords + 1;
      stats_ = mine_frames(source, shown, out, context);
    }
    return sets;
  }

  MineOptions options_;
  bool by_value_ = false;
  bool threshold_chosen_ = false;
  bool cells_ = false;
  MinePlan plan_;
  SearchStats stats_;
};

}  // namespace

std::unique_ptr<Command> mine_command() { return std::make_unique<MineCommand>(); }

}  // namespace tallyset
