#include "kernels/scan.hpp"

#include <algorithm>
#include <array>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

using Byte = std::uint8_t;
constexpr hn::CappedTag<Byte, 64> kBytes;
constexpr hn::CappedTag<std::int16_t, 32> kShorts;
constexpr hn::CappedTag<std::int32_t, 16> kValues;
using ByteMask = hn::Mask<decltype(kBytes)>;
using Shorts = hn::Vec<decltype(kShorts)>;
using ShortMask = hn::Mask<decltype(kShorts)>;

/// Bytes that go through all steps of scan_integers while they are in the first-level cache.
constexpr std::size_t kStrip = 2048;
constexpr int kLowDigits = 4;
constexpr int kMostDigits = 7;

HWY_INLINE ByteMask equals(const Byte* at, char byte) {
  return hn::Eq(hn::LoadU(kBytes, at), hn::Set(kBytes, static_cast<Byte>(byte)));
}

HWY_INLINE ByteMask separates(const Byte* at, char separator) {
  return hn::Or(equals(at, separator), equals(at, separator == ' ' ? '\t' : separator));
}

HWY_INLINE ByteMask is_digit(const Byte* at) {
  return hn::Lt(hn::Sub(hn::LoadU(kBytes, at), hn::Set(kBytes, '0')), hn::Set(kBytes, 10));
}

TextSurvey survey(std::span<char> text) {
  auto* const bytes = reinterpret_cast<Byte*>(text.data());
  std::size_t lines = 0;
  auto bits = hn::Zero(kBytes);
  auto nul = hn::FirstN(kBytes, 0);
  for (std::size_t at = 0; at < text.size(); at += hn::Lanes(kBytes)) {
    auto lone = hn::AndNot(equals(bytes + at + 1, '\n'), equals(bytes + at, '\r'));
    auto chunk = hn::LoadU(kBytes, bytes + at);
    if (HWY_UNLIKELY(!hn::AllFalse(kBytes, lone))) {
      lone = hn::And(lone, hn::FirstN(kBytes, std::min(text.size() - at, hn::Lanes(kBytes))));
      chunk = hn::IfThenElse(lone, hn::Set(kBytes, '\n'), chunk);
      hn::StoreU(chunk, kBytes, bytes + at);
    }
    lines += hn::CountTrue(kBytes, hn::Eq(chunk, hn::Set(kBytes, '\n')));
    bits = hn::Or(bits, chunk);
    nul = hn::Or(nul, hn::Eq(chunk, hn::Zero(kBytes)));
  }
  return {lines, hn::AllFalse(kBytes, hn::TestBit(bits, hn::Set(kBytes, 0x80))),
          !hn::AllFalse(kBytes, nul)};
}

void mark_fields(std::string_view text, char separator, std::uint64_t* marks) {
  const auto* const bytes = reinterpret_cast<const Byte*>(text.data());
  for (std::size_t start = 0; start < text.size(); start += 64) {
    std::uint64_t word = 0;
    for (std::size_t lane = 0; lane < 64; lane += hn::Lanes(kBytes)) {
      const Byte* const at = bytes + start + lane;
      const auto marked =
          hn::Or(separates(at, separator), hn::Or(equals(at, '\n'), equals(at, '"')));
      std::uint64_t part = 0;
      hn::StoreMaskBits(kBytes, marked, reinterpret_cast<Byte*>(&part));
      word |= part << lane;
    }
    *marks++ = word;
  }
}

enum class Strip { kShortIntegers, kLongIntegers, kOther };

Strip classify(const Byte* bytes, std::size_t size, char separator) {
  auto wrong = hn::FirstN(kBytes, 0);
  auto long_runs = wrong;
  for (const Byte* at = bytes; at < bytes + size; at += hn::Lanes(kBytes)) {
    auto run = is_digit(at);
    const auto gap = hn::Or(separates(at, separator), hn::Or(equals(at, '\n'), equals(at, '\r')));
    const auto leading_zero =
        hn::AndNot(is_digit(at - 1), hn::And(equals(at, '0'), is_digit(at + 1)));
    wrong = hn::Or(wrong, hn::Or(leading_zero, hn::Not(hn::Or(run, gap))));
    for (int back = 1; back <= kLowDigits; ++back) run = hn::And(run, is_digit(at - back));
    long_runs = hn::Or(long_runs, run);
    for (int back = kLowDigits + 1; back <= kMostDigits; ++back) {
      run = hn::And(run, is_digit(at - back));
    }
    wrong = hn::Or(wrong, run);
  }
  if (!hn::AllFalse(kBytes, wrong)) return Strip::kOther;
  return hn::AllFalse(kBytes, long_runs) ? Strip::kShortIntegers : Strip::kLongIntegers;
}

