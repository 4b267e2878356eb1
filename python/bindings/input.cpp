#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "arrays.hpp"
#include "arrow/import.hpp"
#include "job.hpp"
#include "labels.hpp"
#include "objects.hpp"
#include "read/stores.hpp"
#include "records.hpp"
#include "source.hpp"
#include "tallyset/error.hpp"

namespace tallyset::python {
namespace {

using arrow::ArrowColumn;

ArrowColumn read_stream(const nb::capsule& capsule) {
  void* const stream = PyCapsule_GetPointer(capsule.ptr(), kArrowStreamCapsule);
  if (stream == nullptr) throw nb::python_error();
  // The producer may need the GIL on another thread.
  const GilReleased released;
  return ArrowColumn::read(*static_cast<arrow::ArrowArrayStream*>(stream), [] {
    const GilHeld held;
    check_signals();
  });
}

/// Asks the functions of the same names in `tallyset._calendar`.
arrow::Calendar python_calendar() {
  const auto function = [](const char* name) -> nb::object {
    return nb::module_::import_("tallyset._calendar").attr(name);
  };
  return {[=](std::string_view zone, std::int64_t second) {
            const GilHeld held;
            return nb::cast<std::int64_t>(function("utc_offset")(zone, second));
          },
          [=](std::string_view metadata, std::int64_t ordinal) {
            const GilHeld held;
            return std::string(text_of(function("period_text")(metadata, ordinal)));
          }};
}

/// Takes its columns from a `tallyset._frames.Table`, which says what forms they come in.
class PythonTable final : public InputTable {
 public:
  PythonTable(nb::handle table, Context& context) : table_(table), context_(context) {
    const GilHeld held;
    names_ = name_labels(table.attr("names"));
    row_count_ = nb::cast<std::size_t>(table.attr("rows"));
  }

  [[nodiscard]] std::size_t row_count() const override { return row_count_; }
  [[nodiscard]] const Labels& names() const override { return names_; }

  [[nodiscard]] bool is_list(std::size_t position) const override {
    const GilHeld held;
    return nb::cast<bool>(table_.attr("is_list")(position));
  }

  [[nodiscard]] CodedColumn column(std::size_t position) const override {
    const GilHeld held;
    CodedColumn column = code(table_.attr("column")(position), is_list(position));
    check_rows(column.offsets.empty() ? column.codes.size() : column.offsets.size() - 1);
    return column;
  }

  [[nodiscard]] std::optional<Buffer<std::uint32_t>> true_rows(
      std::size_t position) const override {
    const GilHeld held;
    const nb::object cells = table_.attr("column")(position);
    if (!is_native(cells)) return std::nullopt;
    check_rows(nb::len(cells));
    return on_native(cells, [](const auto& column) { return column.true_rows(); });
  }

 private:
  static bool is_native(nb::handle cells) {
    return nb::isinstance<ArrowColumn>(cells) || PyMemoryView_Check(cells.ptr());
  }

  /// Calls `work` on the column without the GIL.
  template <typename Work>
  static std::invoke_result_t<Work, const ArrowColumn&> on_native(nb::handle cells,
                                                                  const Work& work) {
    const auto released = [&](const auto& column) {
      const GilReleased guard;
      return work(column);
    };
    return nb::isinstance<ArrowColumn>(cells) ? released(nb::cast<const ArrowColumn&>(cells))
                                              : released(NumberArray(cells));
  }

  [[nodiscard]] CodedColumn code(const nb::object& cells, bool lists) const {
    if (is_native(cells)) {
      return on_native(cells, [&]<typename Cells>(const Cells& column) {
        if constexpr (std::is_same_v<Cells, ArrowColumn>) {
          return column.code(python_calendar(), context_);
        } else {
          return column.code(context_);
        }
      });
    }
    if (!nb::hasattr(cells, "categories")) {
      return lists ? code_list_cells(cells, context_) : code_cells(cells, context_);
    }
    CodedColumn column = code(cells.attr("categories"), false);
    column.codes.insert(column.codes.begin(), kNoValue);
    Buffer<Code> codes = NumberArray(cells.attr("codes")).positions<Code>(column.codes.size());
    for (Code& code : codes) code = column.codes[code];
    column.codes = std::move(codes);
    return column;
  }

  void check_rows(std::size_t rows) const {
    if (rows != row_count_) throw DataError("the table's columns differ in length");
  }

