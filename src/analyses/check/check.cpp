#include "tallyset/check.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "analyses/chance/size_model.hpp"
#include "analyses/check/recount.hpp"
#include "analyses/rules/measures.hpp"
#include "base/runs.hpp"
#include "base/text.hpp"
#include "tallyset/bundles.hpp"
#include "tallyset/error.hpp"
#include "theory/tails.hpp"

namespace tallyset {
namespace {

using check::Condition;
using check::Known;
using check::Recounter;

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t kFindingsPerTask = 256;

enum class Verdict : std::uint8_t { kHeld, kFailed, kOpen };
constexpr std::array kVerdictNames{"held", "failed", "open"};

/// One finding on the other baskets.
struct Measured {
  Known count;
  /// Confidence and lift, or what independent items and basket size lead one to expect and
  /// a bundle's pair lift.
  std::array<double, 3> reals{kUndefined, kUndefined, kUndefined};
  Verdict verdict = Verdict::kOpen;
};

bool is_significant(double log_p) { return log_p <= std::log(kCheckLevel); }

/// Whether `count` of `trials` is significantly above `rate`, or else below it.
bool departs(Count count, Count trials, double rate, bool above) {
  if (trials == 0 || std::isnan(rate)) return false;
  if (rate <= 0) return above && count > 0;
  if (rate >= 1) return !above && count < trials;
  return is_significant(above ? statistics::log_binomial_greater(trials, rate, count)
                              : statistics::log_binomial_less(trials, rate, count));
}

Verdict verdict_of(bool beats_chance, bool is_weaker) {
  if (beats_chance) return Verdict::kHeld;
  return is_weaker ? Verdict::kFailed : Verdict::kOpen;
}

/// The baskets that would hold all of some independent items, or two or more of them.
double expected_of_independent(ItemSpan items, const Source& source, bool two_or_more) {
  std::vector<Count> counts;
  const auto total = static_cast<double>(source.basket_count());
  double all = total;
  for (const Item item : items) {
    all *= static_cast<double>(counts.emplace_back(source.dictionary().counts()[item])) / total;
  }
  return two_or_more ? expected_two_or_more(counts, source.basket_count()) : all;
}

bool holds_bundles(const Frame& frame) { return frame.find("pair_count") != nullptr; }

double real_at(const Frame& frame, std::string_view name, std::size_t record) {
  return frame.find(name) != nullptr ? frame.get<Buffer<double>>(name)[record] : kUndefined;
}

/// Counts are nullable only where an index may leave them open, so that all frames are alike.
Column count_column(std::span<const Measured> measured, bool nullable) {
  Buffer<Count> counts;
  Buffer<std::int64_t> integers;
  for (const Measured& each : measured) {
    if (nullable) {
      integers.push_back(each.count ? static_cast<std::int64_t>(*each.count) : kNoInteger);
    } else {
      counts.push_back(each.count.value_or(0));
    }
  }
  return nullable ? Column{"check_count", std::move(integers)}
                  : Column{"check_count", std::move(counts)};
}

Column real_column(std::string name, std::span<const Measured> measured, std::size_t which) {
  Buffer<double> reals;
  for (const Measured& each : measured) reals.push_back(each.reals.at(which));
  return {std::move(name), std::move(reals)};
}

}  // namespace

class Checker::Work {
 public:
  Work(Findings findings, const Source& other, Context& context)
      : findings_(std::move(findings)),
        other_(other),
        context_(context),
        recounters_(context.threads()),
        tally_{.baskets = other.basket_count()} {}

  [[nodiscard]] const CheckTally& tally() const { return tally_; }

