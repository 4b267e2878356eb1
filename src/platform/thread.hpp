#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace tallyset {

/// A thread that its destructor waits for. The searches recurse, and std::thread would give them
/// only 512 KB of stack on macOS and 1 MB on Windows.
class Thread {
 public:
  static constexpr std::size_t kStackBytes = std::size_t{8} << 20U;

  /// `work` must not throw. Throws std::system_error when the system has no thread to give.
  explicit Thread(std::function<void()> work);
  Thread(Thread&& other) noexcept;
  Thread& operator=(Thread&&) = delete;
  ~Thread();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tallyset