  nb::handle table_;
  Context& context_;
  Labels names_;
  std::size_t row_count_ = 0;
};

/// Returns `read(options, context)`, run without the GIL. `like`, if given, is the source whose way
/// of reading fills in what the keywords leave out.
template <typename Read>
OpenedSource read_with(const nb::dict& keywords, const OpenedSource* like, const Job& job,
                       const Read& read) {
  ReadOptions options{.keep_ids = true};
  OptionTable table;
  add_read_options(table, options);
  add_check_options(table, options);
  table.take(arguments_of(table, keywords));
  const nb::handle lookup = PyDict_GetItemString(keywords.ptr(), "lookup_table");
  const std::string_view purpose = like == nullptr ? "" : text_of(keywords["reuse"]);
  Reuse reuse = Reuse::kSameData;
  if (purpose == "other data") reuse = Reuse::kOtherData;
  if (purpose == "new baskets") reuse = Reuse::kNewBaskets;
  return job.run([&](Context& context) {
    if (lookup.is_valid()) options.lookup_table = std::make_shared<PythonTable>(lookup, context);
    return read(like == nullptr ? options : with_settings(options, like->source->settings(), reuse),
                context);
  });
}

OpenedSource opened_as(Layout layout, Dataset data) {
  return opened_data({std::make_shared<const Dataset>(std::move(data)), {.layout = layout}});
}

Labels column_labels(nb::handle names) {
  Labels labels = name_labels(names);
  LabelSet distinct;
  for (std::size_t column = 0; column < labels.size(); ++column) {
    if (labels[column].empty() || distinct.add(labels[column]) != column) {
      throw DataError("each column needs a name of its own, but column " + std::to_string(column) +
                      " is named " + describe(names[column]));
    }
  }
  return labels;
}

OpenedSource read_paths(const nb::list& paths, const nb::dict& arguments, const OpenedSource* like,
                        const Job& job) {
  std::vector<std::string> names;
  for (const nb::handle path : paths) names.push_back(string_of(nb::cast<nb::bytes>(path)));
  return read_with(arguments, like, job, [&](const ReadOptions& options, Context& context) {
    OpenedSource opened = open_source(names, options, context);
    if (!opened.read.data) require_settings(options, opened.source->settings());
    return opened;
  });
}

/// `name` stands for the content in messages.
OpenedSource read_content(const nb::bytes& content, const nb::bytes& name,
                          const nb::dict& arguments, const OpenedSource* like, const Job& job) {
  const std::string_view bytes(content.c_str(), content.size());
  const std::string subject = string_of(name);
  return read_with(arguments, like, job, [&](const ReadOptions& options, Context& context) {
    if (!looks_like_index(bytes)) return opened_data(read_bytes(bytes, options, context, subject));
    OpenedSource opened = reading::opened_index(index_from_bytes(std::string(bytes), context));
    require_settings(options, opened.source->settings());
    return opened;
  });
}

OpenedSource read_columns(nb::handle table, const nb::dict& arguments, const OpenedSource* like,
                          const Job& job) {
  return read_with(arguments, like, job, [&](const ReadOptions& options, Context& context) {
    context.begin_phase("reading");
    return opened_data(read_table(PythonTable(table, context), options, context));
  });
}

OpenedSource read_baskets(nb::handle baskets, const Job& job) {
  return job.run([&](Context& context) {
    context.begin_phase("reading");
    CodedColumn column = [&] {
      const GilHeld held;
      return code_baskets(baskets, context);
    }();
    ItemLists lists{std::move(column.offsets), std::move(column.codes)};
    return opened_as(Layout::kBaskets,
                     make_dataset(column.values.entries(), std::move(lists), context));
  });
}

std::optional<OpenedSource> read_one_hot(nb::handle matrix, const nb::list& names, const Job& job) {
  const NumberArray cells(matrix);
  const Labels labels = column_labels(names);
  return job.run([&](Context& context) -> std::optional<OpenedSource> {
    context.begin_phase("reading");
    const std::optional<BitColumns> bits = cells.bit_columns(context);
    if (!bits) return std::nullopt;
    return opened_as(Layout::kOneHot, bits->to_dataset(labels.entries(), context));
  });
}

OpenedSource read_sparse(nb::handle row_starts, nb::handle columns, const nb::list& names,
                         const Job& job) {
  const NumberArray offsets(row_starts);
  const NumberArray items(columns);
  const Labels labels = column_labels(names);
  return job.run([&](Context& context) {
    ItemLists baskets;
    baskets.items = items.positions<Item>(labels.size());
    baskets.offsets = offsets.positions<std::uint64_t>(baskets.items.size() + 1);
    if (baskets.offsets.empty() || baskets.offsets.front() != 0 ||
        !std::ranges::is_sorted(baskets.offsets)) {
      throw DataError("the sparse matrix is damaged: its row starts do not rise from 0");
    }
    baskets.items.resize(baskets.offsets.back());
    return opened_as(Layout::kOneHot, make_dataset(labels.entries(), std::move(baskets), context));
  });
}

}  // namespace

void bind_input(nb::module_& module) {
  nb::class_<ArrowColumn>(module, "ArrowColumn")
      .def_static("read", read_stream)
      .def_static("join",
                  [](const std::vector<ArrowColumn>& parts) { return ArrowColumn::join(parts); })
      .def("__len__", &ArrowColumn::size)
      .def("name", &ArrowColumn::name)
      .def("is_list", &ArrowColumn::is_list)
      .def("is_table", &ArrowColumn::is_table)
      .def("fields", &ArrowColumn::fields)
      .def("null_rows", &ArrowColumn::null_rows);
  module.def("time_text", [](std::string_view format, std::int64_t ticks) {
    return text_object(arrow::TimeWriter(format, python_calendar()).text(ticks));
  });
  const auto def_reader = [&](const char* name, auto reader) {
    module.def(name, reader, nb::arg("input"), nb::arg("arguments"), nb::arg("like").none(),
               nb::arg("job"));
  };
  def_reader("read_paths", read_paths);
  module.def("read_content", read_content, nb::arg("input"), nb::arg("name"), nb::arg("arguments"),
             nb::arg("like").none(), nb::arg("job"));
  def_reader("read_columns", read_columns);
  module.def("read_baskets", read_baskets);
  module.def("read_one_hot", read_one_hot);
  module.def("read_sparse", read_sparse);
}

}  // namespace tallyset::python
