#include "read/formula_file.hpp"

#include "read/files.hpp"
#include "read/text_file.hpp"

namespace tallyset {

FormulaFile::FormulaFile(const std::string& path, const ReadOptions& options, Context& context) {
  constexpr std::uint64_t kLinesPerCheckpoint = 4096;
  reading::TextFile file(reading::open_data(path, context), options, context);
  name_ = file.name();
  reading::LineReader reader(file, file.start());
  while (true) {
    const std::uint64_t number = reader.cursor().line;
    const std::optional<std::string_view> line = reader.next();
    if (!line) return;
    if (number % kLinesPerCheckpoint == 0) context.checkpoint();
    if (line->empty()) continue;
    text_ += *line;
    ends_.push_back(text_.size());
    lines_.push_back(number);
  }
}

}  // namespace tallyset
