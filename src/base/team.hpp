#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>

namespace tallyset {

/// The threads of one parallel loop. A loop within another shares the outermost one's *seats*, and
/// a thread works only while it has one, so nesting does not multiply the load.
class Team {
 public:
  /// Gives the calling thread's seat to others while it sleeps. It may then have to share it.
  class Nap {
   public:
    Nap() { add_seats(1); }
    ~Nap() { add_seats(-1); }
    Nap(const Nap&) = delete;
    Nap& operator=(const Nap&) = delete;

   private:
    static void add_seats(int seats);
  };

  /// `threads` counts the caller, and matters only to the outermost team.
  explicit Team(unsigned threads);

  /// Calls `work(0)` here, and `work(w)` for each other worker that finds a seat before that call
  /// returns. Then calls `while_waiting` now and then until all have ended, and rethrows the first
  /// exception.
  void run(std::size_t workers, const std::function<void(unsigned)>& work,
           const std::function<void()>& while_waiting);

  /// Whether a worker has failed in any team that the calling thread works for.
  static bool has_failed();

 private:
  struct Seats {
    /// Guards the teams' own state too.
    std::mutex mutex;
    std::condition_variable freed;
    int free = 0;
  };

  void attempt(const std::function<void()>& work);
  void help(const std::function<void()>& work);

  const Team* enclosing_;
  Seats own_seats_;
  Seats& seats_;
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
  std::size_t seated_helpers_ = 0;
  /// Whether the caller has done its own work.
  bool closed_ = false;
  std::condition_variable finished_;
};

}  // namespace tallyset
