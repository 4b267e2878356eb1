#include "search/ranking/top.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

#include "base/tuning.hpp"
#include "search/ranking/best_sets.hpp"
#include "search/ranking/ladder.hpp"
#include "search/ranking/top_trials.hpp"

namespace tallyset {
namespace {

/// The least and the most by which a guess lowers the odds of a trial.
constexpr double kGentlest = 1.5;
constexpr double kBoldest = 4;
/// A forecast rests on at least this many sets.
constexpr std::size_t kTellingSets = 100;

/// Whether raising the threshold only drops the sets below it. A maximal set or an infrequent
/// border changes with the threshold, which must then stay.
bool nests_by_threshold(const SearchOptions& options) {
  return options.kind != Kind::kMaximal && !has_infrequent_sets(options.border);
}

/// Finds the count of the last wanted set by searching at trial thresholds. A search that lists too
/// little moves the trial down, and one that lists too much is stopped and moves it up.
class TopSearch {
 public:
  TopSearch(const Source& source, const SearchOptions& options, std::size_t wanted,
            Context& context)
      : source_(source),
        options_(options),
        wanted_(wanted),
        context_(context),
        ranks_(source.dictionary()) {
    if (source.data() == nullptr) return;
    const std::vector<Item> spare = spare_twins(*source.data(), options, wanted, context);
    options_.without.insert(options_.without.end(), spare.begin(), spare.end());
    has_spare_twins_ = !spare.empty();
  }

  OrderedResult run() {
    const Count floor = options_.min_count;
    if (!nests_by_threshold(options_)) return search_whole(floor);
    const Ladder ladder(highest_count());
    // At `too_high` there are fewer sets than wanted, and at `enough`, once it is not 0, no fewer.
    Count too_high = count_ceiling() + 1;
    Count enough = 0;
    if (too_high <= floor) return search_whole(floor);
    Count trial = with_few_pairs(first_trial(ladder, too_high), too_high);
    double factor = 1;
    while (true) {
      BestSets best(wanted_, ranks_, context_);
      if (!best.offer(source_, at(trial), intake(budget()))) {
        enough = best.least_count();
      } else if (best.full() || trial == floor) {
        return finish(best);
      } else {
        factor = step(best.held().size());
        if (best.held().size() >= kTellingSets && open_size() <= 3) {
          factor = forecast(best.held(), trial, ladder);
        }
        too_high = trial;
      }
      if (enough + 1 >= too_high) return search_tie(enough);
      trial = enough != 0 ? ladder.between(enough, too_high)
                          : with_few_pairs(ladder.below(too_high, factor, floor), too_high);
    }
  }

 private:
  static OrderedResult finish(BestSets& best) {
    SearchStats stats = best.stats();
    return {std::move(best).finish(), std::move(stats)};
  }

  [[nodiscard]] SearchOptions at(Count min_count) const {
    SearchOptions options = options_;
    options.min_count = min_count;
    return options;
  }

  [[nodiscard]] BestSets::Intake intake(std::size_t budget) const {
    return {.min_size = options_.min_size, .max_size = options_.max_size, .budget = budget};
  }

  [[nodiscard]] std::size_t budget() const {
    constexpr std::size_t kSetsPerWanted = 6;
    return std::min(wanted_, kUnlimited / (2 * kSetsPerWanted)) * kSetsPerWanted +
           tuning::kTopTrialSets;
  }

  [[nodiscard]] Count highest_count() const {
    Count highest = source_.basket_count();
    for (const Item item : options_.with) {
      highest = std::min(highest, source_.dictionary().counts()[item]);
    }
    return highest;
  }

  /// The items that a set needs beyond those of `with`.
  [[nodiscard]] std::size_t open_size() const {
    return options_.min_size - std::min(options_.min_size, options_.with.size());
  }

  /// The last wanted set's count is at most this. So many sets of the least size or more must draw
  /// on some number of items, and no set is more frequent than its rarest item.
  [[nodiscard]] Count count_ceiling() const {
    const std::span<const Count> counts = source_.dictionary().counts();
    const std::size_t items = std::max<std::size_t>(options_.min_size, std::bit_width(wanted_ - 1));
    if (items == 0) return highest_count();
    return items > counts.size() ? lowest_count() : std::min(highest_count(), counts[items - 1]);
  }

