#pragma once

#include <cstddef>
#include <string_view>

namespace tallyset {

/// The values are the streams' descriptors.
enum class StandardStream { kInput = 0, kOutput = 1, kError = 2 };

bool is_terminal(StandardStream stream);

struct TerminalSize {
  std::size_t rows = 24;
  std::size_t columns = 80;
};

/// The default size where the stream is no terminal, or does not tell.
TerminalSize terminal_size(StandardStream stream);

/// Writes UTF-8, unbuffered, and is safe in a signal handler. Failure is ignored: there is nowhere
/// left to report it.
void print_to_stderr(std::string_view text) noexcept;

}  // namespace tallyset
