#include "platform/console.hpp"

#include "platform/windows/win32.hpp"

namespace tallyset {

bool is_terminal(StandardStream stream) { return win32::is_console(win32::handle_of(stream)); }

TerminalSize terminal_size(StandardStream stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(win32::handle_of(stream), &screen) == 0) return {};
  const SMALL_RECT& window = screen.srWindow;
  return {static_cast<std::size_t>(window.Bottom - window.Top + 1),
          static_cast<std::size_t>(window.Right - window.Left + 1)};
}

void print_to_stderr(std::string_view text) noexcept {
  win32::write_all(win32::handle_of(StandardStream::kError), text);
}

}  // namespace tallyset
