#pragma once

#include <utility>

#include "gil.hpp"
#include "module.hpp"
#include "tallyset/context.hpp"

namespace tallyset::python {

/// The resources that one Python call may use.
class Job {
 public:
  /// Reads `threads` and `memory_limit` from `options`. `progress` is None, or is called with the
  /// phase and the share of it that is done.
  Job(const nb::dict& options, nb::object progress);

  /// Returns `work(context)`, run without the GIL. It must touch no Python object.
  template <typename Work>
  auto run(Work&& work) const {
    const GilReleased released;
    Context context(attended_options());
    return std::forward<Work>(work)(context);
  }

  /// Threads and memory alone, for work on a thread that never enters Python.
  [[nodiscard]] const ContextOptions& limits() const { return limits_; }

  /// Takes the GIL, lets Python handle pending signals, and shows progress. Throws what either
  /// raises, which is how Ctrl-C stops a job.
  void attend(const Progress& progress) const;

 private:
  [[nodiscard]] ContextOptions attended_options() const;

  ContextOptions limits_;
  nb::object progress_;
};

/// For long loops that hold the GIL: throws what a signal handler raises.
inline void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace tallyset::python
