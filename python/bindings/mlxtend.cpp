#include <nanobind/ndarray.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "job.hpp"
#include "objects.hpp"
#include "records.hpp"
#include "search/ranking/itemsets.hpp"
#include "source.hpp"
#include "tallyset/error.hpp"
#include "tallyset/rules.hpp"

// What tallyset.mlxtend needs beyond the native functions: mlxtend's order of rows, and items that
// are any hashable objects.
namespace tallyset::python {
namespace {

/// By rising size. Within a size they keep their order, or go by their items' labels.
Itemsets reorder(const Itemsets& found, const Dictionary& dictionary, bool by_label,
                 Context& context) {
  const ItemLists& sets = found.sets;
  std::vector<Buffer<std::size_t>> by_size;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    by_size.resize(std::max(by_size.size(), sets[set].size() + 1));
    by_size[sets[set].size()].push_back(set);
  }
  const std::vector<std::uint32_t> ranks = dictionary.label_ranks(by_label ? dictionary.size() : 0);
  const auto rank_of = [&](Item item) { return ranks[item]; };
  Itemsets ordered;
  for (Buffer<std::size_t>& group : by_size) {
    context.checkpoint();
    if (by_label) {
      std::ranges::sort(group, [&](std::size_t left, std::size_t right) {
        return std::ranges::lexicographical_compare(sets[left], sets[right], {}, rank_of, rank_of);
      });
    }
    for (const std::size_t set : group) {
      ordered.sets.push_back(sets[set]);
      ordered.counts.push_back(found.counts[set]);
    }
  }
  return ordered;
}

/// `objects` stand for the items, in the dictionary's order.
Records ordered_sets(const OpenedSource& opened, const nb::dict& arguments, const nb::list& objects,
                     bool by_label, const Job& job) {
  const Source& source = *opened.source;
  const MineOptions options = mine_options(arguments);
  Records records(source.dictionary(), job.run([&](Context& context) {
    const Itemsets found = collect_sets(source, plan_mining(source, options, context), context);
    return sets_frame(reorder(found, source.dictionary(), by_label, context), source.basket_count(),
                      false);
  }));
  records.labels().replace(objects);
  return records;
}

ItemLists numbered(nb::handle baskets, const nb::dict& numbers, bool may_add, const Job& job) {
  return job.run([&](Context& context) {
    const GilHeld held;
    return number_baskets(baskets, numbers, may_add, context);
  });
}

Records rules_of_sets(nb::handle sets,
                      const nb::ndarray<const double, nb::ndim<1>, nb::c_contig>& supports,
                      const nb::dict& values, const Job& job) {
  GivenRuleOptions options{.floor = nb::cast<double>(values.get("floor", nb::float_(0.0)))};
  std::vector<std::string> measures;
  double total = 1;
  OptionTable table;
  table.add("filter", "MEASURE", options.filter, parse_measure, "");
  table.add("measures", "NAMES", measures, "");
  table.flag("sides-as-items", options.sides_as_items, "");
  table.add("total", "N", total, "");
  table.take(arguments_of(table, values));
  options.measures = parse_measures(measures);
  const nb::dict numbers;
  const ItemLists lists = numbered(sets, numbers, true, job);
  if (lists.size() != supports.size()) throw UsageError("each set needs one support");
  const GivenSets given{lists, {supports.data(), supports.size()}, total};
  Records records(Dictionary(), job.run([&](Context& context) {
    return rules_from_sets(given, options, context);
  }));
  records.labels().replace(numbers.keys());
  return records;
}

}  // namespace

void bind_mlxtend(nb::module_& module) {
  module.attr("SHARE_TOLERANCE") = kShareTolerance;
  module.def("ordered_sets", ordered_sets);
  module.def("rules_of_sets", rules_of_sets);
  module.def("number_baskets",
             [](nb::handle baskets, const nb::dict& numbers, bool may_add, const Job& job) {
               return numpy_arrays(numbered(baskets, numbers, may_add, job));
             });
}

}  // namespace tallyset::python
