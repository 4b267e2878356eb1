#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/source.hpp"

namespace tallyset::recommend {

struct ScorePlan {
  Count min_count = 1;
  /// Whether large baskets count less.
  bool by_size = false;
  /// For each item that takes part: whether it is evidence, and whether it may be suggested.
  std::vector<char> usable;
  std::vector<char> heads;
  bool pair_bodies = true;
};

/// An item's score is its baseline, plus the weights of the basket's single items on it, plus the
/// greatest weight of a body of two, plus a little for a strong best rule.
/// Bodies of two overlap, so their sum would count one pattern
/// many times. Weights are whole multiples of kUnit, so that no sum depends on its order.
struct ScoreModel {
  static constexpr double kUnit = 1.0 / (1 << 24);
  static constexpr std::uint32_t kNoRule = ~std::uint32_t{0};

  /// A body and a head. It is listed under one item of the body, and `partner` is the other, or
  /// that item again.
  struct Link {
    Item head;
    Item partner;
    std::int32_t weight;
    /// How good a reason it is, or 0 for none.
    std::uint32_t merit;
  };
  /// A link as a rule, with its true counts. The body is in label order, or one item twice.
  struct Rule {
    std::array<Item, 2> body;
    Count count;
    Count body_count;
  };

  /// Item i has the links from starts[i] to starts[i + 1], those of it alone first.
  Buffer<std::uint32_t> starts;
  Buffer<Link> links;
  /// Parallel to `links`. Only those with a merit are filled.
  Buffer<Rule> rules;
  Buffer<std::int32_t> baselines;
  /// The items that may be suggested, by falling baseline and by falling count.
  Buffer<Item> by_baseline;
  Buffer<Item> by_count;
};

ScoreModel learn_scores(const Source& source, const ScorePlan& plan, Context& context);

struct Suggestion {
  Item item;
  /// The place of its reason among the model's rules, or kNoRule for a best-seller.
  std::uint32_t rule;
  double score;
};

/// One thread's searches. The model and the dictionary must outlive it.
class ScoreSearch {
 public:
  ScoreSearch(const ScoreModel& model, const Dictionary& dictionary, Count basket_count);

  /// The `top` best items outside `basket`, best first. Without `fill`, only those with a reason.
  /// A basket that says nothing gets the best-sellers, with their supports as scores.
  std::span<const Suggestion> run(ItemSpan basket, std::size_t top, bool fill);

 private:
  enum class State : std::uint8_t { kUntouched, kTouched, kHeld };
  struct Slot {
    std::int64_t sum = 0;
    /// The best reason: its merit in the high half, and its place in the low one.
    std::uint64_t reason = 0;
    std::int32_t pair_weight = 0;
    State state = State::kUntouched;
  };

  void hold(ItemSpan basket);
  void add_links(Item item);
  [[nodiscard]] bool is_ruled_out(Item item) const;
  void offer(const Suggestion& suggestion, std::size_t top);
  void fill_up(std::size_t top);

  const ScoreModel& model_;
  const Dictionary& dictionary_;
  std::span<const ItemFacts> facts_;
  Count basket_count_;
  std::vector<Slot> slots_;
  std::vector<Item> held_;
  /// The table columns of which the basket holds a value; rising.
  std::vector<std::uint32_t> columns_;
  std::vector<Item> touched_;
  std::size_t touched_count_ = 0;
  /// A heap whose top is the worst.
  std::vector<Suggestion> best_;
};

}  // namespace tallyset::recommend
