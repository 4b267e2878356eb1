#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "analyses/recommend/body_index.hpp"
#include "analyses/recommend/score_model.hpp"
#include "tallyset/recommend.hpp"

namespace tallyset {

struct Recommender::Storage {
  /// The scratch space of one thread, for whichever ranking there is.
  struct Search {
    std::optional<recommend::ScoreSearch> by_score;
    std::optional<recommend::BodyIndex::Search> by_rule;
  };

  Dictionary dictionary;
  Count basket_count = 0;
  RuleStats stats;
  /// For each item of the dictionary, whether the options let it be suggested.
  std::vector<char> heads;
  bool heads_are_named = false;

  bool by_score = false;
  recommend::ScoreModel scores;
  std::vector<Measure> measures;

  /// Otherwise the rules, best first: `then` under the name `item`, `if`, and the measures.
  Frame ranked;
  std::optional<recommend::BodyIndex> index;

  /// Searches that no thread is using. Each has an entry for every item, so they are kept.
  mutable std::mutex idle_mutex;
  mutable std::vector<std::unique_ptr<Search>> idle;

  [[nodiscard]] std::size_t item_count() const { return dictionary.frequent_size(stats.min_count); }
  void index_rules(Context& context);

  /// The suggestions for some baskets. `fill` says whether best-sellers may be among them.
  [[nodiscard]] Frame suggest(const ItemLists& baskets, std::size_t first, std::size_t end,
                              std::size_t top, bool fill) const;
  Count send(const ItemLists& baskets, std::size_t top, bool fill, const FrameSink& sink,
             Context& context) const;

 private:
  [[nodiscard]] std::unique_ptr<Search> take_search() const;
  void describe(std::span<const recommend::Suggestion> suggestions, Frame& frame) const;
};

}  // namespace tallyset
