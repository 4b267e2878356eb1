#include "platform/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

namespace tallyset {

bool is_terminal(StandardStream stream) { return isatty(static_cast<int>(stream)) != 0; }

TerminalSize terminal_size(StandardStream stream) {
  winsize size{};
  const bool known = ioctl(static_cast<int>(stream), TIOCGWINSZ, &size) == 0;
  if (!known || size.ws_row == 0 || size.ws_col == 0) return {};
  return {size.ws_row, size.ws_col};
}

void print_to_stderr(std::string_view text) noexcept {
  while (!text.empty()) {
    const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
    if (written <= 0) return;
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

}  // namespace tallyset
