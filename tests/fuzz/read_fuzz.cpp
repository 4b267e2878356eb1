#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <set>
#include <string>
#include <vector>

#include "tallyset/error.hpp"
#include "tallyset/read.hpp"

namespace {

using tallyset::Layout;
using tallyset::ReadOptions;

/// The baskets in order, or the error. Aborts if the result is not a sound Dataset.
std::string outcome(std::string_view bytes, const ReadOptions& options, tallyset::Isa isa) {
  tallyset::Context context({.threads = 1, .isa = isa});
  try {
    const auto data = tallyset::read_bytes(bytes, options, context).data;
    const tallyset::Dictionary& dictionary = data->dictionary();
    std::vector<tallyset::Count> counts(dictionary.size());
    std::string text;
    for (std::size_t basket = 0; basket < data->row_count(); ++basket) {
      std::set<std::string_view> labels;
      for (const tallyset::Item item : data->baskets()[basket]) {
        counts.at(item) += data->baskets().weight(basket);
        if (!labels.insert(dictionary.label(item)).second) std::abort();
        text.append(dictionary.label(item)) += ',';
      }
      text += '\n';
    }
    if (!std::ranges::equal(counts, dictionary.counts())) std::abort();
    return text;
  } catch (const tallyset::Error& error) {
    return error.what();
  }
}

}  // namespace

/// The first byte picks the options, and the rest is a file of any format. In case 9, its first
/// line is a condition.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::vector<ReadOptions> choices{
      {},
      {.layout = Layout::kBaskets, .ignore_case = true, .keep_empty = true},
      {.id = {"id"}, .item = "item", .where = {"n>0"}, .keep_ids = true},
      {.layout = Layout::kTable, .bins = 3},
      {.layout = Layout::kOneHot, .keep_empty = true, .skip_bad_rows = true},
      {.separator = ' ', .skip_lines = 1},
      {.id = {"1", "2"}, .item = "3", .keep_ids = true, .no_header = true},
      {.layout = Layout::kBaskets, .ignore = {"id"}, .where = {"day<2024-02"}},
      {.encoding = "utf-16"},
      {.layout = Layout::kTable, .decimal_comma = true},
      {.split = ','},
      {.item = "item", .split = '|', .weight = "n", .max_basket = 3, .check_share = 0.3},
      {.id = {"id"},
       .item = "item",
       .value = "n*2",
       .tag = {"id in 1,2", "n"},
       .name = "n",
       .check_where = {"n>5"},
       .ignore_case = true}};
  if (size == 0) return 0;
  const std::size_t choice = static_cast<std::uint8_t>(data[0] - '0') % choices.size();
  ReadOptions options = choices[choice];
  std::string_view bytes(reinterpret_cast<const char*>(data) + 1, size - 1);
  if (choice == 9) {
    options.where = {std::string(bytes.substr(0, bytes.find('\n')))};
    bytes.remove_prefix(options.where[0].size());
  }
  if (outcome(bytes, options, tallyset::Isa::kPortable) !=
      outcome(bytes, options, tallyset::supported_isas().back())) {
    std::abort();
  }
  return 0;
}