  void add_columns(Frame& frame) {
    const bool of_rules = frame.find("then") != nullptr && frame.find("if_not") != nullptr;
    if (!of_rules && (frame.find("items") == nullptr || frame.find("expected") == nullptr)) {
      throw UsageError("only rules, bundles and dependences can be checked on other baskets");
    }
    std::erase_if(frame.columns,
                  [](const Column& each) { return each.name.starts_with("check_"); });
    const bool by_size = frame.find("expected_for_size") != nullptr;
    if (by_size && !sizes_ && other_.size_classes(context_) != nullptr) {
      const Count known = other_.data() != nullptr ? 0 : other_.stored_min_count();
      sized_items_ = other_.dictionary().frequent_size(known);
      sizes_.emplace(*other_.size_classes(context_), other_.dictionary(), sized_items_, context_);
    }
    std::vector<Measured> measured(frame.size());
    for_each_run(frame.size(), kFindingsPerTask, context_, [&](Run run, unsigned worker) {
      std::optional<Recounter>& recounter = recounters_[worker];
      if (!recounter) recounter.emplace(findings_.dictionary, other_, context_);
      for (std::size_t at = run.first; at < run.end; ++at) {
        measured[at] =
            of_rules ? check_rule(frame, at, *recounter) : check_set(frame, at, *recounter);
      }
    });

    Words verdicts;
    const std::array totals{&tally_.held, &tally_.failed, &tally_.open};
    for (const Measured& each : measured) {
      verdicts.emplace_back(kVerdictNames.at(static_cast<std::size_t>(each.verdict)));
      ++*totals.at(static_cast<std::size_t>(each.verdict));
    }
    auto& columns = frame.columns;
    columns.push_back(count_column(measured, other_.data() == nullptr));
    columns.push_back(real_column(of_rules ? "check_confidence" : "check_expected", measured, 0));
    if (of_rules || by_size) {
      columns.push_back(
          real_column(of_rules ? "check_lift" : "check_expected_for_size", measured, 1));
    }
    if (holds_bundles(frame)) columns.push_back(real_column("check_pair_lift", measured, 2));
    columns.push_back({"check_result", std::move(verdicts)});
  }

 private:
  /// The model of basket sizes, if the finding had to beat it and it knows these items.
  [[nodiscard]] const SizeModel* sizes_for(const Frame& frame, std::size_t record,
                                           const Condition& items) const {
    const auto is_known = [&](Item item) { return item < sized_items_; };
    const bool applies = sizes_ && !std::isnan(real_at(frame, "expected_for_size", record)) &&
                         std::ranges::all_of(items.present, is_known) &&
                         std::ranges::all_of(items.absent, is_known);
    return applies ? &*sizes_ : nullptr;
  }

  Measured check_rule(const Frame& frame, std::size_t record, Recounter& recounter) const {
    const auto items = [&](std::string_view name) { return frame.get<ItemLists>(name)[record]; };
    const Condition body = recounter.translate(items("if"), items("if_not"));
    const Condition head = recounter.translate(items("then"), items("then_not"));
    const Condition both = body.with(head);
    const Known count = recounter.count(both);
    const Known body_count = recounter.count(body);
    const Known head_count = recounter.count(head);
    if (!count || !body_count || !head_count) return {count};
    const statistics::TwoByTwo table{tally_.baskets, *body_count, *head_count, *count};
    const rules::Margins margins{static_cast<double>(table.total), static_cast<double>(table.first),
                                 static_cast<double>(table.second),
                                 static_cast<double>(table.both)};
    const double lift = real_at(frame, "lift", record);
    const bool above = lift >= 1;
    bool holds = lift != 1 && is_significant(above ? statistics::log_fisher_greater(table)
                                                   : statistics::log_fisher_less(table));
    if (const SizeModel* const sizes = holds ? sizes_for(frame, record, both) : nullptr) {
      const Expectation expected = sizes->expected(body.event(), head.event(), table);
      holds = is_significant(above ? log_p_above(table, expected) : log_p_below(table, expected));
    }
    // A rule also grows weaker when its head becomes as common everywhere else.
    const double head_share = margins.head / margins.total;
    const bool is_weaker =
        departs(*count, *body_count, real_at(frame, "confidence", record), !above) ||
        departs(*count, *body_count, std::min(lift * head_share, 1.0), !above);
    return {count,
            {rules::measure_value(Measure::kConfidence, margins),
             rules::measure_value(Measure::kLift, margins)},
            verdict_of(holds, is_weaker)};
  }

