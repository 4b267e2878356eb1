#pragma once

#include <string>

#include "tallyset/dictionary.hpp"
#include "tallyset/facts.hpp"

namespace tallyset {

/// A number, a text or a list of them, as printable text for people. Anything else is empty.
std::string fact_text(const Fact::Value& value);

/// The facts as one record, with lists and groups as JSON. A text outside those must be our own.
Frame facts_record(const Facts& facts, const Dictionary& dictionary);

}  // namespace tallyset
