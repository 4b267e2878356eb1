#include "platform/thread.hpp"

#include <pthread.h>
#include <sched.h>

#include <system_error>
#include <utility>

namespace tallyset {

namespace {

using Start = void* (*)(void*);

struct Attributes {
  Attributes() {
    pthread_attr_init(&value);
    pthread_attr_setstacksize(&value, Thread::kStackBytes);
  }
  ~Attributes() { pthread_attr_destroy(&value); }
  Attributes(const Attributes&) = delete;
  Attributes& operator=(const Attributes&) = delete;

  pthread_attr_t value{};
};

/// Linux often queues a new thread behind its maker, where it waits for milliseconds beside an idle
/// core. So it starts on any other core, and is then free to move. Says whether it has started.
bool start_elsewhere([[maybe_unused]] pthread_t& thread, [[maybe_unused]] Start start,
                     [[maybe_unused]] void* state) {
#ifdef __GLIBC__
  cpu_set_t allowed;
  const int own = sched_getcpu();
  if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return false;
  cpu_set_t others = allowed;
  CPU_CLR(own, &others);
  Attributes attributes;
  if (CPU_COUNT(&others) == 0 ||
      pthread_attr_setaffinity_np(&attributes.value, sizeof others, &others) != 0 ||
      pthread_create(&thread, &attributes.value, start, state) != 0) {
    return false;
  }
  pthread_setaffinity_np(thread, sizeof allowed, &allowed);
  return true;
#else
  return false;
#endif
}

}  // namespace

struct Thread::State {
  std::function<void()> work;
  pthread_t thread{};
};

Thread::Thread(std::function<void()> work) : state_(new State{std::move(work)}) {
  const auto run = [](void* state) noexcept -> void* {
    static_cast<State*>(state)->work();
    return nullptr;
  };
  if (start_elsewhere(state_->thread, run, state_.get())) return;
  const Attributes attributes;
  const int error = pthread_create(&state_->thread, &attributes.value, run, state_.get());
  if (error != 0) throw std::system_error(error, std::generic_category());
}

Thread::Thread(Thread&&) noexcept = default;

Thread::~Thread() {
  if (state_) pthread_join(state_->thread, nullptr);
}

}  // namespace tallyset