  Measured check_set(const Frame& frame, std::size_t record, Recounter& recounter) const {
    const Condition set = recounter.translate(frame.get<ItemLists>("items")[record]);
    const bool is_bundle = holds_bundles(frame);
    const bool is_possible = is_bundle ? set.present.size() >= 2 : !set.impossible;
    const auto total = static_cast<double>(tally_.baskets);
    Measured result{is_bundle ? recounter.count_two_or_more(set.present) : recounter.count(set)};
    double& expected = result.reals[0];
    double& for_size = result.reals[1];
    expected = is_possible ? expected_of_independent(set.present, other_, is_bundle) : 0;
    if (const SizeModel* const sizes = sizes_for(frame, record, set)) {
      for_size = 0;
      if (is_possible) {
        for_size =
            is_bundle ? sizes->expected_two_or_more(set.present) : sizes->expected(set.event());
      }
    }
    if (is_bundle) judge_by_pairs(frame, record, set, recounter, result);
    if (is_bundle || !result.count) return result;

    const auto found = static_cast<double>(frame.get<Buffer<Count>>("count")[record]);
    const bool by_entropy = findings_.by_entropy;
    const bool above = found > real_at(frame, by_entropy ? "estimate" : "expected", record);
    const auto beats = [&](double chance) {
      return departs(*result.count, tally_.baskets, chance / total, above);
    };
    const bool holds = by_entropy ? is_possible && beats(recounter.estimate(set.present))
                                  : beats(expected) && (std::isnan(for_size) || beats(for_size));
    const double rate = found / static_cast<double>(findings_.basket_count);
    result.verdict = verdict_of(holds, departs(*result.count, tally_.baskets, rate, !above));
    return result;
  }

  /// A large family gathers in fewer baskets than chance would scatter it over, so its count says
  /// little. Its average pair is tested instead.
  void judge_by_pairs(const Frame& frame, std::size_t record, const Condition& bundle,
                      Recounter& recounter, Measured& result) const {
    const SizeModel* const sizes = sizes_for(frame, record, bundle);
    const auto total = static_cast<double>(tally_.baskets);
    double meetings = 0;
    double expected = 0;
    for (std::size_t first = 0; first < bundle.present.size(); ++first) {
      for (std::size_t second = 0; second < first; ++second) {
        const Condition pair{{bundle.present[first], bundle.present[second]}, {}};
        const Known count = recounter.count(pair);
        if (!count) return;
        meetings += static_cast<double>(*count);
        expected +=
            std::max(expected_of_independent(pair.present, other_, false),
                     sizes != nullptr ? sizes->expected(pair.present[0], pair.present[1]) : 0);
      }
    }
    const auto size = static_cast<double>(frame.get<ItemLists>("items")[record].size());
    const double pairs = size * (size - 1) / 2;
    const auto average = static_cast<Count>(std::llround(meetings / pairs));
    const double rate =
        real_at(frame, "pair_count", record) / static_cast<double>(findings_.basket_count);
    result.reals[2] = expected > 0 ? meetings / expected : kUndefined;
    result.verdict = verdict_of(departs(average, tally_.baskets, expected / pairs / total, true),
                                departs(average, tally_.baskets, rate, false));
  }

  Findings findings_;
  const Source& other_;
  Context& context_;
  std::vector<std::optional<Recounter>> recounters_;
  /// Made on first need, for the first `sized_items_` items.
  std::optional<SizeModel> sizes_;
  std::size_t sized_items_ = 0;
  CheckTally tally_;
};

Checker::Checker(Findings findings, const Source& other, Context& context)
    : work_(std::make_unique<Work>(std::move(findings), other, context)) {
  if (other.basket_count() == 0) throw DataError("the check data holds no baskets");
}

Checker::~Checker() = default;

void Checker::add_columns(Frame& findings) { work_->add_columns(findings); }

const CheckTally& Checker::tally() const { return work_->tally(); }

std::string CheckTally::text() const {
  std::string text = "on " + count_of(baskets, "other basket") + ", " + std::to_string(held) +
                     " of " + std::to_string(held + failed + open) + " held";
  if (failed > 0) text += (open > 0 ? ", " : " and ") + std::to_string(failed) + " failed";
  if (open > 0) text += " and " + std::to_string(open) + " had too little evidence to tell";
  return text;
}

}  // namespace tallyset
