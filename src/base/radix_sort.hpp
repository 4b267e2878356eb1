#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/distribute.hpp"
#include "platform/compiler.hpp"

namespace tallyset {

inline unsigned bit_length(std::uint64_t number) { return std::bit_width(number); }
inline unsigned bit_length(UInt128 number) {
  const auto high = static_cast<std::uint64_t>(number >> 64U);
  return high != 0 ? 64 + bit_length(high) : bit_length(static_cast<std::uint64_t>(number));
}

namespace detail {

/// Splits values by the highest bits in which their keys differ, so the width of a key costs
/// nothing. Values move between two arrays, and a *part* has the same place in both.
template <typename Value, typename KeyOf>
class RadixSort {
 public:
  struct Part {
    std::span<Value> values;
    Value* other;
    bool ends_in_other;

    /// One bucket of the values, once they have moved to the other array.
    [[nodiscard]] Part moved(std::size_t first, std::size_t end) const {
      return {{other + first, other + end}, values.data() + first, !ends_in_other};
    }
  };

  static constexpr std::size_t kFewValues = 24;
  /// One thread sorts so many within its second-level cache.
  static constexpr std::size_t kValuesPerTask = 32'768;

  explicit RadixSort(const KeyOf& key_of) : key_of_(key_of) {}

  void sort(Part part) const {
    const std::span<Value> values = part.values;
    if (values.size() <= kFewValues) return sort_few(part);
    const Key varying = varying_bits(values, values[0]);
    if (varying == 0) {
      if (part.ends_in_other) std::ranges::copy(values, part.other);
      return;
    }
    const Digit digit(varying, std::min(bit_length(std::uint64_t{values.size()}) - 1, kDigitBits));
    std::array<std::uint32_t, (1U << kDigitBits) + 1> places;  // NOLINT(*-member-init)
    std::fill_n(places.begin(), digit.values + 1, 0);
    for (const Value& value : values) ++places[digit(key_of_(value)) + 1];
    for (std::size_t at = 1; at < digit.values; ++at) places[at] += places[at - 1];
    for (const Value& value : values) part.other[places[digit(key_of_(value))]++] = value;
    // Small neighbours are sorted together, which spares each its own branches.
    std::size_t first = 0;
    std::size_t end = 0;
    for (const std::size_t next : std::span(places).first(digit.values)) {
      if (next - first > kFewValues / 2 && end != first)
        sort(part.moved(std::exchange(first, end), end));
      end = next;
    }
    sort(part.moved(first, end));
  }

  /// Splits the part on all threads, until its pieces are of at most `most` values.
  void split(Part part, std::size_t most, std::vector<Part>& pieces, Context& context) const {
    const std::span<Value> values = part.values;
    std::vector<Key> of_workers(context.threads());
    if (values.size() > most) {
      for_each_run(values.size(), kValuesPerTask, context, [&](Run run, unsigned worker) {
        of_workers[worker] |= varying_bits(values.first(run.end).subspan(run.first), values[0]);
      });
    }
    const Key varying = std::ranges::max(of_workers);
    if (varying == 0) return pieces.push_back(part);
    const Digit digit(varying, kDigitBits);
    const std::vector<std::size_t> ends = distribute(
        values.size(), digit.values, &context,
        [&](std::size_t at) { return digit(key_of_(values[at])); },
        [&](std::size_t at, std::size_t place) { part.other[place] = values[at]; });
    std::size_t first = 0;
    for (const std::size_t end : ends) {
      if (end != first) split(part.moved(std::exchange(first, end), end), most, pieces, context);
    }
  }

 private:
  using Key = std::remove_cvref_t<std::invoke_result_t<const KeyOf&, const Value&>>;

  static constexpr unsigned kDigitBits = 11;

  struct Digit {
    Digit(Key varying, unsigned bits)
        : shift(std::max(bit_length(varying), bits) - bits), values(std::size_t{1} << bits) {}
    std::size_t operator()(Key key) const {
      return static_cast<std::size_t>(key >> shift) & (values - 1);
    }
    unsigned shift;
    std::size_t values;
  };

  [[nodiscard]] Key varying_bits(std::span<const Value> values, const Value& first) const {
    Key varying = 0;
    for (const Value& value : values) varying |= key_of_(value) ^ key_of_(first);
    return varying;
  }

  /// A value's place is the number of smaller keys. That is quadratic, but hardly branches.
  void sort_few(Part part) const {
    std::array<Value, kFewValues> copies;  // NOLINT(*-member-init)
    std::array<std::uint8_t, kFewValues> equals{};
    const std::span<const Value> values(copies.begin(),
                                        std::ranges::copy(part.values, copies.begin()).out);
    Value* const out = part.ends_in_other ? part.other : part.values.data();
    for (const Value& value : values) {
      std::size_t smaller = 0;
      for (const Value& other : values) smaller += key_of_(other) < key_of_(value) ? 1 : 0;
      out[smaller + equals[smaller]++] = value;
    }
  }

  const KeyOf& key_of_;
};

}  // namespace detail

/// A stable sort of fewer than 2^32 values by `key_of(value)`, a number of 64 or 128 bits. With a
/// context it takes all threads.
template <typename Value, typename KeyOf>
void radix_sort(std::span<Value> values, const KeyOf& key_of, Context* context = nullptr) {
  using Sort = detail::RadixSort<Value, KeyOf>;
  const Sort sort(key_of);
  Buffer<Value> spare;
  if (values.size() > Sort::kFewValues) spare.resize(values.size());
  const typename Sort::Part whole{values, spare.data(), false};
  if (context == nullptr || values.size() <= 4 * Sort::kValuesPerTask) return sort.sort(whole);
  std::vector<typename Sort::Part> pieces;
  sort.split(whole, 4 * Sort::kValuesPerTask, pieces, *context);
  context->parallel_for(pieces.size(), [&](std::size_t at, unsigned) { sort.sort(pieces[at]); });
}

}  // namespace tallyset