  /// With too few items for the wanted sets, every set is wanted.
  [[nodiscard]] Count lowest_count() const { return std::min(highest_count(), options_.min_count); }

  [[nodiscard]] Count first_trial(const Ladder& ladder, Count too_high) const {
    const std::span<const Count> counts = source_.dictionary().counts();
    Count trial = ladder.below(too_high, step(0), options_.min_count);
    if (options_.with.empty() && options_.min_size <= 2 && !counts.empty()) {
      // On sparse data a pair is much rarer than its items, so start where as many items as
      // wanted sets are frequent. On dense data that would give far too many.
      const Count by_items = counts[std::min(wanted_, counts.size()) - 1];
      if (trial < source_.basket_count() / 4) {
        trial = std::clamp(std::max(by_items, trial / 8), options_.min_count, trial);
      }
    }
    return trial;
  }

  /// A search counts and keeps all frequent pairs before it lists any, so no budget can stop it.
  [[nodiscard]] Count with_few_pairs(Count trial, Count too_high) const {
    if (source_.data() == nullptr || has_spare_twins_) return trial;
    const Count safe =
        count_with_few_pairs(*source_.data(), options_.with, trial, budget() / 2, context_);
    return std::min(safe, too_high - 1);
  }

  /// How far to lower the trial after finding only `found` sets. A search for large sets does much
  /// work before it lists any, which no budget stops, so it goes down gently.
  [[nodiscard]] double step(std::size_t found) const {
    if (open_size() > 3) return kGentlest;
    const double shortfall = static_cast<double>(wanted_) / static_cast<double>(found + 1);
    return std::clamp(kGentlest * std::sqrt(shortfall), kGentlest, kBoldest);
  }

  /// The same from the counts of all the sets at `trial`. The number of sets is taken to grow as a
  /// power of the odds, the one that holds over the lower half of these counts.
  [[nodiscard]] double forecast(const HeldSets& held, Count trial, const Ladder& ladder) const {
    // Falling short costs another search, so aim past the mark, and more so the further off it is.
    constexpr double kMargin = 1.1;
    constexpr double kReach = 1.2;
    const auto [middle, above] = held.cut((held.size() + 1) / 2);
    const Count higher = middle + 1;
    const auto sets = static_cast<double>(held.size());
    const double power =
        std::log(sets / static_cast<double>(above + 1)) / std::log(ladder.gap(trial, higher));
    const double shortfall = kMargin * std::pow(static_cast<double>(wanted_) / sets, kReach);
    return std::min(2 * kBoldest, std::pow(shortfall, 1 / power));
  }

  OrderedResult search_whole(Count min_count) {
    BestSets best(wanted_, ranks_, context_);
    best.offer(source_, at(min_count), intake(kUnlimited));
    return finish(best);
  }

  /// The last wanted set has this very count, and too many others have it too. The smaller ones
  /// win, so they are sought a size at a time.
  OrderedResult search_tie(Count count) {
    BestSets best(wanted_, ranks_, context_);
    best.offer(source_, at(count + 1), intake(kUnlimited));
    const std::size_t largest = std::min(options_.max_size, source_.dictionary().size());
    std::size_t width = 1;
    for (std::size_t size = std::max(options_.min_size, options_.with.size());
         !best.full() && size <= largest;) {
      const std::size_t held = best.held().size();
      const std::size_t last = std::min(largest, size + width - 1);
      best.offer(source_, at(count), {.min_size = size, .max_size = last, .max_count = count});
      size = last + 1;
      // Closed sets may skip many sizes.
      width =
          best.held().size() == held && options_.kind == Kind::kClosed ? width + (size + 7) / 8 : 1;
    }
    return finish(best);
  }

  const Source& source_;
  SearchOptions options_;
  std::size_t wanted_;
  Context& context_;
  LabelRanks ranks_;
  bool has_spare_twins_ = false;
};

}  // namespace

OrderedResult top_sets(const Source& source, const SearchOptions& options, std::size_t wanted,
                       Context& context) {
  return TopSearch(source, options, wanted, context).run();
}

}  // namespace tallyset
