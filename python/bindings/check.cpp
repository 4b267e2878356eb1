// Checks a result that was found earlier.

#include "tallyset/check.hpp"

#include <utility>

#include "job.hpp"
#include "records.hpp"
#include "source.hpp"

namespace tallyset::python {
namespace {

/// A copy of the records with the new columns, the tally, and the tally in words.
nb::tuple check_records(const Records& records, Count basket_count, bool by_entropy,
                        const OpenedSource& other, const Job& job) {
  CheckTally tally;
  Frame frame = job.run([&](Context& context) {
    Checker checker({records.dictionary(), basket_count, by_entropy}, *other.source, context);
    Frame copy = *records.frame();
    checker.add_columns(copy);
    tally = checker.tally();
    return copy;
  });
  const nb::dict counts;
  counts["baskets"] = tally.baskets;
  counts["held"] = tally.held;
  counts["failed"] = tally.failed;
  counts["open"] = tally.open;
  return nb::make_tuple(Records(records.dictionary(), std::move(frame)), counts,
                        text_object(tally.text()));
}

}  // namespace

void bind_check(nb::module_& module) { module.def("check_records", check_records); }

}  // namespace tallyset::python
