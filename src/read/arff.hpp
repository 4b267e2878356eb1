#pragma once

#include <memory>
#include <string>
#include <vector>

#include "read/row_splitter.hpp"
#include "read/text_file.hpp"

/// Weka's attribute-relation file format.
namespace tallyset::reading {

struct ArffAttribute {
  std::string name;
  /// What a sparse row means by leaving it out: 0, or the first nominal value.
  std::string omitted;
  bool numeric = false;
};

/// Whether the first line that is not blank or a comment begins an ARFF header.
bool starts_arff(std::string_view line);

/// Reads the header and leaves `cursor` after its @data line.
std::vector<ArffAttribute> read_arff_header(TextFile& file, Cursor& cursor);

/// Gives dense and sparse rows alike a cell for each attribute, blank for `?`. `attributes` must
/// outlive it.
std::unique_ptr<RowSplitter> split_arff(std::span<const ArffAttribute> attributes);

}  // namespace tallyset::reading
