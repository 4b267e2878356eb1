#pragma once

// Rules by their definitions: every way to put each item on a side, present or absent, or nowhere.

#include <cmath>
#include <compare>
#include <ostream>
#include <random>

#include "base/frames.hpp"
#include "support/oracle.hpp"
#include "tallyset/rules.hpp"

namespace tallyset::oracle {

struct Side {
  Mask present = 0;
  Mask absent = 0;

  [[nodiscard]] Mask items() const { return present | absent; }
  [[nodiscard]] Side only(Mask kept) const { return {present & kept, absent & kept}; }
  friend Side operator+(Side a, Side b) { return {a.present | b.present, a.absent | b.absent}; }
  friend auto operator<=>(const Side&, const Side&) = default;
};

struct Rule {
  Side body;
  Side head;
  Count count = 0;
  Count body_count = 0;
  Count head_count = 0;

  friend auto operator<=>(const Rule&, const Rule&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Rule& rule) {
    return out << rule.body.present << " !" << rule.body.absent << " -> " << rule.head.present
               << " !" << rule.head.absent << " (" << rule.count << ")";
  }
};

template <typename Values>
const Values& column(const Frame& frame, const char* name) {
  return std::get<Values>(std::ranges::find(frame.columns, name, &Column::name)->values);
}

inline Frame listed_frame(const Source& source, RuleOptions options, unsigned threads = 1) {
  options.measures = {Measure::kIfCount, Measure::kThenCount};
  Context context({.threads = threads});
  Frame frame;
  find_rules(
      source, options, [&](Frame&& more) { append_frame(frame, more); }, context);
  return frame;
}

/// What the library lists, in its order.
inline std::vector<Rule> listed_rules(const Source& source, const RuleOptions& options,
                                      unsigned threads = 1) {
  const Frame frame = listed_frame(source, options, threads);
  std::vector<Rule> rules;
  for (std::size_t row = 0; row < frame.size(); ++row) {
    const auto items = [&](const char* name) {
      return mask_of(column<ItemLists>(frame, name)[row]);
    };
    const auto count = [&](const char* name) { return column<Buffer<Count>>(frame, name)[row]; };
    rules.push_back({{items("if"), items("if_not")},
                     {items("then"), items("then_not")},
                     count("count"),
                     count("if_count"),
                     count("then_count")});
  }
  return rules;
}

inline RuleOptions random_options(std::mt19937& random, const Dictionary& dictionary, Prune prune) {
  const auto one_in = [&](unsigned odds) { return random() % odds == 0; };
  RuleOptions options;
  options.threshold.min_count = 1 + random() % 4;
  options.min_confidence = static_cast<double>(random() % 6) / 5;
  options.prune = prune;
  if (prune == Prune::kInsignificant || prune == Prune::kCovered) {
    options.alpha = one_in(2) ? 0.0503 : 0.901;
    options.chance = Chance::kIndependent;
  }
  if (one_in(4)) options.min_lift = 1 + static_cast<double>(random() % 3) / 4;
  options.max_then = one_in(2) ? 1 : 1 + random() % 6;
  if (one_in(4)) options.max_size = 3 + random() % 2;
  if (one_in(6)) options.min_size = 3;
  for (Item item = 0; item < dictionary.size(); ++item) {
    const std::string label(dictionary.label(item));
    if (one_in(20)) {
      options.if_items.push_back(label);
    } else if (one_in(16) && options.then_items.size() < options.max_then) {
      options.then_items.push_back(label);
    } else if (one_in(20)) {
      options.with.push_back(label);
    } else if (one_in(20)) {
      options.without.push_back(label);
    }
  }
  return options;
}

inline double real(Count count) { return static_cast<double>(count); }

inline double choose(Count n, Count k) {
  double ways = k <= n ? 1 : 0;
  for (Count i = 0; i < k && k <= n; ++i) ways = ways * real(n - i) / real(i + 1);
  return ways;
}

/// `options` give a count, a confidence and a pruning mode, and max_negated if negative. Chance
/// is that of independent items.
class RuleTruth {
 public:
  RuleTruth(const Dataset& data, const RuleOptions& options)
      : dictionary_(data.dictionary()),
        truth_(data),
        options_(options),
        min_count_(options.threshold.min_count.value_or(1)),
        usable_(((Mask{1} << dictionary_.frequent_size(min_count_)) - 1) &
                ~named(options.without)) {}

