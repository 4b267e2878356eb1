#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "commands/checking.hpp"
#include "commands/command.hpp"

namespace tallyset {

/// What `bundles` and `dependence` do with their one frame of findings: add its values, rank by
/// them, check it on other baskets, and write it or only its length.
class FindingList {
 public:
  /// `input` is the command's, and must outlive it.
  explicit FindingList(const SourceOptions& input) : checking_(input) {}

  /// Adds `count`, `top`, `by` and `check`.
  void declare(OptionTable& table);

  [[nodiscard]] bool by_value() const { return by_value_; }
  [[nodiscard]] std::optional<std::size_t> top() const { return top_; }

  /// Call it before the search, so that a request that the data cannot meet fails early. Gives the
  /// number of findings to ask the search for.
  std::optional<std::size_t> begin(CommandRun& run, bool by_entropy = false);

  /// `found` is the number before `top`. Gives the end of the summary.
  Message write(CommandRun& run, Frame findings, Count found,
                const std::function<Frame(Frame)>& for_people);

 private:
  Checking checking_;
  bool count_only_ = false;
  bool by_value_ = false;
  std::optional<std::size_t> top_;
};

}  // namespace tallyset
