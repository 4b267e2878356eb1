#include "analyses/chance/nearer.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <variant>

namespace tallyset {
namespace {

double count_at(const Column& column, std::size_t row) {
  if (const auto* counts = std::get_if<Buffer<Count>>(&column.values)) {
    return static_cast<double>((*counts)[row]);
  }
  const std::int64_t count = std::get<Buffer<std::int64_t>>(column.values)[row];
  return count == kNoInteger ? std::numeric_limits<double>::infinity() : static_cast<double>(count);
}

}  // namespace

double nearer_expectation(double count, double independent, double for_size) {
  const double middle = (independent + for_size) / 2;
  return (count > middle) == (for_size > independent) && !std::isnan(for_size) ? for_size
                                                                               : independent;
}

void keep_nearer_expectation(Frame& findings, std::string_view prefix) {
  const std::string start(prefix);
  if (findings.find(start + "expected_for_size") == nullptr) return;
  const auto& for_size = findings.get<Buffer<double>>(start + "expected_for_size");
  const Column& counts = *findings.find(start + "count");
  auto& expected = std::get<Buffer<double>>(findings.find(start + "expected")->values);
  for (std::size_t row = 0; row < expected.size(); ++row) {
    expected[row] = nearer_expectation(count_at(counts, row), expected[row], for_size[row]);
  }
}

}  // namespace tallyset