  /// Sorted.
  [[nodiscard]] std::vector<Rule> rules() const {
    std::vector<Rule> rules;
    for (Mask set = usable_; set != 0; set = (set - 1) & usable_) {
      for (Mask absent = 0; absent <= set; ++absent) {
        if ((absent & ~set) != 0 || size_of(absent) > options_.max_negated.value_or(0)) continue;
        const Side both{set ^ absent, absent};
        for (Mask head = (set - 1) & set; head != 0; head = (head - 1) & set) {
          const Rule rule{both.only(~head), both.only(head), count(both), count(both.only(~head)),
                          count(both.only(head))};
          if (is_wanted(rule) && survives(rule)) rules.push_back(rule);
        }
      }
    }
    std::ranges::sort(rules);
    return rules;
  }

  /// What a p-value may be in a rule of `size` items.
  [[nodiscard]] double level(std::size_t size) const {
    double heads = 0;
    double signs = 0;
    for (Mask part = 0; part < Mask{1} << size; ++part) {
      if (part != 0 && size_of(part) < size && size_of(part) <= options_.max_then) ++heads;
      if (size_of(part) <= options_.max_negated.value_or(0)) ++signs;
    }
    return options_.alpha.value_or(0.05) / real(Count{1} << (size - 1)) /
           (choose(size_of(usable_), size) * heads * signs);
  }

 private:
  [[nodiscard]] Count count(Side side) const { return truth_.cell(side.present, side.absent); }

  [[nodiscard]] Mask named(const std::vector<std::string>& labels) const {
    Mask mask = 0;
    for (const std::string& label : labels) mask |= Mask{1} << dictionary_.require(label);
    return mask;
  }

  [[nodiscard]] bool is_wanted(const Rule& rule) const {
    const Mask set = (rule.body + rule.head).items();
    return rule.count >= min_count_ && size_of(rule.head.items()) <= options_.max_then &&
           size_of(set) >= options_.min_size && size_of(set) <= options_.max_size &&
           (named(options_.if_items) & ~rule.body.items()) == 0 &&
           (named(options_.then_items) & ~rule.head.items()) == 0 &&
           (named(options_.with) & ~set) == 0 &&
           real(rule.count) / real(rule.body_count) >= options_.min_confidence.value_or(0) &&
           real(rule.count * count({})) / real(rule.body_count * rule.head_count) >=
               options_.min_lift.value_or(0);
  }

  [[nodiscard]] bool survives(const Rule& rule) const {
    if (options_.prune == Prune::kRedundant) return !is_redundant(rule);
    if (options_.prune == Prune::kInsignificant) return !is_redundant(rule) && is_significant(rule);
    return options_.prune == Prune::kNone ||
           !truth_.bounds((rule.body + rule.head).items(), kUnlimited).exact();
  }

  [[nodiscard]] bool is_redundant(const Rule& rule) const {
    for (Mask kept = rule.body.items(); kept != 0;) {
      kept = (kept - 1) & rule.body.items();
      const Side smaller = rule.body.only(kept);
      if (count(smaller + rule.head) * rule.body_count >= rule.count * count(smaller)) return true;
    }
    return false;
  }

  /// Fisher's p for `first` making `second` likelier among the baskets that meet `given`.
  [[nodiscard]] double fisher(Side given, Side first, Side second) const {
    const Count total = count(given);
    const Count marked = count(given + first);
    const Count drawn = count(given + second);
    double ways = 0;
    for (Count hits = count(given + first + second); hits <= drawn; ++hits) {
      ways += choose(marked, hits) * choose(total - marked, drawn - hits);
    }
    return ways / choose(total, drawn);
  }

  [[nodiscard]] bool is_significant(const Rule& rule) const {
    const double level = this->level(size_of((rule.body + rule.head).items()));
    for (const auto& [side, other] :
         {std::pair(rule.body, rule.head), std::pair(rule.head, rule.body)}) {
      for (Mask item = 1; item <= side.items(); item <<= 1U) {
        if ((side.items() & item) != 0 && fisher(side.only(~item), side.only(item), other) > level)
          return false;
      }
    }
    return fisher({}, rule.body, rule.head) <= level;
  }

  const Dictionary& dictionary_;
  Truth truth_;
  const RuleOptions& options_;
  Count min_count_;
  Mask usable_;
};

}  // namespace tallyset::oracle
