#include "base/teamwork.hpp"

#include <atomic>
#include <mutex>

#include "base/stopwatch.hpp"

namespace tallyset {
namespace {

struct Record {
  std::atomic<bool> measuring{false};
  std::mutex mutex;
  int at_work = 1;
  std::int64_t last_change = 0;
  std::int64_t microseconds = 0;
};

Record record;

void add_threads(int threads) {
  if (!record.measuring.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock(record.mutex);
  const std::int64_t now = microseconds_now();
  if (record.at_work > 1) record.microseconds += now - record.last_change;
  record.last_change = now;
  record.at_work += threads;
}

}  // namespace

Teamwork::Change::Change(Kind kind) : kind_(kind) { add_threads(kind_); }

Teamwork::Change::~Change() { add_threads(-kind_); }

void Teamwork::start_measuring() { record.measuring = true; }

double Teamwork::seconds() {
  const std::lock_guard lock(record.mutex);
  return static_cast<double>(record.microseconds) / 1e6;
}

}  // namespace tallyset
