#include "job.hpp"

#include <utility>

#include "arguments.hpp"
#include "labels.hpp"
#include "tallyset/command.hpp"

namespace tallyset::python {

Job::Job(const nb::dict& options, nb::object progress) : progress_(std::move(progress)) {
  OptionTable table;
  add_resource_options(table, limits_);
  table.take(arguments_of(table, options));
}

void Job::attend(const Progress& progress) const {
  const GilHeld held;
  check_signals();
  if (!progress_.is_none()) progress_(text_object(progress.phase), progress.fraction);
}

ContextOptions Job::attended_options() const {
  ContextOptions options = limits_;
  options.on_progress = [this](const Progress& progress) { attend(progress); };
  return options;
}

void bind_job(nb::module_& module) {
  nb::class_<Job>(module, "Job")
      .def(nb::init<const nb::dict&, nb::object>(), nb::arg("options"), nb::arg("progress").none());
}

}  // namespace tallyset::python
