#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "module.hpp"
#include "tallyset/dictionary.hpp"

namespace tallyset::python {

/// Takes over a new reference from the C API, or throws the error that a null one stands for.
inline nb::object checked(PyObject* created) {
  if (created == nullptr) throw nb::python_error();
  return nb::steal(created);
}

/// A str. Bytes that are not UTF-8, as in some file names, are shown as escapes.
nb::object text_object(std::string_view text);

nb::list text_list(const std::vector<std::string>& texts);

inline std::string string_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// The UTF-8 of a str, valid while the str lives.
std::string_view text_of(nb::handle text);

/// `repr(value)`, cut to a length that suits a message.
std::string describe(nb::handle value);

nb::object label_object(std::string_view text, LabelType type);

/// Each item's label as a str or an int, made on first use. Needs the GIL.
class LabelObjects {
 public:
  explicit LabelObjects(Dictionary dictionary) : dictionary_(std::move(dictionary)) {}

  /// A borrowed reference.
  PyObject* operator[](Item item) {
    if (item >= objects_.size() || !objects_[item].is_valid()) create(item);
    return objects_[item].ptr();
  }

  nb::object tuple(ItemSpan items);

  /// Lets `objects[item]` stand for each item, in place of its label.
  void replace(const nb::list& objects);

 private:
  void create(Item item);

  Dictionary dictionary_;
  std::vector<nb::object> objects_;
};

/// Holds off the cycle collector, which would otherwise walk a growing list of new containers
/// again and again.
class CollectorPause {
 public:
  CollectorPause() : was_enabled_(PyGC_Disable() != 0) {}
  CollectorPause(const CollectorPause&) = delete;
  CollectorPause& operator=(const CollectorPause&) = delete;
  ~CollectorPause() {
    if (was_enabled_) PyGC_Enable();
  }

 private:
  bool was_enabled_;
};

}  // namespace tallyset::python
