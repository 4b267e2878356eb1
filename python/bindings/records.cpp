#include "records.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include "arenas.hpp"
#include "arrow/export.hpp"
#include "base/text.hpp"
#include "frozensets.hpp"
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

/// The same for one member of each part.
template <typename Lists, typename Values>
void join_member(Values Lists::*member, Lists& whole, const std::vector<Lists*>& parts,
                 Context& context) {
  std::vector<Values*> members;
  members.reserve(parts.size());
  for (Lists* part : parts) members.push_back(&(part->*member));
  join(whole.*member, members, context);
}

template <typename Lists>
void join_offsets(Lists& whole, const std::vector<Lists*>& parts, Context& context) {
  std::size_t size = 0;
  for (const Lists* part : parts) size += part->size();
  context.require_memory(size * sizeof(std::uint64_t), "the result");
  whole.offsets.resize(size + 1);
  auto next = whole.offsets.begin() + 1;
  for (Lists* part : parts) {
    next = std::transform(part->offsets.begin() + 1, part->offsets.end(), next,
                          [start = *(next - 1)](std::uint64_t end) { return start + end; });
    part->offsets = Buffer<std::uint64_t>();
  }
}

void join(ItemLists& whole, const std::vector<ItemLists*>& parts, Context& context) {
  join_offsets(whole, parts, context);
  join_member(&ItemLists::items, whole, parts, context);
}

void join(CellTables& whole, const std::vector<CellTables*>& parts, Context& context) {
  join_offsets(whole, parts, context);
  join_member(&CellTables::cells, whole, parts, context);
  join_member(&CellTables::expected, whole, parts, context);
  join_member(&CellTables::estimates, whole, parts, context);
}

/// One cell as a Python object.
struct CellConverter {
  LabelObjects& labels;
  /// Null for tuples.
  FrozensetMaker* frozenset;
  bool empty_is_null;

  nb::object operator()(ItemSpan items) const {
    return frozenset == nullptr ? labels.tuple(items) : (*frozenset)(items);
  }
  nb::object operator()(Item item) const { return nb::borrow(labels[item]); }
  nb::object operator()(std::span<const Interval> cells) const {
    nb::list counts;
    for (const Interval& cell : cells) counts.append(cell.lower);
    return nb::tuple(counts);
  }
  nb::object operator()(std::int64_t integer) const {
    return integer == kNoInteger ? nb::none() : checked(PyLong_FromLongLong(integer));
  }
  nb::object operator()(Count count) const { return checked(PyLong_FromUnsignedLongLong(count)); }
  nb::object operator()(double real) const { return checked(PyFloat_FromDouble(real)); }
  nb::object operator()(const std::string& text) const {
    return empty_is_null && text.empty() ? nb::none() : text_object(text);
  }
};

/// About the memory of some rows as tuples or frozensets.
std::size_t object_bytes(const ItemLists& lists, std::size_t start, std::size_t size, bool frozen) {
  if (!frozen) return 64 * size + 8 * (lists.offsets[start + size] - lists.offsets[start]);
  // CPython keeps up to four members within a set, and more in a table that grows fourfold.
  std::size_t bytes = 240 * size;
  for (std::size_t row = start; row < start + size; ++row) {
    if (const std::size_t items = lists[row].size(); items > 4) {
      bytes += items <= 18 ? 512 : 112 * items;
    }
  }
  return bytes;
}

/// Calls `keep(position, object)` for each of `size` cells of a column from `start`.
template <typename Keep>
void convert_cells(Records& records, std::string_view name, std::size_t start, std::size_t size,
                   bool frozen, const Keep& keep) {
  const Column& column = records.column(name);
  if (size == 0) return;
  const auto* const lists = std::get_if<ItemLists>(&column.values);
  const std::size_t bytes = lists == nullptr ? 0 : object_bytes(*lists, start, size, frozen);
  // Python objects take many times the room of the records, so a result may not fit as them.
  if (size >= kRowsPerSignalCheck && bytes > Context().memory_left()) {
    throw LimitError(std::to_string(size) + " sets would take " + std::to_string(bytes >> 20U) +
                     " MB as Python objects, which is more than is free; raise the threshold, or "
                     "iterate over the result, or take it as Arrow");
  }
  const CollectorPause pause;
  const BulkArenas arenas(bytes);
  FrozensetMaker frozenset(records.labels());
  const CellConverter convert{records.labels(), frozen ? &frozenset : nullptr,
                              std::holds_alternative<Words>(column.values)};
  const auto convert_all = [&](const auto& values) {
    for (std::size_t at = 0; at < size; ++at) {
      if (at % kRowsPerSignalCheck == 0) check_signals();
      keep(at, convert(values[start + at]));
    }
  };
  std::visit(convert_all, column.values);
}

