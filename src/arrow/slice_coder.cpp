#include "arrow/slice_coder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cstring>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "tallyset/error.hpp"

namespace tallyset::arrow {
namespace {

/// Metadata is a count, and then keys and values in turn, each after its length.
std::string_view metadata_value(const ArrowSchema& type, std::string_view key) {
  const char* next = type.metadata;
  const auto take_number = [&] {
    std::uint32_t number = 0;
    std::memcpy(&number, std::exchange(next, next + sizeof(number)), sizeof(number));
    return number;
  };
  const auto take_text = [&] {
    const std::size_t size = take_number();
    return std::string_view(std::exchange(next, next + size), size);
  };
  for (std::size_t pairs = next == nullptr ? 0 : take_number(); pairs > 0; --pairs) {
    const bool wanted = take_text() == key;
    if (const std::string_view value = take_text(); wanted) return value;
  }
  return "";
}

std::string_view extension_metadata(const ArrowSchema& type) {
  return metadata_value(type, "ARROW:extension:metadata");
}

std::string uuid_text(std::string_view bytes) {
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (at == 4 || at == 6 || at == 8 || at == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(bytes[at]));
  }
  return text;
}

/// The plain decimal of a two's complement integer, whose low byte comes first.
std::string integer_text(std::span<const std::uint8_t> bytes) {
  const std::uint8_t sign = bytes.back() >= 0x80 ? 0xFF : 0;
  const auto extends_sign = [&](std::uint8_t byte) { return byte == sign; };
  if (std::ranges::all_of(bytes.subspan(std::min<std::size_t>(7, bytes.size())), extends_sign)) {
    std::int64_t small = sign == 0 ? 0 : -1;
    std::memcpy(&small, bytes.data(), std::min(sizeof(small), bytes.size()));
    return std::to_string(small);
  }
  boost::multiprecision::int512_t value = sign == 0 ? 0 : -1;
  for (std::size_t at = bytes.size(); at-- > 0;) value = value * 256 + bytes[at];
  return value.str();
}

}  // namespace

std::string_view extension_name(const ArrowSchema& type) {
  return metadata_value(type, "ARROW:extension:name");
}

template <typename CodeAt>
void SliceCoder::append_each(const Slice& slice, Buffer<Code>& codes, const CodeAt& code_at) {
  const std::uint8_t* const valid = slice.validity();
  context_.require_memory(slice.size * sizeof(Code), "reading a column");
  codes.resize(codes.size() + slice.size);
  Code* out = codes.data() + codes.size() - slice.size;
  for (std::size_t at = slice.start; at < slice.end(); ++at) {
    if (++cells_ % kCellsPerCheckpoint == 0) context_.checkpoint();
    *out++ = valid == nullptr || bit_at(valid, at) ? code_at(at) : kNoValue;
  }
}

/// For text and binary data in any layout. `code_of(bytes, padded)` learns whether the eight bytes
/// before their end can be read.
template <typename CodeOf>
void SliceCoder::append_bytes(const Slice& slice, Buffer<Code>& codes, const CodeOf& code_of) {
  const auto by_offsets = [&](const auto* offsets) {
    const char* const bytes = slice.buffer<char>(2);
    append_each(slice, codes, [&](std::size_t at) {
      return code_of({bytes + offsets[at], bytes + offsets[at + 1]}, offsets[at + 1] >= 8);
    });
  };
  const char layout = slice.format()[0];
  if (layout == 'u' || layout == 'z') return by_offsets(slice.buffer<std::int32_t>(1));
  if (layout == 'U' || layout == 'Z') return by_offsets(slice.buffer<std::int64_t>(1));
  if (layout == 'w') {
    const auto width = static_cast<std::size_t>(number_after(slice.format(), 1));
    return append_each(slice, codes, [&](std::size_t at) {
      return code_of({slice.buffer<char>(1) + at * width, width}, false);
    });
  }
  append_each(slice, codes, [&, views = slice.buffer<ArrowStringView>(1)](std::size_t at) {
    const ArrowStringView& view = views[at];
    const char* const bytes =
        view.size <= ArrowStringView::kInlineBytes
            ? reinterpret_cast<const char*>(&view) + sizeof(view.size)
            : slice.buffer<char>(2 + static_cast<std::size_t>(view.buffer)) + view.offset;
    return code_of({bytes, static_cast<std::size_t>(view.size)}, false);
  });
}

