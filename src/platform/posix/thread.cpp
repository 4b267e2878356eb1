#include "platform/thread.hpp"

#include <pthread.h>

#include <system_error>
#include <utility>

namespace tallyset {

struct Thread::State {
  std::function<void()> work;
  pthread_t thread{};
};

Thread::Thread(std::function<void()> work) : state_(new State{std::move(work)}) {
  const auto run = [](void* state) noexcept -> void* {
    static_cast<State*>(state)->work();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  const int error = pthread_create(&state_->thread, &attributes, run, state_.get());
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category());
}

Thread::Thread(Thread&&) noexcept = default;

Thread::~Thread() {
  if (state_) pthread_join(state_->thread, nullptr);
}

}  // namespace tallyset
