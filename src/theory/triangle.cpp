#include <string>
#include <vector>

#include "tallyset/sizes.hpp"

namespace tallyset {
namespace {

/// Adds in decimal. The entries are only ever added and printed, and printing a binary number
/// would cost the square of its length. `term` is at most `sum`.
void add_decimal(std::string& sum, const std::string& term) {
  int carry = 0;
  auto other = term.rbegin();
  for (auto digit = sum.rbegin(); digit != sum.rend(); ++digit) {
    const int value = (*digit - '0') + (other != term.rend() ? *other++ - '0' : 0) + carry;
    *digit = static_cast<char>('0' + value % 10);
    carry = value / 10;
  }
  if (carry != 0) sum.insert(sum.begin(), '1');
}

}  // namespace

void for_each_triangle_row(
    std::size_t size, const std::function<void(std::size_t, std::span<const std::string>)>& visit,
    Context& context) {
  std::vector<std::string> row{"1"};
  for (std::size_t items = 0;; ++items) {
    context.checkpoint();
    visit(items, row);
    if (items == size) return;
    // d_l(k) = d_l(k-1) + d_(l-1)(k-1), where d_k(k-1) is d_(k-1)(k-1).
    row.push_back(row.back());
    for (std::size_t depth = items + 1; depth > 0; --depth) add_decimal(row[depth], row[depth - 1]);
  }
}

}  // namespace tallyset
