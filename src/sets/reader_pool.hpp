#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "tallyset/source.hpp"

namespace tallyset {

/// Lends readers to a sink's lanes. A reader remembers much, and there are several lanes for each
/// thread, so one for each lane would waste both memory and what was learnt.
class ReaderPool {
 public:
  ReaderPool(const Source& source, Context& context) : source_(source), context_(context) {}

  /// Calls `work(reader)` with a reader that nobody else is using.
  template <typename Work>
  void use(const Work& work) {
    std::unique_ptr<SupportReader> reader = take();
    work(*reader);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(reader));
  }

 private:
  std::unique_ptr<SupportReader> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return source_.open_reader(context_);
    std::unique_ptr<SupportReader> reader = std::move(idle_.back());
    idle_.pop_back();
    return reader;
  }

  const Source& source_;
  Context& context_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<SupportReader>> idle_;
};

}  // namespace tallyset
