#include <nanobind/ndarray.h>

#include <algorithm>
#include <numeric>
#include <span>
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

/// Sorts rows by a key below `key_count`, and keeps the order of ties. Returns where each key ends.
template <typename KeyOf>
std::vector<std::size_t> sort_by_key(std::span<Count> rows, std::size_t key_count,
                                     const KeyOf& key_of) {
  const Buffer<Count> unsorted(rows.begin(), rows.end());
  Buffer<std::uint32_t> keys(rows.size());
  std::ranges::transform(rows, keys.begin(), key_of);
  std::vector<std::size_t> places(key_count);
  for (const std::uint32_t key : keys) ++places[key];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
  for (std::size_t at = 0; at < rows.size(); ++at) rows[places[keys[at]]++] = unsorted[at];
  return places;
}

/// The rows by rising size. Within a size they keep their order, or go by their items' labels.
Buffer<Count> row_order(const ItemLists& sets, const Dictionary& dictionary, bool by_label,
                        Context& context) {
  Buffer<Count> rows(sets.size());
  std::iota(rows.begin(), rows.end(), 0);
  const std::vector<std::size_t> ends = sort_by_key(rows, dictionary.size() + 1, [&](Count row) {
    return static_cast<std::uint32_t>(sets[row].size());
  });
  if (!by_label) return rows;
  const std::vector<std::uint32_t> ranks = dictionary.label_ranks(dictionary.size());
  for (std::size_t size = 1; size < ends.size() && ends[size - 1] < rows.size(); ++size) {
    const auto group = std::span(rows).first(ends[size]).subspan(ends[size - 1]);
    for (std::size_t place = size; place-- > 0;) {
      context.checkpoint();
      sort_by_key(group, ranks.size(), [&](Count row) { return ranks[sets[row][place]]; });
    }
  }
  return rows;
}

/// The supports and the frozensets, as NumPy arrays in mlxtend's order. `objects` stand for the
/// items, in the dictionary's order.
nb::tuple ordered_sets(const OpenedSource& opened, const nb::dict& arguments,
                       const nb::list& objects, bool by_label, const Job& job) {
  const Source& source = *opened.source;
  const MineOptions options = mine_options(arguments);
  // Frozensets are made soonest in the search's order, so its rows stay and are told their places.
  Buffer<Count> places;
  Buffer<double> supports;
  Records records(source.dictionary(), job.run([&](Context& context) {
    Frame frame = sets_frame(collect_sets(source, plan_mining(source, options, context), context),
                             source.basket_count(), false);
    const auto& unordered = frame.get<Buffer<double>>("support");
    places.resize(frame.size());
    supports.reserve(frame.size());
    for (const Count row :
         row_order(frame.get<ItemLists>("items"), source.dictionary(), by_label, context)) {
      places[row] = supports.size();
      supports.push_back(unordered[row]);
    }
    return frame;
  }));
  records.labels().replace(objects);
  return nb::make_tuple(numpy_array(std::move(supports)),
                        object_array(records, "items", true, places));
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
