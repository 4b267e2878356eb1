#pragma once

#include <algorithm>
#include <cstddef>

#include "tallyset/context.hpp"

namespace tallyset {

/// Positions [first, end).
struct Run {
  std::size_t first;
  std::size_t end;
};

/// Cuts [0, size) into runs of `length` and calls `work(run, worker)` on each, in parallel.
template <typename Work>
void for_each_run(std::size_t size, std::size_t length, Context& context, const Work& work) {
  context.parallel_for((size + length - 1) / length, [&](std::size_t task, unsigned worker) {
    work(Run{task * length, std::min(size, (task + 1) * length)}, worker);
  });
}

/// The same, but on the calling thread if there is no context.
template <typename Work>
void for_each_run(std::size_t size, std::size_t length, Context* context, const Work& work) {
  if (context != nullptr) return for_each_run(size, length, *context, work);
  for (std::size_t first = 0; first < size; first += length) {
    work(Run{first, std::min(size, first + length)}, 0U);
  }
}

}  // namespace tallyset
