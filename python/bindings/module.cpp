#include "module.hpp"

#include <exception>

#include "arguments.hpp"
#include "tallyset/error.hpp"

namespace tallyset::python {
namespace {

/// The classes live in Python, where they can also derive from ValueError and MemoryError.
void raise_as(const char* class_name, const Error& error) {
  const nb::object type = nb::module_::import_("tallyset._errors").attr(class_name);
  PyErr_SetObject(type.ptr(), type(message_object(error.message())).ptr());
}

void translate_exception(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const DataError& error) {
    raise_as("DataError", error);
  } catch (const UsageError& error) {
    raise_as("UsageError", error);
  } catch (const LimitError& error) {
    raise_as("LimitError", error);
  } catch (const Interrupted&) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

void bind_all(nb::module_& module) {
  // Objects that a notebook or a traceback still holds at exit are no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_exception);
  module.attr("__version__") = TALLYSET_VERSION;
  bind_job(module);
  bind_records(module);
  bind_stream(module);
  bind_source(module);
  bind_input(module);
  bind_commands(module);
  bind_spark(module);
  bind_check(module);
  bind_recommender(module);
  bind_mlxtend(module);
}

}  // namespace
}  // namespace tallyset::python

NB_MODULE(_core, module) { tallyset::python::bind_all(module); }
