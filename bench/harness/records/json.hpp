// The records of a run file, as JSON. Their names and order are a stored format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tamis/bench.hpp"

namespace tamis::bench {

/// The records of the measurements from `first` on. Only the first of them has the structure.
std::string format_records(const Result& result, std::size_t first);

/// A result with one measurement. Throws ArgumentError, which says what is wrong with the line.
Result parse_record(std::string_view line);

/// Whether the text is sound JSON as far as it goes, but ends too soon.
bool is_unfinished_json(std::string_view text);

/// JSON must be UTF-8, so a record has U+FFFD for any other bytes of a file's name.
std::string as_recorded(const std::string& text);

struct Field {
  std::string name;
  std::string value;  ///< Empty for null
  bool is_text;
};

/// A record without the structure, flattened. Every record has the same names.
std::vector<Field> fields_of(const Measurement& measurement, const Result& result);

}  // namespace tamis::bench
