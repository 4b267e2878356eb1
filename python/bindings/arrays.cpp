#include "arrays.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "base/runs.hpp"
#include "base/tuning.hpp"
#include "baskets/coder.hpp"
#include "tallyset/error.hpp"

namespace tallyset::python {
namespace {

/// A row or a column.
struct Line {
  const char* first;
  std::ptrdiff_t stride;
  std::size_t size;

  template <typename Number>
  [[nodiscard]] Number at(std::size_t place) const {
    Number value;
    std::memcpy(&value, first + static_cast<std::ptrdiff_t>(place) * stride, sizeof(value));
    return value;
  }
};

/// Bit j says that byte j of the 64 is 1. A byte above 1 leaves a bit in `stray`.
std::uint64_t mask_of_bytes(const char* bytes, std::uint64_t& stray) {
  // The product moves the low bit of byte j to bit 56 + j, and no two of its terms meet.
  constexpr std::uint64_t kGather = 0x0102040810204080U;
  constexpr std::uint64_t kLowBits = 0x0101010101010101U;
  std::uint64_t mask = 0;
  std::uint64_t any = 0;
  for (std::size_t j = 0; j < 64; j += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes + j, sizeof(word));
    any |= word;
    mask |= (word * kGather) >> 56U << j;
  }
  stray |= any & ~kLowBits;
  return mask;
}

/// Writes a bit for each cell that is 1, and says whether all the others are 0 or NaN.
template <typename Number>
bool pack_numbers(const Line line, std::uint64_t* words) {
  std::uint64_t stray = 0;
  std::size_t base = 0;
  if (sizeof(Number) == 1 && line.stride == 1) {
    for (; base + 64 <= line.size; base += 64) *words++ = mask_of_bytes(line.first + base, stray);
    if (base < line.size) {
      std::array<char, 64> tail{};
      std::memcpy(tail.data(), line.first + base, line.size - base);
      *words = mask_of_bytes(tail.data(), stray);
    }
    return stray == 0;
  }
  for (; base < line.size && stray == 0; base += 64) {
    std::uint64_t mask = 0;
    for (std::size_t j = 0; j < std::min<std::size_t>(64, line.size - base); ++j) {
      const auto value = line.at<Number>(base + j);
      mask |= std::uint64_t{value == 1} << j;
      stray |=
          std::uint64_t{value != 0} & std::uint64_t{value != 1} & std::uint64_t{!std::isnan(value)};
    }
    *words++ = mask;
  }
  return stray == 0;
}

using Packer = bool (*)(Line, std::uint64_t*);

Packer packer_for(char format) {
  Packer packer = nullptr;
  visit_number_type(format, [&]<typename Number>(Number) { packer = pack_numbers<Number>; });
  return packer;
}

/// Line number `place` of those that lie `step` bytes apart.
Line shifted(Line line, std::ptrdiff_t step, std::size_t place) {
  line.first += static_cast<std::ptrdiff_t>(place) * step;
  return line;
}

/// Fills one word of every column from up to 64 rows, which start at `row`.
bool pack_rows(Packer pack, const Line& row, std::ptrdiff_t step, std::size_t rows,
               std::size_t word, BitColumns& bits) {
  const std::size_t width = (row.size + 63) / 64;
  std::vector<std::uint64_t> packed(64 * width);
  for (std::size_t place = 0; place < rows; ++place) {
    if (!pack(shifted(row, step, place), packed.data() + place * width)) return false;
  }
  BitTile tile;
  for (std::size_t first = 0; first < row.size; first += 64) {
    for (std::size_t place = 0; place < 64; ++place)
      tile[place] = packed[place * width + first / 64];
    transpose(tile);
    for (std::size_t column = first; column < std::min(first + 64, row.size); ++column) {
      bits.column(column)[word] = tile[column - first];
    }
  }
  return true;
}

/// Whether `test` holds for every number below `count`, each of which stands for `cells` cells.
template <typename Test>
bool all_in_parallel(std::size_t count, std::size_t cells, Context& context, const Test& test) {
  const std::size_t length = tuning::kMatrixCellsPerTask / (cells + 1) + 1;
  std::atomic<bool> all = true;
  for_each_run(count, length, context, [&](Run run, unsigned /*worker*/) {
    for (std::size_t at = run.first; at < run.end && all; ++at) {
      if (!test(at)) all = false;
    }
  });
  return all;
}

/// Arrow's name for the type that the buffer protocol names, or 0.
char arrow_format(std::string_view format, Py_ssize_t bytes) {
  if (format.starts_with('=') || format.starts_with('<')) format.remove_prefix(1);
  const auto width = static_cast<std::size_t>(std::countr_zero(static_cast<std::size_t>(bytes)));
  if (format.size() != 1) return 0;
  if (std::string_view("bhilq").find(format) != std::string_view::npos) return "csil"[width];
  if (std::string_view("?BHILQ").find(format) != std::string_view::npos) return "CSIL"[width];
  if (format == "f") return 'f';
  return format == "d" ? 'g' : '\0';
}

}  // namespace

