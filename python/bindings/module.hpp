#pragma once

#include <nanobind/nanobind.h>

namespace tallyset::python {

namespace nb = nanobind;

/// Each binding file adds its classes and functions to `tallyset._core`, which _core.pyi describes.
void bind_job(nb::module_& module);
void bind_records(nb::module_& module);
void bind_stream(nb::module_& module);
void bind_source(nb::module_& module);
void bind_input(nb::module_& module);
void bind_commands(nb::module_& module);
void bind_spark(nb::module_& module);
void bind_check(nb::module_& module);
void bind_recommender(nb::module_& module);
void bind_mlxtend(nb::module_& module);

}  // namespace tallyset::python
