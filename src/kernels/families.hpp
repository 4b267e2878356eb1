#pragma once

// Turns sets that are masks over a few items into the families of a batch.

#include <cstddef>
#include <cstdint>
#include <span>

#include "tallyset/isa.hpp"
#include "tallyset/sink.hpp"

namespace tallyset::kernels {

inline constexpr std::uint32_t kMostSubsetBits = 16;

/// A family within kMostSubsetBits items, a bit for each.
struct Subset {
  std::uint16_t required;
  std::uint16_t optional;
  std::uint32_t count;
};

/// What the families of a run share, and where they go. Both lists of items are in Buffers.
struct FamilyRun {
  /// The item of each bit. They join the required items from the highest bit down, so those above
  /// the first bit that changes are kept.
  const Item* items;
  /// Optional in every family.
  ItemSpan optional;
  /// The required items before these, which the family before the run has too.
  std::uint32_t base;
  Family* families;
  Item* out;
};

/// The families that a batch takes unchanged.
struct FamilyLimits {
  std::size_t least_required;
  std::size_t most_items;
  std::size_t most_optional;
  /// The run ends once its load is this much.
  std::size_t most_load;
};

struct WrittenFamilies {
  std::size_t families;
  std::size_t items;
  std::size_t load;
};

/// What a family adds to a batch: about the number of items in its listing, or in the family itself
/// if it stays `whole`.
inline std::size_t load_of(std::size_t required, std::size_t optional, bool whole) {
  return (required + optional + 4) << (whole ? 0 : optional);
}

struct FamilyKernels {
  /// Writes subsets up to the first that is outside the limits.
  WrittenFamilies (*write_subsets)(std::span<const Subset> subsets, const FamilyRun& run,
                                   const FamilyLimits& limits);
  /// Writes masks that each add their lowest bit to bits of the mask before, as rising masks do
  /// when all their subsets are among them. A mask's count is counts[mask].
  void (*write_extensions)(std::span<const std::uint32_t> masks, const std::uint32_t* counts,
                           const FamilyRun& run);
};

const FamilyKernels& family_kernels(Isa isa);

}  // namespace tallyset::kernels
