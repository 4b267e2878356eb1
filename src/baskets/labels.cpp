#include "tallyset/labels.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <string>
#include <utility>

#include "base/hashing.hpp"
#include "base/text.hpp"
#include "base/tuning.hpp"
#include "baskets/tally.hpp"
#include "platform/compiler.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kBatch = 64;
constexpr std::size_t kKeyBytes = sizeof(std::uint64_t);

/// Among labels of one length up to kKeyBytes, no two have the same key.
inline std::uint64_t key_of(std::string_view label) {
  const std::size_t size = label.size();
  if (size > kKeyBytes) return XXH3_64bits(label.data(), size);
  if (size >= 4) {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::memcpy(&first, label.data(), 4);
    std::memcpy(&last, label.data() + size - 4, 4);
    return std::uint64_t{last} << 32U | first;
  }
  const auto byte = [&](std::size_t at) {
    return std::uint64_t{static_cast<unsigned char>(label[at])};
  };
  return size == 0 ? 0 : byte(0) | byte(size / 2) << 8U | byte(size - 1) << 16U;
}

/// Compares texts of one length, above kKeyBytes. Up to 32 bytes, four words that may overlap cover
/// any length with no branch on it.
bool same_long_text(std::string_view other, std::string_view label) {
  const std::size_t last = label.size() - kKeyBytes;
  if (last > 3 * kKeyBytes) return other == label;
  const auto differ = [&](std::size_t at) {
    std::uint64_t left = 0;
    std::uint64_t right = 0;
    std::memcpy(&left, other.data() + at, kKeyBytes);
    std::memcpy(&right, label.data() + at, kKeyBytes);
    return left ^ right;
  };
  return (differ(0) | differ((last + 2) / 3) | differ(last - (last + 2) / 3) | differ(last)) == 0;
}

/// `slots` is a power of two.
std::size_t home_slot(std::uint64_t key, std::size_t length, std::size_t slots) {
  std::uint64_t mixed = (key + length) * kHashMultiplier;
  mixed = (mixed ^ (mixed >> 32U)) * 0xD6E8FEB86659FD93U;
  return mixed >> static_cast<unsigned>(std::countl_zero(slots) + 1);
}

void check_limits(std::string_view label, std::size_t label_count) {
  check_label(label);
  if (label_count >= kMaxLabels) {
    throw LimitError("the data has more than the limit of " + std::to_string(kMaxLabels) +
                     " distinct labels");
  }
}

}  // namespace

void refuse_long_label(std::string_view label) {
  throw LimitError("the label " + quote(label) + " is longer than the limit of " +
                   std::to_string(kMaxLabelBytes) + " bytes; check the separator and the quotes");
}

void Labels::push_back(std::string_view label, LabelType type) {
  check_limits(label, size());
  const std::size_t start = bytes_.size();
  bytes_.resize(start + label.size());
  label.copy(bytes_.data() + start, label.size());
  offsets_.push_back(bytes_.size());
  types_.push_back(type);
}

void Labels::append(const Labels& other) {
  check_limits("", size() + other.size());
  const std::size_t start = bytes_.size();
  bytes_.insert(bytes_.end(), other.bytes_.begin(), other.bytes_.end());
  types_.insert(types_.end(), other.types_.begin(), other.types_.end());
  for (std::size_t code = 1; code <= other.size(); ++code) {
    offsets_.push_back(start + other.offsets_[code]);
  }
}

void Labels::reserve(std::size_t labels, std::size_t bytes) {
  bytes_.reserve(bytes);
  offsets_.reserve(labels + 1);
  types_.reserve(labels);
}

std::vector<DictionaryEntry> Labels::entries() const {
  std::vector<DictionaryEntry> result;
  result.reserve(size());
  for (std::size_t code = 0; code < size(); ++code) result.push_back({(*this)[code], type(code)});
  return result;
}

inline std::size_t LabelSet::locate(std::string_view label, std::uint64_t key) const {
  for (std::size_t at = home_slot(key, label.size(), slots_.size());;
       at = (at + 1) & (slots_.size() - 1)) {
    const Slot& slot = slots_[at];
    if (slot.code == kNoValue) return at;
    if (slot.key == key && slot.length == label.size() &&
        (label.size() <= kKeyBytes || same_long_text(labels_[slot.code], label))) {
      return at;
    }
  }
}

