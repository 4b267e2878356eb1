#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tallyset/types.hpp"

/// Users' text and numbers, as we write them. A "hidden" character is one that acts on a terminal
/// or an editor in place of showing: a control, a line separator, a change of direction, or a byte
/// that is not UTF-8.
namespace tallyset {

/// A JSON string with its quotes. Hidden characters are escaped, so it is safe on a terminal too.
std::string json_string(std::string_view text);

/// `text` with each double quote doubled, as it stands inside a quoted CSV cell.
std::string csv_escaped(std::string_view text);

/// Text for a terminal, on one line: hidden characters appear as their JSON escapes.
std::string printable(std::string_view text);
/// The same, but line feeds stay.
std::string printable_lines(std::string_view text);

/// A label for people, in a list joined by commas: bare, or a JSON string if it could be misread.
std::string display_label(std::string_view label);

/// Whether a label stands in a FIMI line as exactly one item: it has no space or hidden character
/// and does not look like the count or the bounds.
bool fits_fimi(std::string_view label);

/// About how many columns of a terminal printable text takes.
std::size_t display_width(std::string_view text);

/// Room that write_count and write_real need. They may scribble on all of it.
inline constexpr std::size_t kNumberBytes = 32;

/// These return the end of what they wrote.
char* write_count(char* out, Count value);
/// The shortest text that reads back as the finite `value`, always with a point or an exponent.
char* write_real(char* out, double value);

/// A real in JSON, where null stands for an undefined or infinite one.
std::string json_real(double value);
/// A real for people, to `digits` significant digits; "-" if undefined, and "inf".
std::string display_real(double value, int digits = 4);

}  // namespace tallyset
