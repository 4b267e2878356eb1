#include "stream.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "platform/process.hpp"
#include "platform/thread.hpp"
#include "records.hpp"
#include "tallyset/error.hpp"

namespace tallyset::python {

struct Stream::State {
  const decltype(process_id()) process = process_id();
  std::atomic<bool> cancelled{false};
  std::mutex mutex;
  std::condition_variable changed;
  std::optional<Frame> ready;
  bool finished = false;
  std::exception_ptr failure;
  std::optional<Thread> thread;

  void hand_over(Frame batch) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return !ready || cancelled; });
    if (cancelled) throw Interrupted();
    ready = std::move(batch);
    changed.notify_all();
  }

  void produce_batches(const Producer& produce, std::size_t batch_size, ContextOptions limits) {
    limits.cancel = &cancelled;
    Context context(std::move(limits));
    std::vector<Frame> frames;
    std::size_t size = 0;
    const auto flush = [&] {
      if (std::exchange(size, 0) != 0) hand_over(concatenate(std::exchange(frames, {}), context));
    };
    produce(
        [&](Frame&& frame) {
          if (frame.size() == 0) return;
          size += frames.emplace_back(std::move(frame)).size();
          if (size >= batch_size) flush();
        },
        context);
    flush();
  }

  std::optional<Frame> take(const Job& job) {
    constexpr std::chrono::milliseconds kSignalInterval(100);
    for (;; job.attend({"searching"})) {
      std::unique_lock lock(mutex);
      if (!changed.wait_for(lock, kSignalInterval, [&] { return ready || finished; })) continue;
      if (!ready && failure) std::rethrow_exception(failure);
      changed.notify_all();
      return std::exchange(ready, std::nullopt);
    }
  }
};

Stream::Stream(Dictionary dictionary, Producer produce, std::size_t batch_size, const Job& job)
    : dictionary_(std::move(dictionary)), state_(std::make_unique<State>()) {
  if (batch_size == 0) throw UsageError("batch_size must be at least 1");
  state_->thread.emplace(
      [&state = *state_, produce = std::move(produce), batch_size, limits = job.limits()] {
        std::exception_ptr failure;
        try {
          state.produce_batches(produce, batch_size, limits);
        } catch (...) {
          failure = std::current_exception();
        }
        const std::lock_guard lock(state.mutex);
        state.failure = failure;
        state.finished = true;
        state.changed.notify_all();
      });
}

Stream::Stream(Stream&&) noexcept = default;

Stream::~Stream() {
  if (!state_) return;
  if (state_->process != process_id()) {
    // A forked child has no such thread to wait for, and may have found the mutex locked.
    [[maybe_unused]] const State* const abandoned = state_.release();
    return;
  }
  {
    const std::lock_guard lock(state_->mutex);
    state_->cancelled = true;
    state_->changed.notify_all();
  }
  state_->thread.reset();
}

nb::object Stream::next(const Job& job) {
  if (state_->process != process_id()) {
    throw UsageError("these batches were begun before the process forked; ask for them anew");
  }
  std::optional<Frame> batch;
  {
    const GilReleased released;
    batch = state_->take(job);
  }
  return batch ? nb::cast(Records(dictionary_, std::move(*batch))) : nb::none();
}

Frame collect_frames(const Job& job, const Stream::Producer& produce) {
  return job.run([&](Context& context) {
    std::vector<Frame> frames;
    std::size_t size = 0;
    bool fits = true;
    const FrameSink sink = [&](Frame&& frame) {
      size += frame.size();
      if (!fits) return;
      frames.push_back(std::move(frame));
      // Joining the frames takes a second copy of one column at a time, and the search needs room.
      fits = frames.size() == 1 || context.memory_left() >= context.memory_limit() / 3;
      if (!fits) frames.clear();
    };
    produce(sink, context);
    if (!fits) {
      throw LimitError(
          compose("the result has {} records, too many for the memory limit; raise the thresholds "
                  "or {@memory-limit}, or use {@top} or {@batch-size}",
                  size));
    }
    return frames.empty() ? Frame() : concatenate(std::move(frames), context);
  });
}

void bind_stream(nb::module_& module) {
  nb::class_<Stream>(module, "Stream").def("next", &Stream::next);
}

}  // namespace tallyset::python
