#include "arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "commands/byte_size.hpp"
#include "labels.hpp"
#include "objects.hpp"
#include "platform/machine.hpp"
#include "tallyset/error.hpp"

namespace tallyset::python {
namespace {

[[noreturn]] void refuse(const char* name, std::string_view expected, nb::handle value) {
  PyErr_Clear();
  throw UsageError(fmt::format("{} must be {}, not {}", name, expected, describe(value)));
}

std::string printed(nb::handle value) { return std::string(text_of(nb::str(value))); }

}  // namespace

nb::handle Arguments::find(const char* name) const {
  const nb::handle value = PyDict_GetItemString(values_.ptr(), name);
  return value.is_none() ? nb::handle() : value;
}

bool Arguments::flag(const char* name) const {
  const nb::handle value = find(name);
  if (!value.is_valid()) return false;
  if (PyUnicode_Check(value.ptr())) refuse(name, "True or False", value);
  return static_cast<bool>(nb::bool_(value));
}

std::optional<std::size_t> Arguments::size(const char* name) const {
  const nb::handle value = find(name);
  if (!value.is_valid()) return std::nullopt;
  // A number past 63 bits is clipped, which leaves it above every count and size.
  const Py_ssize_t size = PyBool_Check(value.ptr()) ? -1 : PyNumber_AsSsize_t(value.ptr(), nullptr);
  if (size < 0) refuse(name, "a whole number that is not negative", value);
  return static_cast<std::size_t>(size);
}

std::optional<double> Arguments::real(const char* name) const {
  const nb::handle value = find(name);
  if (!value.is_valid()) return std::nullopt;
  const double real = PyFloat_AsDouble(value.ptr());
  if (PyErr_Occurred() != nullptr) refuse(name, "a number", value);
  return real;
}

std::optional<double> Arguments::share(const char* name) const {
  const nb::handle value = find(name);
  if (!value.is_valid()) return std::nullopt;
  return PyUnicode_Check(value.ptr()) ? parse_share(text_of(value)) : real(name);
}

std::optional<std::size_t> Arguments::bytes(const char* name) const {
  const nb::handle value = find(name);
  if (!value.is_valid()) return std::nullopt;
  return parse_bytes(printed(value));
}

std::optional<std::string> Arguments::text(const char* name) const {
  const nb::handle value = find(name);
  if (!value.is_valid()) return std::nullopt;
  if (!PyUnicode_Check(value.ptr())) refuse(name, "text", value);
  return std::string(text_of(value));
}

std::vector<std::string> Arguments::labels(const char* name) const {
  const nb::handle value = find(name);
  if (!value.is_valid()) return {};
  if (std::optional<std::string> only = label_text(value)) return {std::move(*only)};
  const char* const expected = "text, a whole number or a list of them";
  if (!nb::isinstance<nb::iterable>(value) || PyBytes_Check(value.ptr())) {
    refuse(name, expected, value);
  }
  std::vector<std::string> texts;
  for (const nb::handle element : value) {
    std::optional<std::string> label = label_text(element);
    if (!label) refuse(name, expected, element);
    texts.push_back(std::move(*label));
  }
  return texts;
}

std::optional<std::size_t> Arguments::depth() const {
  const nb::handle value = find("depth");
  if (!value.is_valid()) return std::nullopt;
  return parse_depth(printed(value));
}

unsigned Arguments::threads() const {
  const std::optional<std::size_t> threads = size("threads");
  if (threads && (*threads == 0 || *threads > kMaxThreads)) {
    refuse("threads", fmt::format("from 1 to {}, or None for all", kMaxThreads), find("threads"));
  }
  return static_cast<unsigned>(threads.value_or(0));
}

Threshold Arguments::threshold() const {
  Threshold threshold{.min_count = size("min_count")};
  // As printed, the int 1 is in doubt as it is for the command, and a float32 keeps its decimals.
  const nb::handle share = find("min_support");
  if (share.is_valid()) threshold.min_support = parse_support(printed(share));
  check_threshold(threshold);
  return threshold;
}

MineOptions Arguments::mine_options() const {
  MineOptions options;
  if (const auto kind = text("kind")) options.kind = parse_kind(*kind);
  if (const auto border = text("border")) options.border = parse_border(*border);
  options.threshold = threshold();
  options.depth = depth();
  options.min_size = size("min_size");
  options.max_size = size("max_size").value_or(options.max_size);
  options.with = labels("with_");
  options.without = labels("without");
  options.top = size("top");
  options.sort = flag("sort");
  options.bounds = flag("bounds");
  options.count = flag("count");
  return options;
}

RuleOptions Arguments::rule_options() const {
  RuleOptions options;
  options.threshold = threshold();
  options.min_confidence = share("min_confidence");
  options.min_lift = real("min_lift");
  options.if_items = labels("if_");
  options.then_items = labels("then");
  options.with = labels("with_");
  options.without = labels("without");
  options.max_then = size("max_then").value_or(options.max_then);
  options.min_size = size("min_size").value_or(options.min_size);
  options.max_size = size("max_size").value_or(options.max_size);
  options.negative = flag("negative");
  options.max_negated = size("max_negated");
  if (const auto prune = text("prune")) options.prune = parse_prune(*prune);
  options.alpha = share("alpha");
  options.top = size("top");
  if (const auto by = text("by")) options.by = parse_measure(*by);
  options.sort = flag("sort");
  options.measures = parse_measures(labels("measures"));
  return options;
}

}  // namespace tallyset::python