/// Below 10 for digits alone.
HWY_INLINE Shorts digit_values(const Byte* at) {
  const hn::Rebind<Byte, decltype(kShorts)> tag;
  return hn::PromoteTo(kShorts, hn::Sub(hn::LoadU(tag, at), hn::Set(tag, '0')));
}

/// The value of up to `kDigits` digits that end at each byte, in the lanes of `run`. Lanes whose
/// digits run out leave `run`.
template <int kDigits>
HWY_INLINE Shorts read_backwards(const Byte* at, ShortMask& run) {
  auto value = hn::Zero(kShorts);
  std::int16_t weight = 1;
  TALLYSET_UNROLL(4)
  for (int back = 0; back < kDigits; ++back, weight = static_cast<std::int16_t>(weight * 10)) {
    const Shorts digits = digit_values(at - back);
    run = hn::And(run, hn::Lt(digits, hn::Set(kShorts, 10)));
    value = hn::Add(value, hn::IfThenElseZero(run, hn::Mul(digits, hn::Set(kShorts, weight))));
  }
  return value;
}

// Every byte is read as if a number ended there, and then the true ends are picked out, so no
// branch depends on a number's length:
//
//   text    4   2   _   7  \n
//   low    -1  43  -1   8   0      1 + value at a last digit, 0 at a line feed
//   tokens     43       8   0
template <bool kLong>
IntegerScan scan_strip(const Byte* bytes, std::size_t size, std::uint32_t* tokens) {
  alignas(64) std::array<std::int16_t, kStrip> low;   // NOLINT(*-member-init): written before read
  alignas(64) std::array<std::int16_t, kStrip> high;  // NOLINT(*-member-init)
  for (std::size_t at = 0; at < size; at += hn::Lanes(kShorts)) {
    auto run = hn::Gt(digit_values(bytes + at + 1), hn::Set(kShorts, 9));
    const Shorts here = digit_values(bytes + at);
    const auto ends = hn::And(run, hn::Lt(here, hn::Set(kShorts, 10)));
    const auto line_feed = hn::Eq(here, hn::Set(kShorts, static_cast<Byte>('\n' - '0')));
    const Shorts other = hn::IfThenZeroElse(line_feed, hn::Set(kShorts, -1));
    const Shorts value = hn::Add(read_backwards<kLowDigits>(bytes + at, run), hn::Set(kShorts, 1));
    hn::Store(hn::IfThenElse(ends, value, other), kShorts, &low[at]);
    if constexpr (kLong) {
      const Shorts rest = read_backwards<kMostDigits - kLowDigits>(bytes + at - kLowDigits, run);
      hn::Store(rest, kShorts, &high[at]);
    }
  }
  const hn::Rebind<std::int16_t, decltype(kValues)> narrow;
  auto largest = hn::Zero(kValues);
  auto* out = reinterpret_cast<std::int32_t*>(tokens);
  for (std::size_t at = 0; at < size; at += hn::Lanes(kValues)) {
    auto value = hn::PromoteTo(kValues, hn::Load(narrow, &low[at]));
    const auto picked = hn::Gt(value, hn::Set(kValues, -1));
    if constexpr (kLong) {
      const auto rest = hn::PromoteTo(kValues, hn::Load(narrow, &high[at]));
      value = hn::Add(value, hn::Mul(rest, hn::Set(kValues, 10'000)));
    }
    largest = hn::Max(largest, value);
    out += compress_to(kValues, value, picked, out);
  }
  return {static_cast<std::size_t>(out - reinterpret_cast<std::int32_t*>(tokens)),
          static_cast<std::uint32_t>(hn::GetLane(hn::MaxOfLanes(kValues, largest)))};
}

std::optional<IntegerScan> scan_integers(std::string_view text, char separator,
                                         std::uint32_t* tokens) {
  IntegerScan total;
  for (std::size_t start = 0; start < text.size(); start += kStrip) {
    const auto* const bytes = reinterpret_cast<const Byte*>(text.data() + start);
    const std::size_t size = std::min(kStrip, text.size() - start);
    const Strip strip = classify(bytes, size, separator);
    if (strip == Strip::kOther) return std::nullopt;
    const IntegerScan scan = strip == Strip::kLongIntegers
                                 ? scan_strip<true>(bytes, size, tokens + total.tokens)
                                 : scan_strip<false>(bytes, size, tokens + total.tokens);
    total = {total.tokens + scan.tokens, std::max(total.largest, scan.largest)};
  }
  return total;
}

constexpr ScanKernels kScanKernels{TALLYSET_TARGET_ISA, survey, mark_fields, scan_integers};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

const ScanKernels& scan_kernels(Isa isa) { return *TALLYSET_KERNEL(isa, kScanKernels); }

}  // namespace tallyset::kernels
#endif
