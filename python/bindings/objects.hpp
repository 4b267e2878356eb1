#pragma once

#include <optional>
#include <string>

#include "module.hpp"
#include "tallyset/context.hpp"
#include "tallyset/read.hpp"

// Codes Python objects. All of it needs the GIL. None, NaN and pandas' missing values are no value.
namespace tallyset::python {

/// An iterable of baskets, each an iterable of text and whole numbers, as a column of lists.
/// Anything else is a DataError that names the basket.
CodedColumn code_baskets(nb::handle baskets, Context& context);

/// Baskets of any hashable items, as the numbers that `numbers` gives them. An item that it lacks
/// is added if `may_add`, and is otherwise a KeyError.
ItemLists number_baskets(nb::handle baskets, const nb::dict& numbers, bool may_add,
                         Context& context);

/// An iterable of a table's cells. Each gets the label that it would from Arrow, or else
/// `str(cell)`.
CodedColumn code_cells(nb::handle cells, Context& context);

/// The same for cells that are lists of such values.
CodedColumn code_list_cells(nb::handle cells, Context& context);

/// Columns' names, one label for each.
Labels name_labels(nb::handle names);

/// The text of a label that the user names, or nothing when `value` can be no label.
std::optional<std::string> label_text(nb::handle value);

}  // namespace tallyset::python