/// Times repeat from row to row, so each is written once.
template <typename TextOf>
void SliceCoder::append_ticks(const Slice& slice, Buffer<Code>& codes, const TextOf& text_of) {
  constexpr std::size_t kMostKnown = 1U << 16U;
  const std::string_view format = slice.format();
  const bool narrow = format == "tdD" || format == "tts" || format == "ttm";
  std::unordered_map<std::int64_t, Code> known;
  append_each(slice, codes, [&](std::size_t at) {
    const std::int64_t ticks =
        narrow ? slice.buffer<std::int32_t>(1)[at] : slice.buffer<std::int64_t>(1)[at];
    if (known.size() == kMostKnown) known.clear();
    const auto [entry, is_new] = known.try_emplace(ticks);
    if (is_new) entry->second = coder_.text(text_of(ticks));
    return entry->second;
  });
}

void SliceCoder::append(const Slice& slice, Buffer<Code>& codes) {
  const std::string_view format = slice.format();
  if (slice.size == 0) return;
  if (slice.type->dictionary != nullptr) return append_indices(slice, codes);
  if (append_extension(slice, codes)) return;
  if (format == "n") return codes.resize(codes.size() + slice.size, kNoValue);
  if (format == "+r") return append_runs(slice, codes);
  if (format.starts_with("d:")) return append_decimals(slice, codes);
  if (format == "u" || format == "U" || format == "vu") {
    return append_bytes(slice, codes, [&](std::string_view text, bool padded) {
      return padded ? coder_.padded_text(text) : coder_.text(text);
    });
  }
  if (format == "z" || format == "Z" || format == "vz" || format.starts_with("w:")) {
    return append_bytes(slice, codes,
                        [&](std::string_view bytes, bool) { return coder_.binary(bytes); });
  }
  if (TimeWriter::writes(format)) {
    TimeWriter writer(format, calendar_);
    return append_ticks(slice, codes, [&](std::int64_t ticks) { return writer.text(ticks); });
  }
  if (format == "b") {
    return append_each(slice, codes, [&, bits = slice.buffer<std::uint8_t>(1)](std::size_t at) {
      return coder_.number(bit_at(bits, at));
    });
  }
  if (format == "e") {
    return append_each(slice, codes, [&, halves = slice.buffer<std::uint16_t>(1)](std::size_t at) {
      return coder_.half(halves[at]);
    });
  }
  const bool numeric = visit_number_type(format[0], [&]<typename Number>(Number) {
    const auto* const values = slice.buffer<Number>(1);
    append_each(slice, codes, [&](std::size_t at) { return coder_.number(values[at]); });
  });
  if (!numeric) {
    throw DataError(
        compose("the column {} has a type that gives no items (Arrow format {}); cast it to text, "
                "or leave it out with {}",
                quote(column_), quote(format), option("ignore", std::string(column_))));
  }
}

/// Says whether the type is one whose stored values would be the wrong labels.
bool SliceCoder::append_extension(const Slice& slice, Buffer<Code>& codes) {
  const std::string_view name = extension_name(*slice.type);
  if (name == "arrow.uuid" && slice.format() == "w:16") {
    append_bytes(slice, codes,
                 [&](std::string_view bytes, bool) { return coder_.text(uuid_text(bytes)); });
  } else if (name == "arrow.bool8" && slice.format() == "c") {
    append_each(slice, codes, [&](std::size_t at) {
      return coder_.number(slice.buffer<std::int8_t>(1)[at] != 0);
    });
  } else if (name == "pandas.period" && slice.format() == "l") {
    append_ticks(slice, codes, [&](std::int64_t ordinal) {
      return calendar_.period_text(extension_metadata(*slice.type), ordinal);
    });
  } else if (name == "pandas.interval" && slice.format() == "+s" && slice.type->n_children == 2) {
    append_intervals(slice, codes);
  } else {
    return false;
  }
  return true;
}

