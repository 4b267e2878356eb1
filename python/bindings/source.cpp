#include "source.hpp"

#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <string>
#include <utility>

#include "arguments.hpp"
#include "job.hpp"
#include "labels.hpp"
#include "records.hpp"
#include "tallyset/error.hpp"

namespace tallyset::python {
namespace {

std::shared_ptr<const Index> index_of(const OpenedSource& opened) {
  auto index = std::dynamic_pointer_cast<const Index>(opened.source);
  if (!index) throw UsageError("data= goes with an index, and the source is data already");
  return index;
}

nb::dict reading_facts(const OpenedSource& opened) {
  const ReadReport& report = opened.read.report;
  nb::dict facts;
  facts["layout"] = layout_name(report.layout);
  facts["format"] = report.format.empty() ? nb::none() : text_object(report.format);
  facts["notes"] = text_list(report.notes);
  std::vector<std::string> warnings;
  for (const Message& warning : report.warnings) warnings.push_back(warning.text());
  facts["warnings"] = text_list(warnings);
  return facts;
}

nb::dict index_facts(const OpenedSource& opened) {
  const IndexInfo& info = index_of(opened)->info();
  nb::dict facts;
  facts["kind"] = kind_name(info.kind);
  facts["depth"] = info.depth == kUnlimited ? nb::none() : nb::cast(info.depth);
  facts["border"] = info.border == Border::kNone ? nb::none() : nb::cast(border_name(info.border));
  facts["min_count"] = info.min_count;
  facts["max_size"] = info.max_size == kUnlimited ? nb::none() : nb::cast(info.max_size);
  facts["without"] = text_list(info.without);
  facts["sets"] = info.set_count;
  facts["file_size"] = info.file_size;
  return facts;
}

nb::dict item_counts(const OpenedSource& opened, std::size_t most) {
  const Dictionary& dictionary = opened.source->dictionary();
  nb::dict counts;
  for (Item item = 0; item < std::min(most, dictionary.size()); ++item) {
    counts[label_object(dictionary.label(item), dictionary.type(item))] = dictionary.counts()[item];
  }
  return counts;
}

nb::list id_columns(const OpenedSource& opened, const nb::list& baskets) {
  nb::list columns;
  for (const IdColumn& column : opened.read.ids) {
    const Labels& values = column.cells.values;
    nb::list ids;
    for (const nb::handle basket : baskets) {
      const Code code = column.cells.codes.at(nb::cast<std::size_t>(basket));
      ids.append(code == kNoValue ? nb::none() : label_object(values[code], values.type(code)));
    }
    columns.append(ids);
  }
  return columns;
}

nb::list first_rows(const OpenedSource& opened, const nb::list& baskets) {
  if (opened.read.rows.empty()) return baskets;
  nb::list rows;
  for (const nb::handle basket : baskets) {
    rows.append(opened.read.rows.at(nb::cast<std::size_t>(basket)));
  }
  return rows;
}

OpenedSource make_index(const OpenedSource& opened, const nb::dict& arguments, const Job& job) {
  const MineOptions options = Arguments(arguments).mine_options();
  return {job.run([&](Context& context) { return build_index(*opened.source, options, context); })};
}

OpenedSource with_data(const OpenedSource& index, const OpenedSource& data, const Job& job) {
  if (!data.read.data) throw UsageError("data= must be the baskets, not an index");
  return job.run([&](Context& context) {
    return OpenedSource{attach_data(index_of(index), data.read.data, context), data.read};
  });
}

}  // namespace

void bind_source(nb::module_& module) {
  nb::class_<OpenedSource>(module, "Source")
      .def("basket_count", [](const OpenedSource& self) { return self.source->basket_count(); })
      .def("item_count", [](const OpenedSource& self) { return self.source->dictionary().size(); })
      .def("has_data", [](const OpenedSource& self) { return self.read.data != nullptr; })
      .def("is_index",
           [](const OpenedSource& self) {
             return dynamic_cast<const Index*>(self.source.get()) != nullptr;
           })
      .def("describe_reading",
           [](const OpenedSource& self) {
             return text_object(describe_reading(*self.read.data, self.read.report));
           })
      .def("reading_facts", reading_facts)
      .def("index_facts", index_facts)
      .def("item_counts", item_counts)
      .def("id_columns", id_columns)
      .def("first_rows", first_rows)
      .def("with_data", with_data)
      .def("index_bytes",
           [](const OpenedSource& self) {
             const std::string_view bytes = index_of(self)->bytes();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("save", [](const OpenedSource& self, const nb::bytes& path, const Job& job) {
        job.run([&, to = string_of(path)](Context& context) { index_of(self)->save(to, context); });
      });
  module.def("check_index_options", [](const nb::dict& arguments) {
    check_index_options(Arguments(arguments).mine_options());
  });
  module.def("build_index", make_index);
  module.def("open_index", [](const nb::bytes& path, const Job& job) {
    return OpenedSource{
        job.run([from = string_of(path)](Context& context) { return open_index(from, context); })};
  });
  module.def("index_from_bytes", [](const nb::bytes& bytes, const Job& job) {
    std::string copy = string_of(bytes);
    return OpenedSource{
        job.run([&](Context& context) { return index_from_bytes(std::move(copy), context); })};
  });
}

}  // namespace tallyset::python
