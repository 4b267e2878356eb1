#pragma once

#include <string>
#include <vector>

#include "commands/command.hpp"

namespace tallyset {

/// A command about one set, whose items follow the source.
class SetCommand : public Command {
 protected:
  void add_operands(Description& description) {
    add_source(description, Paths::kOne);
    description.operands.push_back({"items"});
    description.options.add("items", "ITEM", labels, "The items of the set, one argument each.");
  }

  /// "5", or "[5, 9]".
  template <typename Number>
  static std::string interval_text(Number lower, Number upper) {
    return (lower == upper ? compose("{}", lower) : compose("[{}, {}]", lower, upper)).text();
  }
  static std::string interval_text(Interval count) {
    return interval_text(count.lower, count.upper);
  }

  std::vector<std::string> labels;
};

}  // namespace tallyset
