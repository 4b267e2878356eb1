#include "objects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "baskets/coder.hpp"
#include "gil.hpp"
#include "labels.hpp"
#include "platform/compiler.hpp"
#include "tallyset/error.hpp"

namespace tallyset::python {
namespace {

constexpr std::size_t kTypicalBasket = 8;

/// NumPy's and pandas' scalars are told by name, so that neither is imported. A column's cells tend
/// to be of one class, so the last is remembered.
std::string class_name(nb::handle value) {
  static nb::handle last_class;
  static std::string last_name;
  if (const nb::handle type = value.type(); !type.is(last_class)) {
    last_name = text_of(checked(PyType_GetName(Py_TYPE(value.ptr()))));
    std::exchange(last_class, type.inc_ref()).dec_ref();
  }
  return last_name;
}

bool is_boolean(nb::handle value) {
  return class_name(value) == "bool" || class_name(value) == "bool_";
}

bool is_real(nb::handle value) {
  return PyFloat_Check(value.ptr()) || class_name(value) == "float32" ||
         class_name(value) == "float16";
}

bool is_missing(nb::handle value) {
  return value.is_none() || class_name(value) == "NAType" || class_name(value) == "NaTType" ||
         (is_real(value) && std::isnan(PyFloat_AsDouble(value.ptr())));
}

bool is_integer(nb::handle value) {
  return PyIndex_Check(value.ptr()) != 0 && !is_boolean(value) && class_name(value) != "ndarray";
}

Code code_integer(nb::handle value, Coder& coder) {
  int overflow = 0;
  const auto number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (overflow != 0)
    return coder.decimal(std::string(text_of(checked(PyNumber_ToBase(value.ptr(), 10)))));
  if (number == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return coder.integer(number);
}

std::optional<Code> code_uncommon_item(nb::handle value, Coder& coder) {
  const nb::object held = nb::borrow(value);
  if (PyUnicode_Check(value.ptr())) return coder.text(text_of(value));
  if (is_integer(value)) return code_integer(value, coder);
  if (is_missing(value)) return kNoValue;
  if (!is_real(value)) return std::nullopt;
  // Padding with NaN turns integers into reals.
  const double real = PyFloat_AsDouble(value.ptr());
  if (!std::isfinite(real) || real != std::trunc(real)) return std::nullopt;
  return code_integer(checked(PyLong_FromDouble(real)), coder);
}

/// Gives nothing for an object that would not come back with its type and value.
inline std::optional<Code> code_item(nb::handle value, Coder& coder) {
  PyObject* const object = value.ptr();
  if (PyUnicode_CheckExact(object)) {
    // ASCII text lies straight after the object's header, which then pads it.
    constexpr std::uintptr_t kLongestHeader = 48;
    const std::string_view text = text_of(value);
    const auto distance =
        reinterpret_cast<std::uintptr_t>(text.data()) - reinterpret_cast<std::uintptr_t>(object);
    return distance <= kLongestHeader ? coder.padded_text(text) : coder.text(text);
  }
  if (PyLong_CheckExact(object)) return code_integer(value, coder);
  return code_uncommon_item(value, coder);
}

Code code_decimal(nb::handle value, Coder& coder) {
  const nb::object parts = value.attr("as_tuple")();
  if (!PyLong_Check(nb::object(parts[2]).ptr())) {
    return nb::cast<bool>(value.attr("is_nan")()) ? kNoValue
                                                  : coder.number(PyFloat_AsDouble(value.ptr()));
  }
  std::string digits = nb::cast<int>(parts[0]) == 1 ? "-" : "";
  for (const nb::handle digit : parts[1]) digits += static_cast<char>('0' + nb::cast<int>(digit));
  return coder.decimal(std::move(digits), nb::cast<std::int64_t>(parts[2]));
}

Code code_cell(nb::handle value, Coder& coder) {
  if (PyFloat_Check(value.ptr())) return coder.number(PyFloat_AsDouble(value.ptr()));
  if (const std::optional<Code> code = code_item(value, coder)) return *code;
  const nb::object held = nb::borrow(value);
  const std::string type = class_name(value);
  if (is_boolean(value)) return coder.number(PyObject_IsTrue(value.ptr()) == 1);
  // NumPy writes a narrow real as the shortest decimal that reads back as it.
  if (is_real(value)) return coder.number(nb::cast<double>(nb::float_(nb::str(value))));
  if (type == "Decimal") return code_decimal(value, coder);
  if (PyBytes_Check(value.ptr()) || PyByteArray_Check(value.ptr())) {
    return coder.binary(string_of(nb::bytes(value)));
  }
  if (type == "timedelta" || type == "timedelta64" || type == "datetime64") {
    return coder.text(text_of(nb::module_::import_("tallyset._calendar").attr("time_text")(value)));
  }
  if (PyList_Check(value.ptr()) || PyAnySet_Check(value.ptr()) || PyDict_Check(value.ptr())) {
    throw DataError(
        compose("a column of single values also holds {}; make every cell of it a list, or leave "
                "it out with {@ignore}",
                describe(value)));
  }
  return coder.text(text_of(nb::str(nb::borrow(value))));
}

/// `visit` gets borrowed references. A list is measured at each step, since Python code that
/// runs meanwhile may change it.
template <typename Visit>
void for_each_element(nb::handle iterable, const Visit& visit) {
  constexpr Py_ssize_t kLookAhead = 16;
  PyObject* const object = iterable.ptr();
  const bool is_list = PyList_CheckExact(object);
  if (is_list || PyTuple_CheckExact(object)) {
    const auto element = [&](Py_ssize_t at) {
      return is_list ? NB_LIST_GET_ITEM(object, at) : NB_TUPLE_GET_ITEM(object, at);
    };
    for (Py_ssize_t at = 0; at < Py_SIZE(object); ++at) {
      // Objects lie all over the heap.
      if (at + kLookAhead < Py_SIZE(object)) prefetch_read(element(at + kLookAhead));
      visit(nb::handle(element(at)));
    }
  } else {
    const nb::object iterator = checked(PyObject_GetIter(object));
    while (const nb::object element = next_element(iterator)) visit(element);
  }
}

std::size_t expected_size(nb::handle iterable) {
  return nb::hasattr(iterable, "__len__") ? nb::len(iterable) : kCellsPerCheckpoint;
}

/// Says whether there is a basket at all. Text and records can be iterated too, but would give
/// letters and column names.
bool check_basket(nb::handle basket, std::size_t position) {
  PyObject* const object = basket.ptr();
  if (PyList_Check(object) || PyTuple_Check(object) || PyAnySet_Check(object)) return true;
  if (is_missing(basket)) return false;
  Message remedy = "give each basket as a list of items";
  if (PyUnicode_Check(object) || PyBytes_Check(object) || PyByteArray_Check(object)) {
    remedy = compose("add {@split=,} if commas part its items");
  } else if (PyDict_Check(object)) {
    remedy = "give list(basket) for its keys, or put records into a data frame";
  } else if (PyType_GetSlot(Py_TYPE(object), Py_tp_iter) != nullptr ||
             PySequence_Check(object) != 0) {
    return true;
  }
  throw DataError(compose("basket {} is the {} {}, not a list; {}", position, class_name(basket),
                          describe(basket), remedy));
}

[[noreturn]] void refuse_item(nb::handle item, std::size_t position) {
  throw DataError(
      fmt::format("basket {} holds the {} {}, but an item must be text or a whole number; {}",
                  position, class_name(item), describe(item),
                  is_boolean(item) ? "give one-hot data as a NumPy array or a data frame"
                                   : "convert such items with str()"));
}

/// `code_of(item, basket position)` gives kNoValue for padding.
template <typename CodeOf>
ItemLists code_lists(nb::handle baskets, Context& context, const CodeOf& code_of) {
  ItemLists lists;
  std::size_t steps = 0;
  for_each_element(baskets, [&](nb::handle element) {
    const nb::object basket = nb::borrow(element);
    const std::size_t position = lists.size();
    if (check_basket(basket, position)) {
      for_each_element(basket, [&](nb::handle item) {
        const Code code = code_of(item, position);
        if (code != kNoValue) lists.items.push_back(code);
        if (++steps % kCellsPerCheckpoint == 0) context.checkpoint();
      });
    }
    lists.offsets.push_back(lists.items.size());
    if (++steps % kCellsPerCheckpoint == 0) context.checkpoint();
  });
  return lists;
}

}  // namespace

CodedColumn code_baskets(nb::handle baskets, Context& context) {
  Coder coder(expected_size(baskets) * kTypicalBasket);
  ItemLists lists = code_lists(baskets, context, [&](nb::handle item, std::size_t position) {
    const std::optional<Code> code = code_item(item, coder);
    if (!code) refuse_item(item, position);
    return *code;
  });
  return {coder.release(), std::move(lists.items), std::move(lists.offsets)};
}

CodedColumn code_list_cells(nb::handle cells, Context& context) {
  Coder coder(expected_size(cells) * kTypicalBasket);
  ItemLists lists = code_lists(cells, context, [&](nb::handle item, std::size_t position) {
    // Text and integers come first, for speed. What has a length is no single value.
    if (!PyUnicode_Check(item.ptr()) && !PyLong_Check(item.ptr()) && !PyBytes_Check(item.ptr()) &&
        nb::hasattr(item, "__len__")) {
      refuse_item(item, position);
    }
    return code_cell(item, coder);
  });
  return {coder.release(), std::move(lists.items), std::move(lists.offsets)};
}

ItemLists number_baskets(nb::handle baskets, const nb::dict& numbers, bool may_add,
                         Context& context) {
  return code_lists(baskets, context, [&](nb::handle element, std::size_t /*position*/) {
    const nb::object item = nb::borrow(element);
    if (PyObject* const known = PyDict_GetItemWithError(numbers.ptr(), item.ptr())) {
      return nb::cast<Code>(nb::handle(known));
    }
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    if (is_missing(item)) return kNoValue;
    if (!may_add) {
      PyErr_SetObject(PyExc_KeyError, nb::make_tuple(item).ptr());
      throw nb::python_error();
    }
    const auto number = static_cast<Code>(numbers.size());
    numbers[item] = number;
    return number;
  });
}

CodedColumn code_cells(nb::handle cells, Context& context) {
  Coder coder(expected_size(cells));
  CodedColumn column;
  for_each_element(cells, [&](nb::handle cell) {
    column.codes.push_back(code_cell(cell, coder));
    if (column.codes.size() % kCellsPerCheckpoint == 0) context.checkpoint();
  });
  column.values = coder.release();
  return column;
}

Labels name_labels(nb::handle names) {
  Labels labels;
  for (const nb::handle name : names) {
    if (is_integer(name)) {
      labels.push_back(text_of(checked(PyNumber_ToBase(name.ptr(), 10))), LabelType::kInteger);
    } else {
      labels.push_back(trim(text_of(nb::str(name))));
    }
  }
  return labels;
}

std::optional<std::string> label_text(nb::handle value) {
  if (PyUnicode_Check(value.ptr())) return std::string(trim(text_of(value)));
  Coder coder(1);
  const Code code = code_item(value, coder).value_or(kNoValue);
  if (code == kNoValue) return std::nullopt;
  return std::string(coder.labels()[code]);
}

}  // namespace tallyset::python
