#include <algorithm>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/printable.hpp"
#include "help.hpp"
#include "job.hpp"
#include "parser.hpp"
#include "platform/console.hpp"
#include "platform/output_file.hpp"
#include "platform/process.hpp"
#include "tallyset/error.hpp"
#include "terminal.hpp"

namespace tallyset::cli {
namespace {

enum ExitStatus { kDone = 0, kBadData = 1, kBadUsage = 2, kPastLimit = 3, kInterrupted = 130 };

/// Before an error passes on, `failure` receives its text, which may quote the command line.
void run_command(std::string_view name, std::span<const std::string> words, std::string& failure) {
  Call call(name);
  JobOptions options;
  add_job_options(call.description(), options);
  const CommandLine line(call.description(), words);
  if (line.wants_help()) return OutputFile().write(help(call.description()));
  try {
    call.take(line.arguments());
    Job(call.description(), options, line).run(call);
  } catch (const Error& error) {
    failure = error.message().text(line);
    throw;
  }
}

void dispatch(std::vector<std::string> arguments, std::string& failure) {
  if (arguments.empty()) throw UsageError("a command is missing; see 'tallyset --help'");
  if (arguments[0] == "--version") return OutputFile().write("tallyset " TALLYSET_VERSION "\n");
  if (arguments[0] == "help" || arguments[0] == "--help" || arguments[0] == "-h") {
    if (arguments.size() == 1) return OutputFile().write(overview());
    arguments = {arguments[1], "--help"};
  }
  std::vector<std::string> names;
  for (const CommandEntry& command : commands()) names.emplace_back(command.name);
  if (std::ranges::count(names, arguments[0]) == 0) {
    throw UsageError("unknown command '" + arguments[0] + "'; " +
                     suggestion(arguments[0], names, "see 'tallyset --help'"));
  }
  run_command(arguments[0], std::span(arguments).subspan(1), failure);
}

int run(std::vector<std::string> arguments) {
  constexpr std::string_view kOutOfMemory =
      "out of memory; raise the threshold, set --max-size, or set a --memory-limit that the "
      "machine can keep";
  std::string failure;
  // A message has several lines only when it shows the data's columns or commands to run.
  const auto fail = [&](ExitStatus status, std::string_view message) {
    print_to_stderr("tallyset: " + printable_lines(failure.empty() ? message : failure) + "\n");
    return status;
  };
  try {
    dispatch(std::move(arguments), failure);
    return kDone;
  } catch (const ReaderGone&) {
    return kDone;
  } catch (const UsageError& error) {
    return fail(kBadUsage, error.what());
  } catch (const LimitError& error) {
    return fail(kPastLimit, error.what());
  } catch (const Interrupted& error) {
    return fail(kInterrupted, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kPastLimit, kOutOfMemory);
  } catch (const std::length_error&) {
    return fail(kPastLimit, kOutOfMemory);
  } catch (const std::exception& error) {
    return fail(kBadData, error.what());
  }
}

}  // namespace
}  // namespace tallyset::cli

int main(int argc, char** argv) {
  tallyset::cli::handle_signals();
  return tallyset::cli::run(tallyset::program_arguments(argc, argv));
}