void LabelSet::grow() {
  constexpr std::size_t kFirstSlots = 16;
  Buffer<Slot> slots(std::max(kFirstSlots, slots_.size() * 2));
  // A collision costs a mispredicted branch, so a table that fits a cache stays sparse.
  full_size_ = slots.size() / (slots.size() <= tuning::kCachedLabelSlots ? 4 : 2);
  std::ranges::fill(slots, Slot{0, 0, kNoValue});
  for (const Slot& slot : slots_) {
    if (slot.code == kNoValue) continue;
    std::size_t at = home_slot(slot.key, slot.length, slots.size());
    while (slots[at].code != kNoValue) at = (at + 1) & (slots.size() - 1);
    slots[at] = slot;
  }
  slots_ = std::move(slots);
}

inline Code LabelSet::add(std::string_view label, std::uint64_t key, LabelType type) {
  if (size() >= full_size_) grow();
  Slot& slot = slots_[locate(label, key)];
  if (slot.code == kNoValue) {
    labels_.push_back(label, type);
    slot = {key, static_cast<std::uint32_t>(label.size()), static_cast<Code>(size() - 1)};
    has_integers_ |= type == LabelType::kInteger;
  } else if (has_integers_ && type == LabelType::kText) {
    labels_.set_type(slot.code, type);
  }
  return slot.code;
}

Code LabelSet::add(std::string_view label, LabelType type) {
  return add(label, key_of(label), type);
}

// Finding a long label reads its slot, then its offset, then its bytes. Each step is started for
// all labels before the next. GCC would drop a call to a function that only prefetches.
TALLYSET_ALWAYS_INLINE inline void LabelSet::prefetch(std::span<const std::string_view> labels,
                                                      std::span<const std::uint64_t> keys) const {
  const auto home = [&](std::size_t i) {
    return &slots_[home_slot(keys[i], labels[i].size(), slots_.size())];
  };
  std::array<Code, kBatch> codes{};
  for (std::size_t i = 0; i < labels.size(); ++i) prefetch_read(home(i));
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Slot* slot = home(i);
    slot += slot->key != keys[i] && slot != &slots_.back() ? 1 : 0;
    codes[i] = slot->length > kKeyBytes ? slot->code : 0;
    prefetch_read(&labels_.offsets_[codes[i]]);
  }
  for (const Code code : std::span(codes).first(labels.size())) prefetch_read(labels_[code].data());
}

void LabelSet::add_all(std::span<const std::string_view> labels, std::span<Code> codes) {
  std::array<std::uint64_t, kBatch> keys;  // NOLINT(*-member-init): written before read
  for (std::size_t first = 0; first < labels.size(); first += kBatch) {
    const auto batch = labels.subspan(first, std::min(kBatch, labels.size() - first));
    std::ranges::transform(batch, keys.begin(), key_of);
    if (slots_.size() > tuning::kCachedLabelSlots) prefetch(batch, keys);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      codes[first + i] = batch[i].empty() ? kNoValue : add(batch[i], keys[i], LabelType::kText);
    }
  }
}

Code LabelSet::add_text(std::string_view text) {
  text = trim(text);
  return text.empty() ? kNoValue : add(text);
}

Code LabelSet::add_integer(std::int64_t value) {
  std::array<char, 24> text{};
  return add({text.data(), std::to_chars(text.begin(), text.end(), value).ptr},
             LabelType::kInteger);
}

Code LabelSet::add_real(double value) {
  constexpr double kLargestExact = 0x1p53;
  if (std::isnan(value)) return kNoValue;
  if (std::abs(value) <= kLargestExact && value == std::trunc(value)) {
    return add_integer(static_cast<std::int64_t>(value));
  }
  return add(format_number(value));
}

Code LabelSet::add_boolean(bool value) { return add(value ? "true" : "false"); }

std::optional<Code> LabelSet::find(std::string_view label) const {
  if (slots_.empty()) return std::nullopt;
  const Code code = slots_[locate(label, key_of(label))].code;
  return code == kNoValue ? std::nullopt : std::optional(code);
}

std::size_t LabelSet::growth_bytes(std::size_t more) const {
  // A buffer that moves holds its content twice for a moment.
  const std::size_t moved = std::max(labels_.text_size(), size() * sizeof(std::uint64_t));
  return size() + more < full_size_ ? moved : moved + 2 * slots_.size() * sizeof(Slot);
}

Labels LabelSet::release() { return std::exchange(*this, LabelSet()).labels_; }

}  // namespace tallyset
