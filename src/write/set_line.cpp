#include "write/set_line.hpp"

#include <algorithm>

#include "base/printable.hpp"

namespace tallyset {
namespace {

char* put(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

}  // namespace

std::string SetLine::heading(bool bounds, bool cells) const {
  if (format_ != Format::kCsv) return {};
  return std::string("items,count,support") + (bounds ? ",lower,upper" : "") +
         (cells ? ",cells\n" : "\n");
}

std::string_view SetLine::opening() const {
  if (format_ == Format::kFimi) return {};
  return format_ == Format::kCsv ? "\"[" : R"({"items":[)";
}

char* SetLine::write_figures(char* out, Count count, const Interval* bounds) const {
  if (format_ == Format::kFimi) {
    out = put(write_count(put(out, "("), count), ")");
    if (bounds == nullptr) return out;
    out = write_count(put(out, " ["), bounds->lower);
    return put(write_count(put(out, ","), bounds->upper), "]");
  }
  const bool csv = format_ == Format::kCsv;
  out = write_count(csv ? put(out, "\",") : put(out, R"(,"count":)"), count);
  out = write_real(csv ? put(out, ",") : put(out, R"(,"support":)"),
                   support_of(count, basket_count_));
  if (bounds == nullptr) return out;
  out = write_count(csv ? put(out, ",") : put(out, R"(,"lower":)"), bounds->lower);
  return write_count(csv ? put(out, ",") : put(out, R"(,"upper":)"), bounds->upper);
}

}  // namespace tallyset
