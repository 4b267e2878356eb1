// The experiments of Calders and Goethals, "Quick inclusion-exclusion". Prints lines of a method, a
// length or a number of sets, and seconds of processor time.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <numeric>
#include <string>
#include <vector>

#include "analyses/dependence/walk.hpp"
#include "sources/data/support_trie.hpp"
#include "tallyset/deduce.hpp"
#include "tallyset/inclusion_exclusion.hpp"
#include "tallyset/mine.hpp"
#include "tallyset/read.hpp"

namespace tallyset {
namespace {

/// The best of three rounds, each long enough to time.
template <typename Work>
double seconds_of(Work work) {
  constexpr double kShortestRound = 0.01;
  double best = 1e9;
  std::size_t repeats = 1;
  for (int rounds = 0; rounds < 3;) {
    const std::clock_t start = std::clock();
    for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
      work();
      benchmark::ClobberMemory();
    }
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    if (seconds < kShortestRound) {
      repeats *= 2;
    } else {
      best = std::min(best, seconds / static_cast<double>(repeats));
      ++rounds;
    }
  }
  return best;
}

void report(const char* method, Count size, double seconds) {
  std::fputs(fmt::format("{}\t{}\t{}\n", method, size, seconds).c_str(), stdout);
}

/// All the cells of the commonest items, from a trie that already holds their subsets.
void time_lengths(const Source& source, Context& context) {
  constexpr std::size_t kLongest = 13;
  SupportTrie trie(*source.covers(context), context);
  const auto root = SupportTrie::root();
  for (std::size_t length = 2; length <= std::min(kLongest, source.dictionary().size()); ++length) {
    std::vector<Item> items(length);
    std::iota(items.rbegin(), items.rend(), 0);
    std::vector<Count> table(std::size_t{1} << length);
    const std::span cells(table);
    fetch_subset_supports(trie, root, items, cells);
    const auto each_cell = [&](auto cell) {
      return seconds_of([&] {
        for (std::size_t absent = 0; absent < cells.size(); ++absent) cells[absent] = cell(absent);
      });
    };
    const auto whole_table = [&](auto transform) {
      return seconds_of([&] {
        fetch_subset_supports(trie, root, items, cells);
        transform();
      });
    };
    report("brute force", length,
           each_cell([&](auto absent) { return brute_force_cell(trie, items, absent); }));
    report("combined", length,
           each_cell([&](auto absent) { return combined_cell(trie, root, items, absent); }));
    report("naive", length, whole_table([&] { naive_inclusion_exclusion(cells); }));
    report("quick", length, whole_table([&] { quick_inclusion_exclusion(cells, context.isa()); }));
  }
}

/// A count that the compiler must subtract in an ordinary register.
struct Scalar {
  Count value = 1;
  Scalar operator-(Scalar other) const {
    Count difference = value - other.value;
    asm("" : "+r"(difference));
    return {difference};
  }
};

void time_kernels() {
  for (std::size_t length = 10; length <= 20; length += 2) {
    std::vector<Scalar> scalars(std::size_t{1} << length);
    report("scalar", length,
           seconds_of([&] { scalar_quick_inclusion_exclusion(std::span(scalars)); }));
    Buffer<Count> values(scalars.size(), 1);
    for (const Isa isa : supported_isas()) {
      report(std::string(isa_name(isa)).c_str(), length,
             seconds_of([&] { quick_inclusion_exclusion(values, isa); }));
    }
  }
}

/// Counts the non-derivable sets of two or more items, with each table made anew by `transform`.
template <typename Transform>
void time_run(const char* method, const Source& source, Count min_count, Context& context,
              Transform transform) {
  Count sets = 0;
  const auto visit = [&](ItemSpan /*items*/, std::span<Count> cells, unsigned /*worker*/) {
    transform(cells);
    const Interval bounds = deduction_bounds(cells);
    if (!bounds.exact()) ++sets;
    return bounds.lower < cells[0] && cells[0] < bounds.upper;
  };
  const double seconds = seconds_of([&] {
    sets = 0;
    walk_sets(source.dictionary().counts(), source.basket_count(),
              *source.open_counter(min_count, context), {.min_count = min_count}, visit, context);
  });
  report(method, sets, seconds);
}

void time_runs(const Source& source, Count min_count, Context& context) {
  time_run("naive", source, min_count, context, naive_inclusion_exclusion<Count>);
  time_run("quick", source, min_count, context,
           [&](std::span<Count> cells) { quick_inclusion_exclusion(cells, context.isa()); });
  const MinePlan plan{.search = {.min_count = min_count, .min_size = 2}};
  std::string sets;
  const double seconds = seconds_of([&] { sets = count_sets(source, plan, context).total; });
  report("miner", std::stoull(sets), seconds);
}

void run(std::span<const std::string> arguments) {
  if (arguments.empty()) {
    time_kernels();
    return;
  }
  Context context({.threads = 1});
  const auto source = open_source(arguments.first(1), {}, context).source;
  if (arguments.size() == 1) {
    time_lengths(*source, context);
  } else {
    time_runs(*source, std::stoull(arguments[1]), context);
  }
}

}  // namespace
}  // namespace tallyset

/// No arguments time the kernels; DATA times the four algorithms; DATA COUNT times whole runs.
int main(int argc, char** argv) {
  try {
    tallyset::run(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
