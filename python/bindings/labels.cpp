#include "labels.hpp"

#include <string>
#include <string_view>

namespace tallyset::python {

nb::object text_object(std::string_view text) {
  return checked(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
}

nb::list text_list(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(text_object(text));
  return list;
}

std::string_view text_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* const bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<std::size_t>(size)};
}

std::string describe(nb::handle value) {
  return std::string(text_of(nb::module_::import_("reprlib").attr("repr")(value)));
}

nb::object label_object(std::string_view text, LabelType type) {
  if (type == LabelType::kText) return text_object(text);
  return checked(PyLong_FromString(std::string(text).c_str(), nullptr, 10));
}

void LabelObjects::create(Item item) {
  if (item >= objects_.size()) objects_.resize(std::size_t{item} + 1);
  objects_[item] = label_object(dictionary_.label(item), dictionary_.type(item));
}

void LabelObjects::replace(const nb::list& objects) {
  objects_.clear();
  for (const nb::handle object : objects) objects_.push_back(nb::borrow(object));
}

nb::object LabelObjects::tuple(ItemSpan items) {
  nb::object tuple = checked(PyTuple_New(static_cast<Py_ssize_t>(items.size())));
  Py_ssize_t place = 0;
  for (const Item item : items) NB_TUPLE_SET_ITEM(tuple.ptr(), place++, Py_NewRef((*this)[item]));
  // Labels refer to nothing, so the cycle collector need never visit the tuple.
  PyObject_GC_UnTrack(tuple.ptr());
  return tuple;
}

}  // namespace tallyset::python
