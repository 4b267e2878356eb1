// Any bytes must be refused with an Error, or else open as an index on which every operation ends
// without a fault. The size and the checksum are repaired first, so that changes get past them.

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#include "sources/index/file_format.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"
#include "tallyset/query.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kMostItems = 12;

std::string sealed(std::string bytes) {
  const std::uint64_t size = bytes.size();
  if (size < kFileSizeOffset + 2 * sizeof size) return bytes;
  std::memcpy(&bytes[kFileSizeOffset], &size, sizeof size);
  const std::uint64_t checksum = index_checksum({bytes.data(), size - sizeof size});
  std::memcpy(&bytes[size - sizeof size], &checksum, sizeof checksum);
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
  allow_errors([&] { check(query(index, formula, context)); });

  if (index.dictionary().size() > kMostItems) return;
  for (const Kind kind : {Kind::kFrequent, Kind::kMaximal}) {
    const MinePlan plan{.search = {.kind = kind, .min_count = index.stored_min_count()}};
    allow_errors([&] { collect_sets(index, plan, context); });
  }
}

void check(const std::string& bytes) {
  Context context({.threads = 1});
  allow_errors([&] { index_from_bytes(bytes, context); });
  allow_errors([&] { use(*index_from_bytes(sealed(bytes), context), context); });
}

}  // namespace
}  // namespace tallyset

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tallyset::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
