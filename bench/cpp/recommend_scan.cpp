// Usage: recommend_scan FILE MIN_COUNT BASKETS SCANNED
//
// Recommends five items for the first BASKETS baskets of FILE through the index over rule bodies,
// and for the first SCANNED of them by trying every rule. Prints one line of JSON.

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <string>

#include "base/frames.hpp"
#include "tallyset/read.hpp"
#include "tallyset/recommend.hpp"

namespace {

using namespace tallyset;  // NOLINT(google-build-using-namespace)

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// The rules are ranked, so the first that applies for a head is its best.
void scan(const Frame& rules, ItemSpan basket, std::vector<char>& state, Buffer<Item>& suggested) {
  constexpr char kHeld = 1;
  constexpr char kSuggested = 2;
  const auto& bodies = std::get<ItemLists>(rules.columns[0].values);
  const auto& heads = std::get<ItemLists>(rules.columns[1].values).items;
  std::ranges::fill(state, 0);
  for (const Item item : basket) state[item] = kHeld;
  std::size_t found = 0;
  for (std::size_t rule = 0; rule < heads.size(); ++rule) {
    if (state[heads[rule]] != 0 ||
        !std::ranges::all_of(bodies[rule], [&](Item item) { return state[item] == kHeld; })) {
      continue;
    }
    state[heads[rule]] = kSuggested;
    if (found++ < Recommender::kDefaultTop) suggested.push_back(heads[rule]);
  }
}

int run(const std::vector<std::string>& arguments) {
  Context context({.threads = 1});
  const auto data = read_files({arguments.data(), 1}, {}, context).data;
  const auto source = make_source(data);
  const RuleOptions options{.threshold = {.min_count = std::stoul(arguments[1])},
                            .min_confidence = 0,
                            .by = Measure::kConfidence};
  ItemLists baskets;
  while (baskets.size() < std::stoul(arguments[2]))
    baskets.push_back(data->baskets()[baskets.size() % data->basket_count()]);
  const std::size_t scanned = std::stoul(arguments[3]);

  const Recommender recommender(*source, options, context);
  Frame indexed;
  double start = cpu_seconds();
  recommender.recommend(
      baskets, Recommender::kDefaultTop, [&](Frame&& more) { append_frame(indexed, more); },
      context);
  const double index_seconds = cpu_seconds() - start;

  Frame rules;
  find_rules(
      *source, options, [&](Frame&& more) { append_frame(rules, more); }, context);
  std::vector<char> state(data->dictionary().size());
  Buffer<Item> suggested;
  start = cpu_seconds();
  for (std::size_t basket = 0; basket < scanned; ++basket)
    scan(rules, baskets[basket], state, suggested);
  const double scan_seconds = cpu_seconds() - start;

  Buffer<Item> expected = std::get<ItemLists>(indexed.columns[2].values).items;
  const auto& numbers = std::get<Buffer<Count>>(indexed.columns[0].values);
  expected.resize(
      static_cast<std::size_t>(std::ranges::upper_bound(numbers, scanned) - numbers.begin()));
  std::printf("{\"rules\": %zu, \"build\": %f, \"index\": %f, \"scan\": %f, \"equal\": %s}\n",
              rules.size(), recommender.stats().phases.back().seconds, index_seconds, scan_seconds,
              expected == suggested ? "true" : "false");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return argc == 5 ? run({argv + 1, argv + argc}) : 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