void SliceCoder::append_indices(const Slice& slice, Buffer<Code>& codes) {
  if (dictionary_ != slice.array->dictionary) {
    Buffer<Code> values;
    append(Slice::whole(slice.type->dictionary, slice.array->dictionary), values);
    dictionary_ = slice.array->dictionary;
    dictionary_codes_ = std::move(values);
  }
  visit_number_type(slice.format()[0], [&]<typename Index>(Index) {
    append_each(slice, codes, [&, indices = slice.buffer<Index>(1)](std::size_t at) {
      return dictionary_codes_.at(static_cast<std::size_t>(indices[at]));
    });
  });
}

/// The first child has the position at which each run ends, and the second has its value.
void SliceCoder::append_runs(const Slice& slice, Buffer<Code>& codes) {
  const Slice all_ends = slice.child(0);
  visit_number_type(all_ends.format()[0], [&]<typename End>(End) {
    const std::span ends(all_ends.buffer<End>(1) + all_ends.start, all_ends.size);
    const auto run_at = [&](std::size_t at) {
      return static_cast<std::size_t>(std::ranges::upper_bound(ends, static_cast<End>(at)) -
                                      ends.begin());
    };
    const std::size_t first = run_at(slice.start);
    Buffer<Code> values;
    append(slice.child(1).part(first, run_at(slice.end() - 1) + 1 - first), values);
    std::size_t run = 0;
    append_each(slice, codes, [&](std::size_t at) {
      if (at == static_cast<std::size_t>(ends[first + run])) ++run;
      return values[run];
    });
  });
}

/// The format is "d:precision,scale", and then ",bits" unless those are 128.
void SliceCoder::append_decimals(const Slice& slice, Buffer<Code>& codes) {
  const std::string_view format = slice.format();
  const int scale = number_after(format, format.find(','));
  const auto width = static_cast<std::size_t>(
      format.find(',') == format.rfind(',') ? 16 : number_after(format, format.rfind(',')) / 8);
  append_each(slice, codes, [&](std::size_t at) {
    return coder_.decimal(integer_text({slice.buffer<std::uint8_t>(1) + at * width, width}),
                          -std::int64_t{scale});
  });
}

/// As pandas writes them: (0, 10] or [0.5, 1.0).
void SliceCoder::append_intervals(const Slice& slice, Buffer<Code>& codes) {
  Coder edges(slice.size);
  SliceCoder edge_coder(edges, column_, calendar_, context_);
  Buffer<Code> both;
  edge_coder.append(slice.child(0).part(slice.start, slice.size), both);
  edge_coder.append(slice.child(1).part(slice.start, slice.size), both);
  const auto edge = [&](Code code) {
    const bool whole = slice.child(0).format() == "g" && reads_as_integer(edges.labels()[code]);
    return std::string(edges.labels()[code]) + (whole ? ".0" : "");
  };
  const auto closed = [metadata = extension_metadata(*slice.type)](std::string_view side) {
    return metadata.find(side) != std::string_view::npos ||
           metadata.find("both") != std::string_view::npos;
  };
  append_each(slice, codes, [&](std::size_t at) {
    const Code left = both[at - slice.start];
    const Code right = both[at - slice.start + slice.size];
    if (left == kNoValue || right == kNoValue) return kNoValue;
    return coder_.text(fmt::format("{}{}, {}{}", closed("left") ? '[' : '(', edge(left),
                                   edge(right), closed("right") ? ']' : ')'));
  });
}

}  // namespace tallyset::arrow
