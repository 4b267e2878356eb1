#pragma once

#include "module.hpp"

// Once Python is exiting, it ends a daemon thread wherever that next takes the GIL. It does so by
// unwinding the thread's stack, which aborts the process at the first C++ destructor that was
// taking the GIL, and runs the others without it. So the bindings use these guards and never
// nanobind's: they put such a thread to sleep for good, as Python itself does from 3.14.
namespace tallyset::python {

/// Lets other Python threads run during its lifetime.
class GilReleased {
 public:
  GilReleased();
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;
  ~GilReleased();
};

/// Holds the GIL during its lifetime, whether or not the thread held it before.
class GilHeld {
 public:
  GilHeld();
  GilHeld(const GilHeld&) = delete;
  GilHeld& operator=(const GilHeld&) = delete;
  ~GilHeld();

 private:
  bool was_released_;
  bool python_was_running_;
  PyGILState_STATE before_ = PyGILState_LOCKED;
};

/// The iterator's next element, or an invalid object after the last. It is safe for a generator,
/// whose code may give up the GIL.
nb::object next_element(nb::handle iterator);

}  // namespace tallyset::python