NumberArray::NumberArray(nb::handle array) {
  if (PyObject_GetBuffer(array.ptr(), &view_, PyBUF_RECORDS_RO) != 0) throw nb::python_error();
  format_ = arrow_format(view_.format, view_.itemsize);
  boolean_ = std::string_view(view_.format) == "?";
  if (format_ == 0 || view_.ndim < 1 || view_.ndim > 2) {
    PyBuffer_Release(&view_);
    throw DataError("an array must have one or two dimensions of Booleans, integers or floats");
  }
}

CodedColumn NumberArray::code(Context& context) const {
  const Line line{static_cast<const char*>(view_.buf), view_.strides[0], extent(0)};
  Coder coder(line.size);
  CodedColumn column;
  context.require_memory(line.size * sizeof(Code), "reading a column");
  column.codes.resize(line.size);
  visit_number_type(format_, [&]<typename Number>(Number) {
    for (std::size_t row = 0; row < line.size; ++row) {
      if (row % kCellsPerCheckpoint == 0) context.checkpoint();
      const auto value = line.at<Number>(row);
      column.codes[row] = boolean_ ? coder.number(value != 0) : coder.number(value);
    }
  });
  column.values = coder.release();
  return column;
}

std::optional<Buffer<std::uint32_t>> NumberArray::true_rows() const {
  const Line line{static_cast<const char*>(view_.buf), view_.strides[0], extent(0)};
  Buffer<std::uint64_t> words((line.size + 63) / 64);
  if (!packer_for(format_)(line, words.data())) return std::nullopt;
  Buffer<std::uint32_t> rows;
  for (std::size_t at = 0; at < words.size(); ++at) {
    for (std::uint64_t word = words[at]; word != 0; word &= word - 1) {
      rows.push_back(static_cast<std::uint32_t>(at * 64) + std::countr_zero(word));
    }
  }
  return rows;
}

std::optional<BitColumns> NumberArray::bit_columns(Context& context) const {
  const Line row{static_cast<const char*>(view_.buf), view_.strides[1], extent(1)};
  const Line column{row.first, view_.strides[0], extent(0)};
  const Packer pack = packer_for(format_);
  BitColumns bits(column.size, row.size, context);
  const auto pack_column = [&](std::size_t at) {
    return pack(shifted(column, row.stride, at), bits.column(at));
  };
  const auto pack_word = [&](std::size_t word) {
    return pack_rows(pack, shifted(row, column.stride, word * 64), column.stride,
                     std::min<std::size_t>(64, column.size - word * 64), word, bits);
  };
  // The cells are read in the order in which they lie in memory.
  const bool binary = std::abs(column.stride) < std::abs(row.stride)
                          ? all_in_parallel(row.size, column.size, context, pack_column)
                          : all_in_parallel(bits.words(), 64 * row.size, context, pack_word);
  return binary ? std::optional(std::move(bits)) : std::nullopt;
}

template <typename Position>
Buffer<Position> NumberArray::positions(std::uint64_t end) const {
  const Line line{static_cast<const char*>(view_.buf), view_.strides[0], extent(0)};
  Buffer<Position> positions(line.size);
  bool in_range = true;
  visit_number_type(format_, [&]<typename Number>(Number) {
    for (std::size_t place = 0; place < line.size; ++place) {
      const auto value = static_cast<std::uint64_t>(+line.at<Number>(place));
      in_range &= value < end;
      positions[place] = static_cast<Position>(value);
    }
  });
  if (!in_range) throw DataError("an index array points outside its matrix or its categories");
  return positions;
}

template Buffer<std::uint32_t> NumberArray::positions(std::uint64_t) const;
template Buffer<std::uint64_t> NumberArray::positions(std::uint64_t) const;

}  // namespace tallyset::python
