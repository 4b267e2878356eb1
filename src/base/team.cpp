#include "base/team.hpp"

#include <chrono>
#include <system_error>
#include <utility>
#include <vector>

#include "base/teamwork.hpp"
#include "platform/thread.hpp"

namespace tallyset {
namespace {

constexpr std::chrono::milliseconds kWaitBetweenCalls(20);

thread_local const Team* current_team = nullptr;

}  // namespace

void Team::Nap::add_seats(int seats) {
  if (current_team == nullptr) return;
  const std::lock_guard lock(current_team->seats_.mutex);
  current_team->seats_.free += seats;
  if (seats > 0) current_team->seats_.freed.notify_one();
}

Team::Team(unsigned threads)
    : enclosing_(current_team), seats_(enclosing_ != nullptr ? enclosing_->seats_ : own_seats_) {
  own_seats_.free = static_cast<int>(threads) - 1;
}

bool Team::has_failed() {
  for (const Team* team = current_team; team != nullptr; team = team->enclosing_) {
    if (team->failed_.load(std::memory_order_relaxed)) return true;
  }
  return false;
}

void Team::attempt(const std::function<void()>& work) {
  const Team* const outer = std::exchange(current_team, this);
  try {
    work();
  } catch (...) {
    const std::lock_guard lock(seats_.mutex);
    if (!failure_) failure_ = std::current_exception();
    failed_ = true;
  }
  current_team = outer;
}

void Team::help(const std::function<void()>& work) {
  std::unique_lock lock(seats_.mutex);
  seats_.freed.wait(lock, [&] { return closed_ || seats_.free > 0; });
  if (closed_) return;
  --seats_.free;
  ++seated_helpers_;
  lock.unlock();
  {
    const Teamwork::Change at_work(Teamwork::Change::kJoins);
    attempt(work);
  }
  lock.lock();
  // A caller that waits has given up its seat, and takes over that of its last helper.
  if (--seated_helpers_ == 0 && closed_) return finished_.notify_one();
  ++seats_.free;
  seats_.freed.notify_one();
}

void Team::run(std::size_t workers, const std::function<void(unsigned)>& work,
               const std::function<void()>& while_waiting) {
  std::vector<Thread> helpers;
  helpers.reserve(workers);
  try {
    for (unsigned worker = 1; worker < workers; ++worker) {
      helpers.emplace_back([&, worker] { help([&] { work(worker); }); });
    }
  } catch (const std::system_error&) {
    // The system has no more threads to give; those already started share the work.
  }
  attempt([&] { work(0); });

  const Teamwork::Change idle(Teamwork::Change::kWaits);
  std::unique_lock lock(seats_.mutex);
  closed_ = true;
  if (seated_helpers_ > 0) ++seats_.free;
  seats_.freed.notify_all();
  while (!finished_.wait_for(lock, kWaitBetweenCalls, [&] { return seated_helpers_ == 0; })) {
    lock.unlock();
    attempt(while_waiting);
    lock.lock();
  }
  lock.unlock();
  helpers.clear();
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace tallyset