nb::object column_list(Records& records, std::string_view name, std::size_t start, std::size_t stop,
                       bool frozen) {
  const std::size_t size = std::max(start, std::min(stop, records.frame()->size())) - start;
  nb::object list = checked(PyList_New(static_cast<Py_ssize_t>(size)));
  convert_cells(records, name, start, size, frozen, [&](std::size_t at, nb::object cell) {
    NB_LIST_SET_ITEM(list.ptr(), static_cast<Py_ssize_t>(at), cell.release().ptr());
  });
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

nb::dict column_kinds(const Records& records) {
  // In the order of the types that a Column can hold.
  constexpr std::array kKinds = {"items", "integer",  "real", "text",
                                 "words", "nullable", "item", "counts"};
  static_assert(kKinds.size() == std::variant_size_v<decltype(Column::values)>);
  nb::dict kinds;
  for (const Column& column : records.frame()->columns) {
    kinds[column.name.c_str()] = kKinds.at(column.values.index());
  }
  return kinds;
}

nb::object arrow_capsule(const Records& records, bool plain) {
  using Stream = arrow::ArrowOwner<arrow::ArrowArrayStream>;
  const auto encoding = plain ? arrow::LabelEncoding::kPlain : arrow::LabelEncoding::kDictionary;
  auto stream = [&] {
    const GilReleased released;
    return std::make_unique<Stream>(export_frame(records.frame(), records.dictionary(), encoding));
  }();
  // An owner has the address of its one member.
  return nb::capsule(stream.release(), kArrowStreamCapsule,
                     [](void* held) noexcept { delete static_cast<Stream*>(held); });
}

}  // namespace

Records::Records(Dictionary dictionary, Frame frame)
    : dictionary_(std::move(dictionary)),
      frame_(std::make_shared<const Frame>(std::move(frame))),
      labels_(dictionary_) {
  for (const Column& column : frame_->columns) {
    const auto* const tables = std::get_if<CellTables>(&column.values);
    if (tables != nullptr && !std::ranges::all_of(tables->cells, &Interval::exact)) {
      throw UsageError(
          compose("the index only bounds the cells of an infrequent set; give {@data}"));
    }
  }
}

const Column& Records::column(std::string_view name) const {
  const Column* const found = frame_->find(name);
  if (found == nullptr) throw UsageError("the result has no column " + quote(name));
  return *found;
}

nb::object object_array(Records& records, std::string_view name, bool frozen,
                        std::span<const Count> places) {
  const std::size_t size = records.frame()->size();
  nb::object array = nb::module_::import_("numpy").attr("empty")(size, "O");
  const nb::object address = array.attr("__array_interface__")["data"][0];
  auto* const cells = static_cast<PyObject**>(PyLong_AsVoidPtr(address.ptr()));
  convert_cells(records, name, 0, size, frozen, [&](std::size_t row, nb::object cell) {
    Py_XDECREF(std::exchange(cells[places.empty() ? row : places[row]], cell.release().ptr()));
  });
  return array;
}

nb::object numpy_array(Buffer<double> reals) {
  const auto owner = std::make_shared<Buffer<double>>(std::move(reals));
  return shared_array<double>(*owner, owner);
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
      .def("objects", [](Records& self, std::string_view name,
                         bool frozen) { return object_array(self, name, frozen); })
      .def("array", column_array)
      .def("arrow_stream", arrow_capsule);
}

}  // namespace tallyset::python
