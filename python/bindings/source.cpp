#include "source.hpp"

#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <string>
#include <utility>

#include "arguments.hpp"
#include "baskets/holders.hpp"
#include "commands/checking.hpp"
#include "job.hpp"
#include "labels.hpp"
#include "platform/output_file.hpp"
#include "read/parts.hpp"
#include "read/stores.hpp"
#include "records.hpp"
#include "tallyset/error.hpp"
#include "tallyset/query.hpp"

namespace tallyset::python {
namespace {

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

OpenedSource with_data(const OpenedSource& index, const OpenedSource& data, const Job& job) {
  if (!data.read.data) throw UsageError("data= must be the baskets, not an index");
  if (data.read.kept_back) {
    throw UsageError(
        "the index has counted all the baskets, so none can be kept back; drop the index, or give "
        "other baskets with check=");
  }
  return job.run([&](Context& context) {
    return OpenedSource{index.source->with_data(data.read.data, context), data.read};
  });
}

/// Applies `check_share` to baskets that have been read. What is left has no ids.
OpenedSource keep_back(const OpenedSource& opened, const nb::dict& keywords, const Job& job) {
  ReadOptions options;
  OptionTable table;
  add_check_options(table, options);
  table.take(arguments_of(table, keywords));
  if (!opened.read.data) require_settings(options, opened.source->settings());
  if (opened.read.kept_back) throw UsageError("this Dataset has kept baskets back already");
  return job.run([&](Context& context) {
    ReadResult read{opened.read.data, opened.read.report};
    reading::divide_dataset(options, read, context);
    return OpenedSource{make_source(read.data), std::move(read)};
  });
}

nb::list warnings(const OpenedSource& opened) {
  nb::list lines;
  for (const Message& warning : opened.read.report.warnings) lines.append(message_object(warning));
  return lines;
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

nb::tuple features(const OpenedSource& opened, const Records& records, const Job& job) {
  return numpy_arrays(job.run([&](Context& context) {
    return baskets_holding(records.frame()->get<ItemLists>("items"), records.dictionary(),
                           *opened.source, context);
  }));
}

}  // namespace

void bind_source(nb::module_& module) {
  nb::class_<OpenedSource>(module, "Source")
      .def("basket_count", [](const OpenedSource& self) { return self.source->basket_count(); })
      .def("item_count", [](const OpenedSource& self) { return self.source->dictionary().size(); })
      .def("has_data", [](const OpenedSource& self) { return self.read.data != nullptr; })
      .def("row_count", [](const OpenedSource& self) { return self.read.data->row_count(); })
      .def("is_index",
           [](const OpenedSource& self) { return self.source->index_info() != nullptr; })
      .def("comes_from_store",
           [](const OpenedSource& self) { return reading::comes_from_store(self.read.report); })
      .def("layout", [](const OpenedSource& self) { return layout_name(self.read.report.layout); })
      .def("describe_reading",
           [](const OpenedSource& self) {
             return text_object(describe_reading(*self.read.data, self.read.report));
           })
      .def("warnings", warnings)
      .def("matching_baskets", matches)
      .def("features", features)
      .def("item_counts", item_counts)
      .def("id_columns", id_columns)
      .def("first_rows", first_rows)
      .def("with_data", with_data)
      .def("keep_back", keep_back)
      .def("require_same_bins",
           [](const OpenedSource& self, const OpenedSource& other) {
             require_same_bins(*self.source, *other.source);
           })
      .def("index_bytes",
           [](const OpenedSource& self) {
             const std::string_view bytes = self.source->index_info()->bytes;
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("save", [](const OpenedSource& self, const nb::bytes& path, const nb::bytes& stamp,
                      const Job& job) {
        job.run([&, to = string_of(path), old = string_of(stamp)](Context& context) {
          save_index(*self.source->index_info(), to, context, old);
        });
      });
  module.def("store_stamp", [](const nb::bytes& path, const Job& job) {
    const std::string stamp = job.run([at = string_of(path)](Context& context) {
      return reading::is_store_file(at, context) ? file_stamp(at) : "";
    });
    return nb::bytes(stamp.data(), stamp.size());
  });
  module.def("open_index", [](const nb::bytes& path, const Job& job) {
    return reading::opened_index(
        job.run([from = string_of(path)](Context& context) { return open_index(from, context); }));
  });
  module.def("index_from_bytes", [](const nb::bytes& bytes, const Job& job) {
    std::string copy = string_of(bytes);
    return reading::opened_index(
        job.run([&](Context& context) { return index_from_bytes(std::move(copy), context); }));
  });
}

}  // namespace tallyset::python
