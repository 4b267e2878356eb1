#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "job.hpp"
#include "module.hpp"
#include "tallyset/dictionary.hpp"
#include "tallyset/frame.hpp"

namespace tallyset::python {

/// A result in batches. The search runs on a thread of its own, which never enters Python and
/// stays at most two batches ahead of the reader. Ending the stream cancels it.
class Stream {
 public:
  using Producer = std::function<void(const FrameSink&, Context&)>;

  /// Every batch but the last has `batch_size` records, or as few more as the frames allow.
  Stream(Dictionary dictionary, Producer produce, std::size_t batch_size, const Job& job);
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) = delete;
  ~Stream();

  /// The next Records, or None after the last. Throws what stopped the search.
  nb::object next(const Job& job);

 private:
  struct State;
  Dictionary dictionary_;
  std::unique_ptr<State> state_;
};

/// All that `produce` sends, as one frame. Past the memory limit it goes on only counting, so that
/// the LimitError can give the size of the result.
Frame collect_frames(const Job& job, const Stream::Producer& produce);

}  // namespace tallyset::python
