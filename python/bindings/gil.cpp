#include "gil.hpp"

#include <chrono>
#include <thread>
#include <utility>

namespace tallyset::python {
namespace {

/// This thread's state while a GilReleased is its innermost guard.
thread_local PyThreadState* released_state = nullptr;

[[noreturn]] void sleep_for_good() {
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

/// Makes a call of Python's C interface, which throws nothing, and stops any unwinding there.
template <typename Call>
void call_or_sleep(const Call& call) {
  try {
    call();
  } catch (...) {
    sleep_for_good();
  }
}

void take_gil_back() {
  call_or_sleep([] { PyEval_RestoreThread(std::exchange(released_state, nullptr)); });
}

}  // namespace

GilReleased::GilReleased() { released_state = PyEval_SaveThread(); }

GilReleased::~GilReleased() { take_gil_back(); }

GilHeld::GilHeld() : was_released_(released_state != nullptr) {
  if (was_released_) {
    take_gil_back();
  } else {
    call_or_sleep([&] { before_ = PyGILState_Ensure(); });
  }
  python_was_running_ = Py_IsInitialized() != 0;
}

GilHeld::~GilHeld() {
  // Python began to exit while this thread ran Python code, and is now ending it.
  if (python_was_running_ && Py_IsInitialized() == 0) sleep_for_good();
  if (was_released_) {
    released_state = PyEval_SaveThread();
  } else {
    PyGILState_Release(before_);
  }
}

nb::object next_element(nb::handle iterator) {
  PyObject* element = nullptr;
  call_or_sleep([&] { element = PyIter_Next(iterator.ptr()); });
  if (element == nullptr && PyErr_Occurred() != nullptr) throw nb::python_error();
  return nb::steal(element);
}

}  // namespace tallyset::python
