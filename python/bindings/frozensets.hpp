#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "labels.hpp"

namespace tallyset::python {

/// Makes frozensets of labels, one after another. Needs the GIL.
///
/// Copying a set hashes nothing and sizes its table once, so it is several times quicker than
/// adding the members. A search lists most sets soon after a subset with one item fewer. So this
/// keeps a chain of the sets that it made, each within the next, and starts from the last that
/// fits.
class FrozensetMaker {
 public:
  explicit FrozensetMaker(LabelObjects& labels) : labels_(labels) {}

  nb::object operator()(ItemSpan items);

 private:
  struct Link {
    nb::object set;
    /// It holds this many of `chained_`, from the first.
    std::size_t size;
  };
  struct Marks {
    /// The last call that was given the item, counted from 1.
    std::uint64_t call = 0;
    bool chained = false;
  };

  /// Drops the links that hold an item which the current call lacks.
  void shorten_chain();

  LabelObjects& labels_;
  std::vector<Link> chain_;
  std::vector<Item> chained_;
  std::vector<Marks> marks_;
  std::uint64_t calls_ = 0;
};

}  // namespace tallyset::python
