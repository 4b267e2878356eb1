#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/printable.hpp"
#include "command.hpp"
#include "help.hpp"
#include "platform/output_file.hpp"
#include "tallyset/error.hpp"
#include "terminal.hpp"

namespace tallyset::cli {
namespace {

enum ExitStatus { kDone = 0, kBadData = 1, kBadUsage = 2, kPastLimit = 3, kInterrupted = 130 };

std::string overview() {
  std::string text = help_paragraph(
      "tallyset finds the itemsets, dependences and rules in transaction data, and stores them "
      "as small lossless summaries that answer Boolean counts.");
  text += "\nUsage: tallyset COMMAND [ARGUMENTS]\n\nExamples:\n";
  text += help_example("mine shop.csv", "The 50 commonest combinations.");
  text += help_example("rules shop.csv -s 1% --then milk", "What leads to milk.");
  text += help_example("index shop.csv -c 20 -o shop.tally", "Store a summary.");
  text += help_example("query shop.tally 'milk & !bread'", "Count baskets from it.");
  text += "\nCommands:\n";
  for (const Command* command : Command::all()) {
    text += help_entry(command->name(), command->summary());
  }
  return text + "\n" +
         help_paragraph(
             "'tallyset COMMAND --help' describes a command, and 'tallyset --version' gives the "
             "version. Exit status: 0 done, 1 bad data or I/O, 2 bad usage, 3 a limit, "
             "130 interrupted.");
}

void dispatch(std::vector<std::string> arguments) {
  if (arguments.empty()) throw UsageError("a command is missing; see 'tallyset --help'");
  if (arguments[0] == "--version") return OutputFile().write("tallyset " TALLYSET_VERSION "\n");
  if (arguments[0] == "help" || arguments[0] == "--help" || arguments[0] == "-h") {
    if (arguments.size() == 1) return OutputFile().write(overview());
    arguments = {arguments[1], "--help"};
  }
  std::vector<std::string> names;
  for (const Command* command : Command::all()) {
    if (command->name() == arguments[0]) {
      return command->run({arguments.begin() + 1, arguments.end()});
    }
    names.emplace_back(command->name());
  }
  throw UsageError("unknown command '" + arguments[0] + "'; " +
                   suggestion(arguments[0], names, "see 'tallyset --help'"));
}

/// A message has several lines only when it shows the data's columns or commands to run.
int fail(ExitStatus status, std::string_view message) {
  print_to_stderr("tallyset: " + printable_lines(message) + "\n");
  return status;
}

struct RerunSpelling : Spelling {
  [[nodiscard]] std::string rerun(std::span<const OptionUse> uses) const override {
    return command + options(uses);
  }
  std::string command = "tallyset ";
};

int run(std::vector<std::string> arguments) {
  RerunSpelling spelling;
  for (const std::string& word : arguments) spelling.command += shell_word(word) + " ";
  constexpr std::string_view kOutOfMemory =
      "out of memory; raise the threshold, set --max-size, or set a --memory-limit that the "
      "machine can keep";
  try {
    dispatch(std::move(arguments));
    return kDone;
  } catch (const HelpShown&) {
    return kDone;
  } catch (const ReaderGone&) {
    return kDone;
  } catch (const UsageError& error) {
    return fail(kBadUsage, error.message().text(spelling));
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
  return tallyset::cli::run({argv + 1, argv + argc});
}
