#include "write/set_writer.hpp"

#include <algorithm>
#include <vector>

#include "base/printable.hpp"
#include "base/text.hpp"

namespace tallyset {
namespace {

void require_fimi_labels(const Dictionary& dictionary, const SearchOptions& options) {
  const bool lists_rare_items = has_infrequent_sets(options.border);
  const std::size_t listed =
      lists_rare_items ? dictionary.size() : dictionary.frequent_size(options.min_count);
  for (Item item = 0; item < listed; ++item) {
    if (fits_fimi(dictionary.label(item))) continue;
    if (std::ranges::find(options.without, item) != options.without.end()) continue;
    throw UsageError("the label " + quote(dictionary.label(item)) +
                     " would be ambiguous in the fimi format; use --format csv or jsonl");
  }
}

}  // namespace

std::unique_ptr<SetWriter> SetWriter::open(OutputFile& file, const Source& source,
                                           const SearchOptions& options, SetStyle style,
                                           Context& context) {
  if (style.format == Format::kFimi) {
    if (style.cells) throw UsageError("the fimi format has no --cells; use --format jsonl or csv");
    require_fimi_labels(source.dictionary(), options);
  }
  const SetOutput output{file, source, style, options.bounds, context};
  if (style.cells) return open_cell_writer(output);
  return style.format == Format::kTable ? open_set_table_writer(output) : open_line_writer(output);
}

}  // namespace tallyset
