#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "job.hpp"
#include "read/formula_file.hpp"
#include "records.hpp"
#include "source.hpp"
#include "tallyset/error.hpp"
#include "tallyset/query.hpp"
#include "tallyset/sizes.hpp"
#include "tallyset/tables.hpp"

namespace tallyset::python {
namespace {

/// The tuple keeps each formula's text alive. `file` is a path to more of them, or empty.
Records answer(const OpenedSource& opened, const nb::tuple& texts, const nb::bytes& file,
               const Job& job) {
  std::vector<std::string_view> formulas;
  for (const nb::handle text : texts) {
    if (!PyUnicode_Check(text.ptr())) throw UsageError("a formula is text, not " + describe(text));
    formulas.push_back(text_of(text));
  }
  Frame frame = job.run([&, path = string_of(file), given = formulas.size()](Context& context) {
    const FormulaFile more = path.empty() ? FormulaFile() : FormulaFile(path, {}, context);
    for (std::size_t line = 0; line < more.size(); ++line) formulas.push_back(more.formula(line));
    const FormulaNamer place = [&](std::size_t at) {
      return at < given ? "formula " + std::to_string(at) : more.place(at - given);
    };
    const bool only_one = given == 1 && path.empty();
    return query_frame(formulas,
                       query(*opened.source, formulas, context, only_one ? nullptr : place));
  });
  return {Dictionary(), std::move(frame)};
}

nb::list matches(const OpenedSource& opened, const nb::str& text, const Job& job) {
  const std::string_view formula = text_of(text);
  nb::list baskets;
  for (const std::uint64_t basket : job.run(
           [&](Context& context) { return matching_baskets(*opened.source, formula, context); })) {
    baskets.append(basket);
  }
  return baskets;
}

nb::tuple tabulate(const OpenedSource& opened, const nb::dict& arguments, const Job& job) {
  const std::vector<std::string> labels = Arguments(arguments).labels("items");
  ContingencyTable table;
  Records cells(opened.source->dictionary(), job.run([&](Context& context) {
    table = contingency_table(*opened.source, labels, context);
    return cells_frame(table);
  }));
  nb::dict facts;
  facts["items"] = cells.labels().tuple(table.items);
  facts["chi2"] = table.chi2;
  facts["df"] = table.degrees_of_freedom;
  facts["p"] = table.p;
  facts["entropy"] = table.entropy;
  facts["max_entropy"] = table.max_entropy;
  return nb::make_tuple(std::move(cells), facts);
}

nb::tuple deduce(const OpenedSource& opened, const nb::dict& values, const Job& job) {
  const Arguments arguments(values);
  const std::vector<std::string> labels = arguments.labels("items");
  const std::optional<std::size_t> depth = arguments.depth();
  const Dictionary& dictionary = opened.source->dictionary();
  Explanation explanation;
  Records rules(dictionary, job.run([&](Context& context) {
    explanation = explain(*opened.source, labels, depth, context);
    return rules_frame(explanation, dictionary);
  }));
  nb::dict facts;
  facts["items"] = rules.labels().tuple(explanation.items);
  facts["count"] = nb::make_tuple(explanation.support.lower, explanation.support.upper);
  facts["bounds"] = nb::make_tuple(explanation.bounds.lower, explanation.bounds.upper);
  return nb::make_tuple(std::move(rules), facts);
}

nb::tuple size_up(const OpenedSource* opened, const nb::dict& values, const Job& job) {
  const Arguments arguments(values);
  const SizesOptions options{.rows = arguments.size("rows"),
                             .threshold = arguments.threshold(),
                             .depth = arguments.depth(),
                             .independent = arguments.share("independent"),
                             .bounds_only = arguments.flag("bounds_only")};
  const Sizes sizes = job.run([&](Context& context) {
    return compute_sizes(opened == nullptr ? nullptr : opened->source.get(), options, context);
  });
  nb::dict facts;
  facts["baskets"] = sizes.basket_count;
  facts["min_count"] = sizes.min_count;
  facts["threshold_chosen"] = sizes.threshold_chosen;
  facts["representations"] = Records(Dictionary(), representations_frame(sizes));
  facts["levels"] = Records(Dictionary(), levels_frame(sizes));
  facts["chances"] = Records(Dictionary(), chances_frame(sizes));
  return nb::make_tuple(Records(Dictionary(), bounds_frame(sizes)), facts);
}

nb::list triangle(const nb::dict& arguments, const Job& job) {
  const std::size_t size = Arguments(arguments).size("triangle").value_or(0);
  nb::list rows;
  const auto add_row = [&](std::size_t /*size*/, std::span<const std::string> numerals) {
    const GilHeld held;
    nb::list row;
    for (const std::string& digits : numerals)
      row.append(label_object(digits, LabelType::kInteger));
    rows.append(row);
  };
  job.run([&](Context& context) { for_each_triangle_row(size, add_row, context); });
  return rows;
}

}  // namespace

void bind_counting(nb::module_& module) {
  module.def("query", answer);
  module.def("matching_baskets", matches);
  module.def("table", tabulate);
  module.def("explain", deduce);
  module.def("sizes", size_up, nb::arg("source").none(), nb::arg("arguments"), nb::arg("job"));
  module.def("triangle", triangle);
}

}  // namespace tallyset::python
