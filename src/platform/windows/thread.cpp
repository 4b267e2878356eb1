#include "platform/thread.hpp"

#include <process.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "platform/windows/win32.hpp"

namespace tallyset {

struct Thread::State {
  std::function<void()> work;
  HANDLE thread = nullptr;
};

Thread::Thread(std::function<void()> work) : state_(new State{std::move(work)}) {
  const auto run = [](void* state) noexcept -> unsigned {
    static_cast<State*>(state)->work();
    return 0;
  };
  state_->thread = reinterpret_cast<HANDLE>(_beginthreadex(
      nullptr, kStackBytes, run, state_.get(), STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr));
  if (state_->thread == nullptr) throw std::system_error(errno, std::generic_category());
}

Thread::Thread(Thread&&) noexcept = default;

Thread::~Thread() {
  if (!state_) return;
  WaitForSingleObject(state_->thread, INFINITE);
  CloseHandle(state_->thread);
}

}  // namespace tallyset
