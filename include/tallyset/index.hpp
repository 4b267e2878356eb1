#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/message.hpp"
#include "tallyset/mine.hpp"
#include "tallyset/source.hpp"

namespace tallyset {

/// What an index stores.
struct IndexInfo {
  std::uint32_t format_version = 0;
  /// A basket store. It has no threshold, so `min_count` is 0, and `kind` does not apply. Its
  /// `set_count` is the number of distinct baskets.
  bool holds_baskets = false;
  Kind kind = Kind::kNdi;
  /// kUnlimited unless the kind is kNdi or kFree.
  std::size_t depth = kUnlimited;
  Border border = Border::kNone;
  Count min_count = 1;
  std::size_t max_size = kUnlimited;
  /// The labels of the items that were removed from the data first. The index does not know them.
  std::vector<std::string> without;
  /// The stored sets, not counting the empty one.
  Count set_count = 0;
  /// The same for each size, from 0 (always none) up to the largest set.
  std::vector<Count> sets_by_size;
  std::uint64_t file_size = 0;
  /// The content of its file, valid while the index lives.
  std::string_view bytes;
  /// Of the data as it was read.
  std::uint64_t fingerprint = 0;

  /// "baskets", or the name of `kind`.
  [[nodiscard]] std::string_view stored_kind() const {
    return holds_baskets ? "baskets" : kind_name(kind);
  }
  /// Whether it gives the count of every set whose strict subsets are all frequent.
  [[nodiscard]] bool stores_infrequent() const { return has_infrequent_sets(border); }
};

/// A lossless summary of the frequent sets, which answers without the data, or a store of the
/// baskets themselves. It is immutable, and its bytes depend on the data and the options alone.
/// docs/file-format.md describes them.
class Index : public Source {
 public:
  [[nodiscard]] const IndexInfo& info() const { return *index_info(); }
  [[nodiscard]] std::string_view bytes() const { return info().bytes; }
  /// As save_index.
  void save(const std::string& path, Context& context) const;
};

/// Writes a temporary file and renames it, so a failure leaves what was at `path` intact. With the
/// `stamp` that the old file had before it was read, a change to it since then is a DataError.
void save_index(const IndexInfo& index, const std::string& path, Context& context,
                std::string_view stamp = {});

/// Mines `source` and stores the result. Kind::kFree without a border takes the frequent one.
/// Kind::kClosed keeps sets of every size, since a small set may take its count from a large one.
/// Throws UsageError for a lossy request or a missing threshold.
///
/// It searches the source once, and the result does not depend on the order of the search.
std::shared_ptr<const Index> build_index(const Source& source, const MineOptions& options,
                                         Context& context);

/// The index at the lowest threshold whose file takes at most `max_bytes`. Throws UsageError when
/// `options` have a threshold, or when not even the items fit.
std::shared_ptr<const Index> build_index_within(const Source& source, const MineOptions& options,
                                                std::uint64_t max_bytes, Context& context);

/// The first of those checks, for failing before a long read.
void check_budget_options(const MineOptions& options);

/// Stores the baskets of `source`, less the items `without`, with equal ones merged. The result has
/// `data()`, and read_files takes its file beside data files, which is how a store grows. Throws
/// UsageError when the baskets are not at hand.
std::shared_ptr<const Index> store_baskets(const Source& source,
                                           std::span<const std::string> without, Context& context);

/// Whether the baskets are at hand and that store would take less than `limit` bytes. Samples
/// decide unless it is close, so this costs far less than the store.
bool store_is_below(const Source& source, std::uint64_t limit, Context& context);

/// The checks of build_index that need no data, for failing before a long read.
void check_index_options(const MineOptions& options);

/// Reads the file into memory and checks every byte, so what happens to the file later changes no
/// answer. A damaged or foreign file, or one of a later format version, is a DataError, and one
/// past the memory limit a LimitError.
std::shared_ptr<const Index> open_index(const std::string& path, Context& context);

/// The same from bytes in memory. `name` stands for them in messages.
std::shared_ptr<const Index> index_from_bytes(std::string bytes, Context& context,
                                              std::string_view name = "the index");

/// Whether `head`, the first 16 or more bytes of a file (or all of a shorter one), marks an index.
/// It also says so of an index that is cut short or damaged there, so that opening it explains.
bool looks_like_index(std::string_view head);

/// Throws UsageError, saying that `need` needs them, on an index that has neither its data nor the
/// counts of the infrequent sets whose strict subsets are all frequent.
void require_infrequent_counts(const Source& source, const Message& need);

/// The same as `index->with_data(data, context)`.
std::shared_ptr<const Source> attach_data(const std::shared_ptr<const Source>& index,
                                          const std::shared_ptr<const Dataset>& data,
                                          Context& context);

}  // namespace tallyset
