// Times each command's library call on baskets already in memory, on one thread, for
// bench/suites/commands.py.
#include <benchmark/benchmark.h>

#include <functional>
#include <iostream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tallyset/bundles.hpp"
#include "tallyset/dependence.hpp"
#include "tallyset/index.hpp"
#include "tallyset/mine.hpp"
#include "tallyset/query.hpp"
#include "tallyset/read.hpp"
#include "tallyset/recommend.hpp"
#include "tallyset/report.hpp"
#include "tallyset/rules.hpp"
#include "tallyset/sizes.hpp"
#include "tallyset/tables.hpp"

namespace tallyset {
namespace {

using Job = std::function<void(const Source&, Context&)>;

void discard(Frame&& frame) { benchmark::DoNotOptimize(frame); }

std::vector<std::pair<const char*, Job>> jobs(Threshold threshold,
                                              const std::vector<std::string>& labels,
                                              const ItemLists& baskets) {
  const MineOptions mining{.threshold = threshold};
  const RuleOptions rules{.threshold = threshold};
  return {
      {"mine",
       [=](const Source& data, Context& context) {
         collect_sets(data, plan_mining(data, mining, context), context);
       }},
      {"index", [=](const Source& data, Context& context) { build_index(data, mining, context); }},
      {"query", [](const Source& data, Context& context) { query(data, "0 & !1 | 2", context); }},
      {"table",
       [=](const Source& data, Context& context) { contingency_table(data, labels, context); }},
      {"explain",
       [=](const Source& data, Context& context) { explain(data, labels, {}, context); }},
      {"dependence",
       [=](const Source& data, Context& context) {
         find_dependences(data, {.threshold = threshold}, context);
       }},
      {"bundles", [=](const Source& data,
                      Context& context) { find_bundles(data, {.threshold = threshold}, context); }},
      {"rules",
       [=](const Source& data, Context& context) { find_rules(data, rules, discard, context); }},
      {"recommend",
       [=](const Source& data, Context& context) {
         Recommender(data, rules, context)
             .recommend(baskets, Recommender::kDefaultTop, discard, context);
       }},
      {"sizes", [=](const Source& data,
                    Context& context) { compute_sizes(&data, {.threshold = threshold}, context); }},
      {"report", [=](const Source& data,
                     Context& context) { make_report(data, {.threshold = threshold}, context); }},
  };
}

}  // namespace
}  // namespace tallyset

int main(int argc, char** argv) try {
  namespace ts = tallyset;
  benchmark::Initialize(&argc, argv);
  if (argc != 4) throw std::invalid_argument("usage: library_jobs DATA COUNT BASKETS");
  ts::Context context({.threads = 1});
  const auto read = [&](const char* path) {
    return ts::read_files(std::vector<std::string>{path}, {}, context).data;
  };
  const auto source = ts::make_source(read(argv[1]));
  const ts::ItemLists baskets = ts::translate_baskets(*read(argv[3]), source->dictionary()).baskets;

  for (const auto& [name, job] :
       ts::jobs({.min_count = std::stoull(argv[2])}, {"0", "1", "2"}, baskets)) {
    benchmark::RegisterBenchmark(name, [&, job](benchmark::State& state) {
      while (state.KeepRunning()) job(*source, context);
    });
  }
  benchmark::RunSpecifiedBenchmarks();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
