#pragma once

#include <span>
#include <string>
#include <string_view>

#include "module.hpp"
#include "tallyset/mine.hpp"
#include "tallyset/options.hpp"
#include "tallyset/rules.hpp"

namespace tallyset::python {

/// "min_count" for "min-count", and "with_" for "with".
std::string keyword_of(std::string_view id);

/// The arguments for those keywords that are options in `table`, apart from data. None gives no
/// argument, and a value of the wrong type is a UsageError that names it.
Arguments arguments_of(const OptionTable& table, const nb::dict& keywords);

/// The same for the keywords of `tallyset.mine` and of `tallyset.Recommender`.
MineOptions mine_options(const nb::dict& keywords);
RuleOptions rule_options(const nb::dict& keywords);

/// Spells options as keyword arguments: `layout="table", no_header=True`. It needs no GIL.
class KeywordSpelling final : public Spelling {
 public:
  /// `call` is the user's call, if it is known.
  explicit KeywordSpelling(std::string call = {}) : call_(std::move(call)) {}

  [[nodiscard]] std::string options(std::span<const OptionUse> uses) const override;
  [[nodiscard]] std::string rerun(std::span<const OptionUse> uses) const override {
    return uses.empty() ? call_ : options(uses);
  }

 private:
  std::string call_;
};

/// A str, with options as keywords.
nb::object message_object(const Message& message);

}  // namespace tallyset::python
