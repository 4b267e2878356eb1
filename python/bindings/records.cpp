#include "records.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include "arrow_export.hpp"
#include "base/frames.hpp"
#include "base/text.hpp"
#include "job.hpp"
#include "tallyset/error.hpp"

namespace tallyset::python {
namespace {

/// Rows converted between two looks for Ctrl-C.
constexpr std::size_t kRowsPerSignalCheck = std::size_t{1} << 16U;

/// Makes `whole` the parts end to end, and empties each once it is copied.
template <typename Values>
void join(Values& whole, const std::vector<Values*>& parts, Context& context) {
  std::size_t size = 0;
  for (const Values* part : parts) size += part->size();
  context.require_memory(size * sizeof(typename Values::value_type), "the result");
  whole.resize(size);
  auto next = whole.begin();
  for (Values* part : parts) {
    context.checkpoint();
    next = std::move(part->begin(), part->end(), next);
    *part = Values();
  }
}

void join(ItemLists& whole, const std::vector<ItemLists*>& parts, Context& context) {
  std::vector<Buffer<Item>*> items;
  std::size_t size = 0;
  for (const ItemLists* part : parts) size += part->size();
  context.require_memory(size * sizeof(std::uint64_t), "the result");
  whole.offsets.resize(size + 1);
  auto next = whole.offsets.begin() + 1;
  for (ItemLists* part : parts) {
    next = std::transform(part->offsets.begin() + 1, part->offsets.end(), next,
                          [start = *(next - 1)](std::uint64_t end) { return start + end; });
    part->offsets = Buffer<std::uint64_t>();
    items.push_back(&part->items);
  }
  join(whole.items, items, context);
}

void join(CellTables& whole, const std::vector<CellTables*>& parts, Context& /*context*/) {
  Frame joined;
  for (CellTables* part : parts) append_frame(joined, {{{"", std::move(*part)}}});
  whole = std::get<CellTables>(std::move(joined.columns[0].values));
}

/// One cell as a Python object.
struct CellConverter {
  LabelObjects& labels;
  bool frozen;

