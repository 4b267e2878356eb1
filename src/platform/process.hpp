#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tallyset {

/// It changes in a forked child.
std::int64_t process_id();

// The rest is for a program's main(). The library and the Python module never call it.

/// The arguments after the program's name. On Windows they are UTF-8, whatever the code page.
std::vector<std::string> program_arguments(int argc, char** argv);

/// Runs as a signal handler. `interrupted` tells Ctrl-C from other requests to end.
using LastWords = void (*)(bool interrupted) noexcept;

/// Makes Ctrl-C, SIGTERM and SIGHUP remove unfinished files, call `last_words` and end the process
/// on the spot, so that no loop, read or write can delay them. A closed pipe and a file size limit
/// become errors of the write.
void end_on_signals(LastWords last_words);

}  // namespace tallyset
