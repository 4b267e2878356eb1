#include "tallyset/context.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/stopwatch.hpp"
#include "base/team.hpp"
#include "platform/machine.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

constexpr std::int64_t kMemoryCheckMicroseconds = 2'000;
constexpr std::int64_t kProgressMicroseconds = 100'000;

/// Its address identifies the thread.
thread_local char thread_mark = 0;

}  // namespace

Context::Context(ContextOptions options)
    : options_(std::move(options)),
      isa_(options_.isa ? *options_.isa : default_isa()),
      owner_(&thread_mark),
      baseline_memory_(private_memory()),
      memory_limit_(options_.memory_limit),
      next_memory_check_(microseconds_now() + kMemoryCheckMicroseconds),
      next_progress_(microseconds_now() + kProgressMicroseconds) {
  if (options_.threads == 0) options_.threads = usable_cores();
  if (options_.isa && isa_ > supported_isas().back()) {
    throw UsageError("this processor does not run " + std::string(isa_name(isa_)));
  }
}

void Context::checkpoint() {
  if (options_.cancel != nullptr && options_.cancel->load(std::memory_order_relaxed)) {
    throw Interrupted();
  }
  if (Team::has_failed()) throw Interrupted();
  const std::int64_t now = microseconds_now();
  if (now >= next_memory_check_.load(std::memory_order_relaxed)) {
    next_memory_check_.store(now + kMemoryCheckMicroseconds, std::memory_order_relaxed);
    if (memory_left() == 0) fail_for_memory(phase_.load());
  }
  if (owner_ == &thread_mark && options_.on_progress && now >= next_progress_) {
    next_progress_ = now + kProgressMicroseconds;
    options_.on_progress({phase_.load(), fraction_.load(std::memory_order_relaxed)});
  }
}

void Context::begin_phase(const char* phase) {
  phase_ = phase;
  set_fraction(-1);
}

std::size_t Context::memory_limit() {
  // Found on first use, since a short job never asks. A fifth is left for other programs and for
  // growth between two checks.
  if (memory_limit_ == 0) {
    const std::size_t held = std::max(private_memory(), baseline_memory_) - baseline_memory_;
    memory_limit_ = std::max(kMebibyte, (obtainable_memory() + held) / 5 * 4);
  }
  return memory_limit_;
}

std::size_t Context::memory_left() {
  const std::size_t used = std::max(private_memory(), baseline_memory_) - baseline_memory_;
  // The limit must also hold the program's own code and the growth between two checks.
  const std::size_t usable = memory_limit() - std::min(memory_limit() / 8, 32 * kMebibyte);
  return usable - std::min(usable, used);
}

void Context::require_memory(std::size_t bytes, std::string_view purpose) {
  if (bytes >= kMebibyte && bytes > memory_left()) fail_for_memory(purpose);
}

void Context::fail_for_memory(std::string_view purpose) {
  // No threshold makes the input smaller.
  const std::string_view phase = phase_.load();
  const bool is_loading = phase == "reading" || phase == "opening the index";
  throw LimitError(compose("not enough memory for {} within the limit of {} MB; ", purpose,
                           (memory_limit() + kMebibyte - 1) / kMebibyte) +
                   compose(is_loading ? "raise {@memory-limit}"
                                      : "raise the threshold, set {@max-size}, or raise "
                                        "{@memory-limit}"));
}

void Context::parallel_for(std::size_t tasks,
                           const std::function<void(std::size_t, unsigned)>& work) {
  std::atomic<std::size_t> next_task{0};
  const auto run_tasks = [&](unsigned worker) {
    for (std::size_t task = next_task++; task < tasks; task = next_task++) {
      checkpoint();
      work(task, worker);
    }
  };
  const std::size_t workers = std::min<std::size_t>(threads(), tasks);
  if (workers <= 1) return run_tasks(0);
  // Only this thread reports progress, so it keeps doing so until the last helper is done.
  Team(threads()).run(workers, run_tasks, [this] { checkpoint(); });
}

}  // namespace tallyset
