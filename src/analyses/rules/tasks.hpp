#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/runs.hpp"
#include "base/tuning.hpp"
#include "tallyset/context.hpp"

namespace tallyset::rules {

/// As for_each_run, and hands what `make(run, worker)` returns to `use`, in order and on the
/// caller's thread. Only a few results for each thread wait at a time.
template <typename Make, typename Use>
void map_runs_in_order(std::size_t size, std::size_t length, Context& context, const Make& make,
                       const Use& use) {
  const std::size_t threads = context.threads();
  const std::size_t round = threads == 1 ? 1 : threads * tuning::kRuleTasksPerThread;
  std::vector<std::optional<decltype(make(Run{}, 0U))>> results(round);
  for (std::size_t start = 0; start < size; start += round * length) {
    for_each_run(
        std::min(size - start, round * length), length, context, [&](Run run, unsigned worker) {
          results[run.first / length] = make(Run{start + run.first, start + run.end}, worker);
        });
    for (auto& result : results) {
      if (result) use(std::move(*result));
      result.reset();
    }
  }
}

}  // namespace tallyset::rules
