#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "tallyset/cluster.hpp"
#include "tallyset/counter.hpp"
#include "tallyset/error.hpp"

/// The bytes that pass between the driver and the executors. They are never stored.
namespace tallyset::cluster {

[[noreturn]] inline void fail_damaged() {
  throw DataError(
      "a message from the cluster is damaged; check that the driver and the executors have the "
      "same version of tallyset");
}

/// Seven bits a byte, low ones first; the high bit says that more follow.
inline void put_number(std::string& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) out.push_back(static_cast<char>(number | 0x80U));
  out.push_back(static_cast<char>(number));
}

inline void put_bytes(std::string& out, std::string_view bytes) {
  put_number(out, bytes.size());
  out.append(bytes);
}

inline void put_array(std::string& out, std::span<const std::uint32_t> values) {
  put_bytes(out, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

/// Reads back what the put functions wrote.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !done(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    fail_damaged();
  }

  std::string_view bytes() {
    const std::uint64_t size = number();
    if (size > rest_.size()) fail_damaged();
    const std::string_view head = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return head;
  }

  Buffer<std::uint32_t> array() {
    const std::string_view raw = bytes();
    if (raw.size() % sizeof(std::uint32_t) != 0) fail_damaged();
    Buffer<std::uint32_t> values(raw.size() / sizeof(std::uint32_t));
    if (!raw.empty()) std::memcpy(values.data(), raw.data(), raw.size());
    return values;
  }

 private:
  std::string_view rest_;
};

/// A request starts with its item count and its prefix size. A prefix size of 0 asks for all
/// pairs; otherwise a CandidateBatch's three arrays follow.
inline std::string encode_request(std::size_t item_count, const CandidateBatch& batch = {}) {
  std::string out;
  put_number(out, item_count);
  put_number(out, batch.prefix_size);
  put_array(out, batch.prefixes);
  put_array(out, batch.offsets);
  put_array(out, batch.extensions);
  return out;
}

/// Every count has a key: a candidate's position in its batch, or for a pair of `item` and a lower
/// one, first_pair_key(item) plus the lower one. Slice s holds the keys from s * kSliceKeys on.
inline constexpr std::uint64_t kSliceKeys = std::uint64_t{1} << 18U;

inline std::uint64_t first_pair_key(std::uint64_t item) { return item * (item - 1) / 2; }

/// Cuts counts, given by rising key, into slices of (step from the last key, count).
class SliceWriter {
 public:
  explicit SliceWriter(std::vector<Slice>& slices) : slices_(slices) {}

  void add(std::uint64_t key, Count count) {
    if (count == 0) return;
    if (key >= end_) {
      slices_.push_back({key / kSliceKeys, {}});
      last_ = key - key % kSliceKeys;
      end_ = last_ + kSliceKeys;
    }
    put_number(slices_.back().counts, key - last_);
    put_number(slices_.back().counts, count);
    last_ = key;
  }

 private:
  std::vector<Slice>& slices_;
  std::uint64_t last_ = 0;
  std::uint64_t end_ = 0;
};

/// Calls `visit(place within the slice, count)` in rising order.
template <typename Visit>
void for_each_count(std::string_view counts, Visit&& visit) {
  std::uint64_t place = 0;
  for (WireReader reader(counts); !reader.done();) {
    place += reader.number();
    if (place >= kSliceKeys) fail_damaged();
    visit(static_cast<std::uint32_t>(place), reader.number());
  }
}

}  // namespace tallyset::cluster
