#include "analyses/chance/size_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analyses/chance/step_rates.hpp"
#include "base/real.hpp"

// NOLINTBEGIN(*-member-init): of a BySize only the first steps_ numbers are written and read.
namespace tallyset {
namespace {

using statistics::TwoByTwo;

constexpr double kTiny = 1e-300;
constexpr std::size_t kItemsPerTask = 1024;
/// So many standard deviations of error are ignored. The binomial's heavy tails and the margin in
/// the error itself make up for that, and where noise dominates no finding is lost to the error.
constexpr double kHarmlessError = 0.25;

/// The share of the room that is left when `taken` of `variance` is used up.
double room_left(double taken, double variance) {
  return std::max(0.0, 1 - taken / std::max(variance, kTiny));
}

/// A table's cell within its smallest margin.
struct Trials {
  Count trials;
  Count successes;
  double chance;
};

/// The successes rise and fall with `table.both`.
Trials within_smallest_margin(const TwoByTwo& table, double expected) {
  const auto [rare, common] = std::minmax(table.first, table.second);
  const Count lacking = table.total - common;
  if (rare <= lacking) return {rare, table.both, expected / std::max(1.0, real(rare))};
  const Count fewest = rare - lacking;
  return {lacking, table.both - fewest, (expected - real(fewest)) / std::max(1.0, real(lacking))};
}

}  // namespace

SizeModel::SizeModel(const SizeClasses& sizes, const Dictionary& dictionary, std::size_t item_count,
                     Context& context)
    : steps_(sizes.steps.size()) {
  const StepFit fit = fit_steps(sizes.steps, dictionary, context);
  variances_ = fit.variances;
  Count total = 0;
  for (std::size_t step = 0; step < steps_; ++step) {
    total += sizes.steps[step].baskets;
    baskets_.push_back(real(sizes.steps[step].baskets));
    mean_sizes_.push_back(real(sizes.steps[step].entries) / baskets_.back());
    item_variances_.push_back(fit.squared_variances[step] / std::max(variances_[step], kTiny));
  }
  prepare_errors(fit);
  context.require_memory(item_count * steps_ * sizeof(double), "the items' rates by basket size");
  rates_.resize(item_count * steps_);
  takes_room_.resize(item_count);
  context.parallel_for(
      (item_count + kItemsPerTask - 1) / kItemsPerTask, [&](std::size_t task, unsigned /*worker*/) {
        const std::size_t end = std::min(item_count, (task + 1) * kItemsPerTask);
        for (auto item = static_cast<Item>(task * kItemsPerTask); item < end; ++item) {
          write_step_rates(sizes, fit, item, std::span(rates_).subspan(item * steps_, steps_));
          takes_room_[item] =
              static_cast<char>(!dictionary.is_tag(item) && dictionary.counts()[item] < total);
        }
      });
}

double SizeModel::expected(Item first, Item second, double enough) const {
  const double* left = rates(std::min(first, second));
  const double* right = rates(std::max(first, second));
  const bool compete = takes_room_[first] != 0 && takes_room_[second] != 0;
  double sum = 0;
  for (std::size_t step = steps_; step-- > 0 && sum <= enough;) {
    const double unrelated = baskets_[step] * left[step] * right[step];
    const double own = left[step] * (1 - left[step]) + right[step] * (1 - right[step]);
    const double room = room_left((1 - left[step]) * (1 - right[step]),
                                  variances_[step] - own + item_variances_[step]);
    const double fits = mean_sizes_[step] >= 2 ? room : 0;
    sum += compete ? unrelated * fits : unrelated;
  }
  return sum;
}

std::size_t SizeModel::scale_by(std::span<const Event> events, ItemSpan Event::*kind,
                                BySize& baskets, BySize& complements, BySize& own) const {
  const bool present = kind == &Event::present;
  BySize pairs;
  std::fill_n(complements.begin(), steps_, 0);
  std::fill_n(pairs.begin(), steps_, 0);
  std::fill_n(own.begin(), steps_, 0);
  std::size_t taking = 0;
  for (const Event& event : events) {
    for (const Item item : event.*kind) {
      const double* rate = rates(item);
      if (takes_room_[item] == 0) {
        for (std::size_t step = 0; step < steps_; ++step) {
          baskets[step] *= present ? rate[step] : 1 - rate[step];
        }
        continue;
      }
      ++taking;
      for (std::size_t step = 0; step < steps_; ++step) {
        const double chance = present ? rate[step] : 1 - rate[step];
        baskets[step] *= chance;
        pairs[step] += complements[step] * (1 - chance);
        complements[step] += 1 - chance;
        own[step] += chance * (1 - chance);
      }
    }
  }
  // With equal rates r and variance d, the item after `before` others is drawn with its rate times
  // 1 - before (1 - r)^2 / (d - before r (1 - r)). Unequal rates enter by their means.
  const auto items = static_cast<double>(taking);
  for (std::size_t drawn = 1; drawn < taking; ++drawn) {
    const auto before = static_cast<double>(drawn);
    const double per_pair = 2 * before / (items * (items - 1));
    const double per_item = 2 / items;
    for (std::size_t step = 0; step < steps_; ++step) {
      const double used = before * (own[step] * per_item - item_variances_[step]);
      baskets[step] *= room_left(pairs[step] * per_pair, variances_[step] - used);
    }
  }
  return taking;
}

void SizeModel::spread(std::span<const Event> events, BySize& baskets) const {
  std::ranges::copy(baskets_, baskets.begin());
  BySize held;
  BySize held_variance;
  const auto taken =
      static_cast<double>(scale_by(events, &Event::present, baskets, held, held_variance));
  for (std::size_t step = 0; step < steps_ && mean_sizes_[step] < taken; ++step) baskets[step] = 0;
  if (std::ranges::all_of(events, &ItemSpan::empty, &Event::absent)) return;

  BySize lacked;
  BySize lacked_variance;
  scale_by(events, &Event::absent, baskets, lacked, lacked_variance);
  // The items that are present leave less room for the absent ones, which makes absence likelier.
  for (const Event& event : events) {
    for (const Item item : event.absent) {
      if (takes_room_[item] == 0) continue;
      for (std::size_t step = 0; step < steps_; ++step) {
        const double rate = rates(item)[step];
        const double variance =
            variances_[step] - held_variance[step] - rate * (1 - rate) + item_variances_[step];
        const double room =
            mean_sizes_[step] < taken + 1 ? 0 : room_left(held[step] * (1 - rate), variance);
        if (rate < 1) baskets[step] *= (1 - rate * room) / (1 - rate);
      }
    }
  }
}

double SizeModel::expected(const Event& event) const {
  BySize baskets;
  spread({&event, 1}, baskets);
  return sum(baskets);
}

double SizeModel::sum(const BySize& baskets) const {
  return std::accumulate(baskets.begin(), baskets.begin() + static_cast<std::ptrdiff_t>(steps_),
                         0.0);
}

// A product of rates crowds an event into the largest baskets. Items that are bought together are
// spread as each of them is, so the count beyond chance goes where the rarest of them leaves room.
void SizeModel::fit_to_count(const Event& event, Count count, BySize& baskets) const {
  BySize most;
  std::copy_n(baskets_.begin(), steps_, most.begin());
  for (const Item item : event.present) {
    for (std::size_t step = 0; step < steps_; ++step) {
      most[step] = std::min(most[step], baskets_[step] * rates(item)[step]);
    }
  }
  double chance = 0;
  double room = 0;
  for (std::size_t step = 0; step < steps_; ++step) {
    chance += baskets[step];
    if (baskets[step] > kTiny) room += most[step] - baskets[step];
  }
  const double share = std::clamp((real(count) - chance) / std::max(room, kTiny), 0.0, 1.0);
  for (std::size_t step = 0; step < steps_; ++step) {
    baskets[step] = baskets[step] > kTiny ? 1 - share + share * most[step] / baskets[step] : 0;
  }
}

Expectation SizeModel::expected(const Event& first, const Event& second, const TwoByTwo& table,
                                const Event& given) const {
  if (table.total == 0) return {};
  const std::array events{first, given, second};
  Spreads spreads;
  spread(std::span(events).subspan(1, 1), spreads.among);
  if (given.present.size() >= 2) {
    std::copy_n(spreads.among.begin(), steps_, spreads.factors.begin());
    fit_to_count(given, table.total, spreads.factors);
  } else {
    std::fill_n(spreads.factors.begin(), steps_, 1);
  }
  const auto model = [&](std::size_t from, std::size_t count, BySize& baskets) {
    if (count > 1) spread(std::span(events).subspan(from, count), baskets);
    for (std::size_t step = 0; step < steps_; ++step) baskets[step] *= spreads.factors[step];
    return sum(baskets);
  };
  const double among = model(1, 1, spreads.among);
  const double with_first = model(0, 2, spreads.with_first);
  const double with_second = model(1, 2, spreads.with_second);
  // Where the model cannot hold an event at all, it can rule out no count.
  const bool holds = with_first > kTiny && with_second > kTiny;
  const double lift =
      holds ? (model(0, 3, spreads.with_both) / with_first) * (among / with_second) : 1;
  const double independent = real(table.first) * real(table.second) / real(table.total);
  const Count fewest = std::max(table.first + table.second, table.total) - table.total;
  return {std::clamp(independent * lift, real(fewest), real(std::min(table.first, table.second))),
          holds ? independent * lift_error(first, second, given, spreads) : real(table.total)};
}

// Goes through the items, and keeps the baskets that hold none, one and more of those so far. The
// next item's rate falls in a line with the number held, which is exact for equal rates.
double SizeModel::expected_two_or_more(ItemSpan items) const {
  if (items.size() == 2) return expected(items[0], items[1]);
  double sum = 0;
  for (std::size_t step = 0; step < steps_; ++step) {
    double none = baskets_[step];
    double one = 0;
    // Of the items so far: the mean number held, its variance, and the part of that which is due to
    // the items that take room.
    double mean = 0;
    double variance = kTiny;
    double crowding = 0;
    for (const Item item : items) {
      const double rate = rates(item)[step];
      const double own = takes_room_[item] != 0 ? rate * (1 - rate) : 0;
      const double room = variances_[step] - crowding - own + item_variances_[step];
      const double slope = own * crowding / variance / std::max(room, 1e-9);
      const bool full = slope > 0 && mean_sizes_[step] < 2;
      const double first = none * std::min(1.0, rate + slope * mean);
      const double second = full ? 0 : one * std::clamp(rate - slope * (1 - mean), 0.0, 1.0);
      none -= first;
      one += first - second;
      sum += second;
      mean += rate;
      variance += rate * (1 - rate);
      crowding += own;
    }
  }
  return sum;
}

double log_p_above(const TwoByTwo& table, Expectation expected) {
  Trials within = within_smallest_margin(table, expected.count);
  const double noise =
      std::sqrt(std::max(0.0, real(within.trials) * within.chance * (1 - within.chance)));
  if (const double shift = expected.error - kHarmlessError * noise; shift > 0) {
    within = within_smallest_margin(table, expected.count + shift);
    if (within.chance >= 1) return 0;
  }
  // No model is so sure that a count it rules out has no chance at all.
  constexpr double kLeastChance = 1e-12;
  return statistics::log_binomial_greater(within.trials, std::max(within.chance, kLeastChance),
                                          within.successes);
}

double log_p_below(const TwoByTwo& table, Expectation expected) {
  return log_p_above(
      {table.total, table.first, table.total - table.second, table.first - table.both},
      {real(table.first) - expected.count, expected.error});
}

}  // namespace tallyset
// NOLINTEND(*-member-init)