  nb::object operator()(ItemSpan items) const {
    return frozen ? labels.frozenset(items) : labels.tuple(items);
  }
  nb::object operator()(std::span<const Count> counts) const {
    nb::list list;
    for (const Count count : counts) list.append(count);
    return nb::tuple(list);
  }
  nb::object operator()(std::span<const Interval> cells) const {
    nb::list list;
    for (const Interval cell : cells) list.append(cell.lower);
    return nb::tuple(list);
  }
  nb::object operator()(Item item) const { return nb::tuple(labels.tuple({&item, 1}))[0]; }
  nb::object operator()(std::int64_t value) const {
    return value == kNoInteger ? nb::none() : checked(PyLong_FromLongLong(value));
  }
  nb::object operator()(Count count) const { return checked(PyLong_FromUnsignedLongLong(count)); }
  nb::object operator()(double real) const { return checked(PyFloat_FromDouble(real)); }
  nb::object operator()(const std::string& text) const { return text_object(text); }
};

/// Python objects take many times the room of the records, so a result that fits may not as them.
void require_room_for_objects(const ItemLists& lists, std::size_t start, std::size_t size,
                              bool frozen) {
  // CPython keeps up to four members within a set, and more in a table that grows fourfold.
  const auto object_bytes = [&](std::size_t items) -> std::size_t {
    if (!frozen) return 64 + 8 * items;
    return items <= 4 ? 240 : 240 + (items <= 18 ? 512 : 112 * items);
  };
  if (size < kRowsPerSignalCheck) return;
  std::size_t bytes = 0;
  for (std::size_t row = start; row < start + size; ++row) bytes += object_bytes(lists[row].size());
  if (bytes > Context().memory_left()) {
    throw LimitError(std::to_string(size) + " sets would take " + std::to_string(bytes >> 20U) +
                     " MB as Python objects, which is more than is free; raise the threshold, or "
                     "iterate over a result of tallyset.mine or take it as Arrow");
  }
}

nb::object column_list(Records& records, std::string_view name, std::size_t start, std::size_t stop,
                       bool frozen) {
  const std::size_t size = std::max(start, std::min(stop, records.frame()->size())) - start;
  nb::object list = checked(PyList_New(static_cast<Py_ssize_t>(size)));
  const CellConverter convert{records.labels(), frozen};
  const auto fill = [&](const auto& values) {
    const CollectorPause pause;
    for (std::size_t at = 0; at < size; ++at) {
      if (at % kRowsPerSignalCheck == 0) check_signals();
      PyList_SET_ITEM(list.ptr(), static_cast<Py_ssize_t>(at),
                      convert(values[start + at]).release().ptr());
    }
  };
  if (records.cells() && name == kCellsColumn) {
    fill(*records.cells());
  } else {
    const Column& column = records.column(name);
    if (const auto* const lists = std::get_if<ItemLists>(&column.values)) {
      require_room_for_objects(*lists, start, size, frozen);
    }
    std::visit(fill, column.values);
  }
  return list;
}

/// A NumPy array of `values` as `Shown`, which has their size. `owner` keeps them alive.
template <typename Shown, typename Value>
nb::object shared_array(const Buffer<Value>& values, const std::shared_ptr<const void>& owner) {
  using Owner = std::shared_ptr<const void>;
  const nb::capsule capsule(new Owner(owner),
                            [](void* held) noexcept { delete static_cast<Owner*>(held); });
  return nb::ndarray<nb::numpy, Shown>(const_cast<Value*>(values.data()), {values.size()}, capsule)
      .cast();
}

nb::object column_array(const Records& records, std::string_view name) {
  const Column& column = records.column(name);
  if (const auto* const reals = std::get_if<Buffer<double>>(&column.values)) {
    return shared_array<const double>(*reals, records.frame());
  }
  return shared_array<const std::int64_t>(std::get<Buffer<Count>>(column.values), records.frame());
}

struct KindName {
  const char* operator()(const Buffer<Item>& /*values*/) const { return "item"; }
  const char* operator()(const Buffer<std::int64_t>& /*values*/) const { return "signed"; }
  const char* operator()(const CellTables& /*values*/) const { return "counts"; }
  const char* operator()(const ItemLists& /*values*/) const { return "items"; }
  const char* operator()(const Buffer<Count>& /*values*/) const { return "integer"; }
  const char* operator()(const Buffer<double>& /*values*/) const { return "real"; }
  const char* operator()(const std::vector<std::string>& /*values*/) const { return "text"; }
};

nb::dict column_kinds(const Records& records) {
  nb::dict kinds;
  for (const Column& column : records.frame()->columns) {
    kinds[column.name.c_str()] = std::visit(KindName(), column.values);
  }
  if (records.cells()) kinds[kCellsColumn] = "counts";
  return kinds;
}

}  // namespace

Records::Records(Dictionary dictionary, Frame frame)
    : dictionary_(std::move(dictionary)),
      frame_(std::make_shared<const Frame>(std::move(frame))),
      labels_(dictionary_) {}

const Column& Records::column(std::string_view name) const {
  const auto found = std::ranges::find(frame_->columns, name, &Column::name);
  if (found == frame_->columns.end()) throw UsageError("the result has no column " + quote(name));
  return *found;
}

nb::tuple numpy_arrays(ItemLists lists) {
  const auto owner = std::make_shared<ItemLists>(std::move(lists));
  return nb::make_tuple(shared_array<std::int64_t>(owner->offsets, owner),
                        shared_array<std::int32_t>(owner->items, owner));
}

Frame concatenate(std::vector<Frame> frames, Context& context) {
  if (frames.size() == 1) return std::move(frames.front());
  Frame whole;
  for (const Column& first : frames.front().columns) {
    std::visit(
        [&]<typename Values>(const Values& /*of_this_type*/) {
          std::vector<Values*> parts;
          parts.reserve(frames.size());
          for (Frame& frame : frames) {
            parts.push_back(&std::get<Values>(frame.columns[whole.columns.size()].values));
          }
          Values values;
          join(values, parts, context);
          whole.columns.push_back({first.name, std::move(values)});
        },
        first.values);
  }
  return whole;
}

void bind_records(nb::module_& module) {
  nb::class_<Records>(module, "Records")
      .def("__len__", [](const Records& self) { return self.frame()->size(); })
      .def("kinds", column_kinds)
      .def("values", column_list)
      .def("array", column_array)
      .def("labels_fit_arrow",
           [](const Records& self) { return labels_fit_arrow(self.dictionary()); })
      .def("arrow_stream", [](const Records& self, bool plain) {
        return export_stream(self, plain ? LabelEncoding::kPlain : LabelEncoding::kDictionary);
      });
}

}  // namespace tallyset::python
