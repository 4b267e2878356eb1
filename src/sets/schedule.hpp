#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "base/tuning.hpp"
#include "sets/emitter.hpp"

namespace tallyset {

/// Shares tasks among workers and passes their batches to a sink in order.
///
/// The output is a list of segments, each either tasks that wait or the batches of tasks that
/// have started. Workers take the earliest waiting tasks. A worker prepares its batch at once,
/// while that is in its own cache, unless the lanes that wait hold too much. The others stay
/// compact until they reach the front, where any worker prepares them. Whoever finds the oldest
/// lane prepared commits it.
class Schedule {
 public:
  Schedule(Sink& sink, SizeFilter sizes, Context& context);

  void run(std::size_t task_count, const Task& task);

  /// Takes over the worker's batch and leaves other storage in its place.
  void submit(unsigned worker, OwnedBatch& batch);
  /// Puts tasks after what the worker has submitted and before what it will.
  void insert(unsigned worker, std::size_t begin, std::size_t end,
              std::shared_ptr<const Task> task);
  void checkpoint();
  [[nodiscard]] bool has_other_workers() const { return context_.threads() > 1; }
  /// Whether a long task should fork: other workers are out of tasks, or far ahead of the output.
  [[nodiscard]] bool wants_forks() const {
    return has_other_workers() && (waiting_ranges_ == 0 || held_bytes_ > held_limit_ / 8);
  }

 private:
  /// Tries for a while before it sleeps, since waking a thread takes longer than a whole batch.
  class PatientMutex {
   public:
    void lock();
    void unlock() { mutex_.unlock(); }

   private:
    std::mutex mutex_;
  };
  using Lock = std::unique_lock<PatientMutex>;

  struct Range {
    std::shared_ptr<const Task> task;
    /// How many tasks a worker takes at once; it adapts so that they last about half a turn.
    std::size_t grain = 1;
  };
  struct Slot {
    std::unique_ptr<Sink::Lane> lane;
    unsigned worker = 0;
    bool prepared = false;
    std::size_t early_bytes = 0;
  };
  /// A prepared lane, or else a batch.
  struct Parcel {
    Slot slot;
    OwnedBatch batch;
  };
  struct Segment {
    /// Null once started.
    std::shared_ptr<Range> range;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::list<Parcel> batches;
    bool open = false;
  };
  using Segments = std::list<Segment>;

  void work(unsigned worker);
  Segments::iterator next_waiting();
  void run_piece(Segments::iterator waiting, Emitter& emitter, Lock& lock);
  void insert_range(unsigned worker, Segment waiting);
  std::unique_ptr<Sink::Lane> take_lane(unsigned worker);
  void prepare_first(Segment& front, unsigned worker, Lock& lock);
  void drain(unsigned worker, Lock& lock);
  void commit_prepared(Lock& lock);
  void wait(Lock& lock);
  void announce_change();

  Sink& sink_;
  SizeFilter sizes_;
  Context& context_;
  std::size_t task_count_ = 0;
  /// One thread prepares and commits each batch at once, on this lane.
  std::unique_ptr<Sink::Lane> only_lane_;

  PatientMutex mutex_;
  std::condition_variable_any changed_;
  std::atomic<std::uint64_t> changes_{0};
  std::size_t sleepers_ = 0;
  std::atomic<bool> stopped_{false};
  Segments segments_;
  /// The open segment of each worker.
  std::vector<Segments::iterator> current_;
  /// Lanes in use, in output order.
  std::deque<Slot> slots_;
  bool committing_ = false;
  /// Each worker reuses what it last touched, which is in its own cache.
  struct alignas(64) Spares {
    std::vector<std::unique_ptr<Sink::Lane>> lanes;
    std::list<Parcel> batches;
    /// For the worker's next batch. Only the worker touches it, so it needs no lock.
    std::unique_ptr<Sink::Lane> next_lane;
  };
  std::vector<Spares> spares_;
  std::atomic<std::size_t> held_bytes_{0};
  std::atomic<std::size_t> waiting_ranges_{0};
  /// Less under a low memory limit, where workers wait for each other sooner.
  std::size_t held_limit_ = tuning::kHeldBytes;
  /// What the lanes hold that were prepared before their turn.
  std::size_t early_bytes_ = 0;
  const Range* root_ = nullptr;
};

}  // namespace tallyset
