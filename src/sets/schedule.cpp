#include "sets/schedule.hpp"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <utility>

#include "base/stopwatch.hpp"
#include "base/team.hpp"
#include "base/teamwork.hpp"
#include "base/tuning.hpp"

namespace tallyset {
namespace {

/// Unwinds a worker after another one has failed.
struct Stopped {};

/// Whether `holds` came true within a short busy wait.
template <typename Condition>
bool spin_until(const Condition& holds) {
  if (holds()) return true;
  for (const auto end = microseconds_now() + tuning::kSpinMicroseconds; microseconds_now() < end;) {
    if (holds()) return true;
  }
  return false;
}

std::size_t bytes_of(const OwnedBatch& batch) {
  return batch.families.capacity() * sizeof(Family) + batch.items.capacity() * sizeof(Item) +
         batch.bounds.capacity() * sizeof(Interval) + batch.rules.capacity() * sizeof(RuleMask);
}

std::size_t bytes_of(const Sink::Lane& lane) {
  return std::max(lane.held_bytes(), tuning::kLeastLaneBytes);
}

}  // namespace

Schedule::Schedule(Sink& sink, SizeFilter sizes, Context& context)
    : sink_(sink),
      sizes_(sizes),
      context_(context),
      current_(context.threads()),
      spares_(context.threads()) {}

void Schedule::run(std::size_t task_count, const Task& task) {
  if (task_count == 0) return;
  task_count_ = task_count;
  // The first turn needs no locks and starts no threads, and a small job ends within it.
  only_lane_ = sink_.open_lane();
  current_[0] = segments_.insert(segments_.end(), {.open = true});
  Emitter emitter(*this, 0, sizes_, sink_.takes_whole_families(), context_.isa());
  emitter.begin_turn();
  std::size_t done = 0;
  while (done < task_count && !emitter.should_fork(tuning::kTaskNanoseconds)) {
    task(done++, emitter);
    context_.set_fraction(static_cast<double>(done) / static_cast<double>(task_count));
  }
  emitter.flush();
  current_[0]->open = false;
  if (done == task_count && segments_.size() == 1) return;

  if (only_lane_) spares_[0].lanes.push_back(std::move(only_lane_));
  held_limit_ = std::min(tuning::kHeldBytes, context_.memory_limit() / 16);
  const auto root = std::make_shared<Range>(Range{std::make_shared<const Task>(std::cref(task))});
  root_ = root.get();
  if (done < task_count) {
    segments_.push_back({.range = root, .begin = done, .end = task_count});
    ++waiting_ranges_;
  }
  context_.parallel_for(context_.threads(), [this](std::size_t /*task*/, unsigned worker) {
    try {
      work(worker);
    } catch (const Stopped&) {
      return;
    } catch (...) {
      const Lock lock(mutex_);
      stopped_ = true;
      announce_change();
      throw;
    }
  });
}

void Schedule::checkpoint() {
  if (stopped_.load(std::memory_order_relaxed)) throw Stopped();
  context_.checkpoint();
}

void Schedule::work(unsigned worker) {
  Emitter emitter(*this, worker, sizes_, sink_.takes_whole_families(), context_.isa());
  Lock lock(mutex_);
  for (drain(worker, lock); !segments_.empty(); drain(worker, lock)) {
    const auto waiting = next_waiting();
    if (waiting == segments_.end()) {
      wait(lock);
    } else {
      run_piece(waiting, emitter, lock);
    }
  }
  announce_change();
}

Schedule::Segments::iterator Schedule::next_waiting() {
  // With much output held, only work near the front helps to release it.
  std::size_t reach =
      held_bytes_ > held_limit_ ? 4 * std::size_t{context_.threads()} : segments_.size();
  for (auto segment = segments_.begin(); segment != segments_.end() && reach > 0; ++segment) {
    if (segment->range) return segment;
    --reach;
  }
  return segments_.end();
}

void Schedule::run_piece(Segments::iterator waiting, Emitter& emitter, Lock& lock) {
  const unsigned worker = emitter.worker();
  const std::shared_ptr<Range> range = waiting->range;
  const std::size_t begin = waiting->begin;
  const std::size_t end = std::min(waiting->end, begin + range->grain);
  current_[worker] = segments_.insert(waiting, {.open = true});
  waiting->begin = end;
  if (end == waiting->end) {
    segments_.erase(waiting);
    --waiting_ranges_;
  }
  if (range.get() == root_) {
    context_.set_fraction(static_cast<double>(begin) / static_cast<double>(task_count_));
  }
  lock.unlock();

  checkpoint();
  const std::int64_t start = microseconds_now();
  emitter.begin_turn();
  std::size_t next = begin;
  do {
    (*range->task)(next++, emitter);
  } while (next < end && !emitter.should_fork(tuning::kTaskNanoseconds));
  const bool brief = microseconds_now() - start < tuning::kTurnMicroseconds / 4;
  emitter.flush();

  lock.lock();
  range->grain = brief ? 2 * (end - begin) : std::max<std::size_t>(1, (next - begin) * 3 / 4);
  if (next < end) insert_range(worker, {.range = range, .begin = next, .end = end});
  current_[worker]->open = false;
  if (current_[worker]->batches.empty()) segments_.erase(current_[worker]);
  announce_change();
}

void Schedule::insert(unsigned worker, std::size_t begin, std::size_t end,
                      std::shared_ptr<const Task> task) {
  auto range = std::make_shared<Range>(Range{std::move(task)});
  const Lock lock(mutex_);
  // From here on the first turn's batches, too, must wait for those of the new tasks.
  if (only_lane_) spares_[0].lanes.push_back(std::move(only_lane_));
  insert_range(worker, {.range = std::move(range), .begin = begin, .end = end});
  announce_change();
}

void Schedule::insert_range(unsigned worker, Segment waiting) {
  const Segments::iterator open = current_[worker];
  if (!open->batches.empty()) segments_.insert(open, Segment())->batches.swap(open->batches);
  segments_.insert(open, std::move(waiting));
  ++waiting_ranges_;
}

void Schedule::submit(unsigned worker, OwnedBatch& batch) {
  checkpoint();
  if (only_lane_) {
    only_lane_->prepare(batch.view());
    only_lane_->commit();
    return;
  }
  Spares& own = spares_[worker];
  if (own.next_lane) own.next_lane->prepare(batch.view());
  Lock lock(mutex_);
  const Segments::iterator open = current_[worker];
  if (own.next_lane) {
    const std::size_t bytes = bytes_of(*own.next_lane);
    early_bytes_ += bytes;
    open->batches.push_back({.slot = {std::move(own.next_lane), worker, true, bytes}});
  } else {
    std::list<Parcel>* spare = &own.batches;
    for (std::size_t other = 0; spare->empty() && other < spares_.size(); ++other) {
      spare = &spares_[other].batches;
    }
    if (spare->empty()) spare->emplace_back();
    std::swap(batch, spare->front().batch);
    held_bytes_ += bytes_of(spare->front().batch);
    open->batches.splice(open->batches.end(), *spare, spare->begin());
  }
  // A worker behind waiting tasks goes on, since it may be the only one left to run them.
  const auto must_wait = [&] {
    return held_bytes_ > 2 * held_limit_ && !open->batches.empty() && !segments_.front().range;
  };
  for (drain(worker, lock); must_wait(); drain(worker, lock)) wait(lock);
  if (early_bytes_ < 2 * held_limit_) own.next_lane = take_lane(worker);
}

std::unique_ptr<Sink::Lane> Schedule::take_lane(unsigned worker) {
  // Idle lanes keep their memory, so a worker with more than its share gives one up.
  const auto has_too_many = [&](const Spares& other) {
    std::size_t bytes = 0;
    for (const auto& lane : other.lanes) bytes += bytes_of(*lane);
    return bytes > held_limit_ / spares_.size();
  };
  auto* lanes = &spares_[worker].lanes;
  if (lanes->empty()) {
    const auto lender = std::ranges::find_if(spares_, has_too_many);
    if (lender == spares_.end()) return sink_.open_lane();
    lanes = &lender->lanes;
  }
  std::unique_ptr<Sink::Lane> lane = std::move(lanes->back());
  lanes->pop_back();
  return lane;
}

void Schedule::drain(unsigned worker, Lock& lock) {
  const auto is_own = [&](const Slot& used) { return used.worker == worker; };
  while (true) {
    while (!segments_.empty() && segments_.front().batches.empty() && !segments_.front().open &&
           !segments_.front().range) {
      segments_.pop_front();
    }
    const bool has_parcel = !segments_.empty() && !segments_.front().batches.empty();
    if (has_parcel && segments_.front().batches.front().slot.prepared) {
      slots_.push_back(std::move(segments_.front().batches.front().slot));
      segments_.front().batches.pop_front();
    } else if (!committing_ && !slots_.empty() && slots_.front().prepared) {
      commit_prepared(lock);
    } else if (has_parcel &&
               std::cmp_less(std::ranges::count_if(slots_, is_own), tuning::kLanesPerThread)) {
      prepare_first(segments_.front(), worker, lock);
    } else {
      return;
    }
  }
}

void Schedule::prepare_first(Segment& front, unsigned worker, Lock& lock) {
  Slot& slot = slots_.emplace_back(Slot{take_lane(worker), worker});
  std::list<Parcel> taken;
  taken.splice(taken.begin(), front.batches, front.batches.begin());
  if (!front.batches.empty()) announce_change();
  lock.unlock();
  checkpoint();
  slot.lane->prepare(taken.front().batch.view());
  lock.lock();
  slot.prepared = true;
  held_bytes_ -= bytes_of(taken.front().batch);
  spares_[worker].batches.splice(spares_[worker].batches.begin(), taken);
}

void Schedule::commit_prepared(Lock& lock) {
  committing_ = true;
  std::vector<Sink::Lane*> lanes;
  for (std::size_t at = 0; at < slots_.size() && slots_[at].prepared; ++at) {
    lanes.push_back(slots_[at].lane.get());
  }
  lock.unlock();
  for (Sink::Lane* lane : lanes) {
    checkpoint();
    lane->commit();
  }
  lock.lock();
  for (std::size_t done = 0; done < lanes.size(); ++done, slots_.pop_front()) {
    spares_[slots_.front().worker].lanes.push_back(std::move(slots_.front().lane));
    early_bytes_ -= slots_.front().early_bytes;
  }
  committing_ = false;
  announce_change();
}

void Schedule::announce_change() {
  ++changes_;
  if (sleepers_ > 0) changed_.notify_all();
}

void Schedule::wait(Lock& lock) {
  const std::uint64_t seen = changes_;
  const auto has_changed = [&] { return changes_ != seen || stopped_; };
  lock.unlock();
  const Teamwork::Change idle(Teamwork::Change::kWaits);
  const bool changed = spin_until(has_changed);
  checkpoint();
  lock.lock();
  if (changed) return;
  const Team::Nap nap;
  ++sleepers_;
  changed_.wait_for(lock, std::chrono::milliseconds(20), has_changed);
  --sleepers_;
}

void Schedule::PatientMutex::lock() {
  if (!spin_until([this] { return mutex_.try_lock(); })) mutex_.lock();
}

}  // namespace tallyset
