#pragma once

#include <memory>
#include <vector>

#include "tallyset/source.hpp"

namespace tallyset {

/// A reader for each worker of Context::parallel_for, opened when that worker first needs it.
class WorkerReaders {
 public:
  WorkerReaders(const Source& source, Context& context)
      : source_(source), context_(context), readers_(context.threads()) {}

  SupportReader& operator[](unsigned worker) {
    if (!readers_[worker]) readers_[worker] = source_.open_reader(context_);
    return *readers_[worker];
  }

 private:
  const Source& source_;
  Context& context_;
  std::vector<std::unique_ptr<SupportReader>> readers_;
};

}  // namespace tallyset
