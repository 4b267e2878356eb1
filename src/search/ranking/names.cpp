#include <array>
#include <charconv>
#include <string>

#include "base/text.hpp"
#include "tallyset/error.hpp"
#include "tallyset/mine.hpp"

namespace tallyset {
namespace {

// In the order of the enumerations.
constexpr std::array<std::string_view, 5> kKindNames = {"ndi", "free", "closed", "maximal",
                                                        "frequent"};
constexpr std::array<std::string_view, 5> kBorderNames = {"none", "frequent", "infrequent",
                                                          "generators", "all"};

}  // namespace

Kind parse_kind(std::string_view name) {
  for (std::size_t i = 0; i < kKindNames.size(); ++i) {
    if (name == kKindNames[i]) return static_cast<Kind>(i);
  }
  throw UsageError("unknown kind " + quote(name) + "; use ndi, free, closed, maximal or frequent");
}

Border parse_border(std::string_view name) {
  for (std::size_t i = 0; i < kBorderNames.size(); ++i) {
    if (name == kBorderNames[i]) return static_cast<Border>(i);
  }
  throw UsageError("unknown border " + quote(name) +
                   "; use frequent, infrequent, generators or all");
}

std::size_t parse_depth(std::string_view name) {
  if (name == "all") return kUnlimited;
  std::size_t depth = 0;
  const auto [stop, error] = std::from_chars(name.data(), name.data() + name.size(), depth);
  if (error != std::errc() || stop != name.data() + name.size() || depth == 0) {
    throw UsageError("a depth is a number from 1, or 'all', not " + quote(name));
  }
  return depth;
}

std::string depth_name(std::size_t depth) {
  return depth == kUnlimited ? "all" : std::to_string(depth);
}

std::string_view kind_name(Kind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

std::string_view border_name(Border border) {
  return kBorderNames.at(static_cast<std::size_t>(border));
}

}  // namespace tallyset
