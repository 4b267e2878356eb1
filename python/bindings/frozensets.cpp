#include "frozensets.hpp"

namespace tallyset::python {

void FrozensetMaker::shorten_chain() {
  std::size_t shared = 0;
  while (shared < chained_.size() && marks_[chained_[shared]].call == calls_) ++shared;
  while (!chain_.empty() && chain_.back().size > shared) chain_.pop_back();
  const std::size_t kept = chain_.empty() ? 0 : chain_.back().size;
  for (; chained_.size() > kept; chained_.pop_back()) marks_[chained_.back()].chained = false;
}

nb::object FrozensetMaker::operator()(ItemSpan items) {
  ++calls_;
  for (const Item item : items) {
    if (item >= marks_.size()) marks_.resize(std::size_t{item} + 1);
    marks_[item].call = calls_;
  }
  shorten_chain();
  const std::size_t copied = chained_.size();
  if (copied != 0 && copied == items.size()) return chain_.back().set;

  // A frozenset takes members until a second reference to it exists.
  nb::object set = checked(PyFrozenSet_New(copied == 0 ? nullptr : chain_.back().set.ptr()));
  for (const Item item : items) {
    if (marks_[item].chained) continue;
    marks_[item].chained = true;
    chained_.push_back(item);
    if (PySet_Add(set.ptr(), labels_[item]) != 0) throw nb::python_error();
  }
  PyObject_GC_UnTrack(set.ptr());
  if (!items.empty()) chain_.push_back({set, chained_.size()});
  return set;
}

}  // namespace tallyset::python
