// Any bytes must be refused with an Error, or else open as an index on which every operation ends
// without a fault. The size and the checksum are repaired first, so that changes get past them.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

#include "sources/index/envelope.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"
#include "tallyset/query.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kMostItems = 12;

std::string sealed(std::string bytes) {
  constexpr std::size_t kChecksumBytes = 8;
  if (bytes.size() < kFileSizeOffset + 8 + kChecksumBytes) return bytes;
  bytes.resize(bytes.size() - kChecksumBytes);
  seal_file(bytes);
  return bytes;
}

template <typename Work>
void allow_errors(Work work) {
  try {
    work();
  } catch (const Error&) {
    // Refusing is correct.
  }
}

void use(const Index& index, Context& context) {
  std::vector<Item> items(std::min(index.dictionary().size(), kMostItems));
  std::iota(items.begin(), items.end(), 0);
  const auto reader = index.open_reader(context);
  const auto check = [](Interval answer) {
    if (answer.lower > answer.upper) std::abort();
  };
  check(reader->support(items));
  const ItemSpan few = ItemSpan(items).first(std::min<std::size_t>(items.size(), 5));
  for (const Interval cell : reader->table(few)) check(cell);
  reader->bounds(few, 2);

  std::string formula;
  for (const Item item : items) {
    formula.append(formula.empty() ? "" : item % 2 == 0 ? "|!" : "^");
    formula.append(index.dictionary().label(item));
  }
  // Both the narrow and the wide formulas are estimated.
  const std::vector<std::string_view> formulas{
      formula, std::string_view(formula).substr(0, formula.find('|', formula.size() / 3))};
  allow_errors([&] {
    for (const auto& [bounds, value] : estimate(index, formulas, context)) {
      check(bounds);
      if (std::isnan(value) || value < static_cast<double>(bounds.lower) ||
          value > static_cast<double>(bounds.upper))
        std::abort();
    }
  });

  if (index.dictionary().size() > kMostItems) return;
  for (const Kind kind : {Kind::kFrequent, Kind::kMaximal}) {
    const MinePlan plan{
        .search = {.kind = kind, .min_count = std::max<Count>(1, index.stored_min_count())}};
    allow_errors([&] { collect_sets(index, plan, context); });
  }
}

void check(const std::string& bytes) {
  Context context({.threads = 1, .memory_limit = std::size_t{256} << 20U});
  allow_errors([&] { index_from_bytes(bytes, context); });
  allow_errors([&] { use(*index_from_bytes(sealed(bytes), context), context); });
}

}  // namespace
}  // namespace tallyset

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tallyset::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
