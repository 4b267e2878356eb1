#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "base/printable.hpp"

namespace tallyset::report {

/// Text that is already JSON.
using Json = std::string;

inline constexpr const char* kNull = "null";

inline Json json_count(Count count) { return std::to_string(count); }
inline Json json_flag(bool flag) { return flag ? "true" : "false"; }

/// The array of `convert(element)` for each element.
template <typename Range, typename Convert>
Json json_array(const Range& range, const Convert& convert) {
  Json text = "[";
  for (const auto& element : range)
    text.append(text.size() == 1 ? "" : ",").append(convert(element));
  return text + "]";
}

inline Json json_object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json text = "{";
  for (const auto& [name, value] : members) {
    text.append(text.size() == 1 ? "\"" : ",\"").append(name).append("\":").append(value);
  }
  return text + "}";
}

}  // namespace tallyset::report
