#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/oracle.hpp"
#include "tallyset/index.hpp"
#include "tallyset/mine.hpp"

namespace tallyset::test {

/// Every lossless representation, at depths 1, 2, 3 and all.
inline std::vector<MineOptions> representations() {
  std::vector<MineOptions> all{{.kind = Kind::kClosed},
                               {.kind = Kind::kFrequent},
                               {.kind = Kind::kFree, .depth = 1, .border = Border::kInfrequent}};
  for (const std::size_t depth : {std::size_t{1}, std::size_t{2}, std::size_t{3}, kUnlimited}) {
    all.push_back({.kind = Kind::kNdi, .depth = depth});
    for (const Border border : {Border::kFrequent, Border::kGenerators, Border::kAll}) {
      all.push_back({.kind = Kind::kFree, .depth = depth, .border = border});
    }
  }
  return all;
}

/// Opens its bytes again, so that they pass every check.
inline std::shared_ptr<const Index> index_of(const Dataset& data, MineOptions options,
                                             Count min_count, Context& context) {
  options.threshold.min_count = min_count;
  const auto built = build_index(*oracle::source_of(data), options, context);
  return index_from_bytes(std::string(built->bytes()), context);
}

inline oracle::Sets list(const Source& source, const SearchOptions& options, Context& context) {
  oracle::ListSink sink;
  source.search(options, sink, context);
  return sink.sets();
}

inline std::string describe(const IndexInfo& info) {
  return std::string(kind_name(info.kind)) + " depth " + std::to_string(info.depth) + " border " +
         std::string(border_name(info.border)) + " count " + std::to_string(info.min_count) +
         " size " + std::to_string(info.max_size);
}

}  // namespace tallyset::test
