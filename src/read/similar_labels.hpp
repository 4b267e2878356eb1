#pragma once

#include <optional>
#include <utility>

#include "tallyset/context.hpp"
#include "tallyset/dictionary.hpp"

namespace tallyset::reading {

/// For each item, the first one that differs from it in letter case at most, which is the most
/// frequent spelling. Empty when no two labels are so alike.
Buffer<Item> find_case_variants(const Dictionary& dictionary, Context& context);

/// Two labels that probably print alike: one has a no-break space, a full-width letter or a
/// separately stored accent where the other has the usual form.
std::optional<std::pair<Item, Item>> find_look_alikes(const Dictionary& dictionary,
                                                      Context& context);

}  // namespace tallyset::reading
