#include <regex.h>

#include <algorithm>

#include "bench/harness/records/json.hpp"
#include "bench/report/report.hpp"

namespace tamis::bench::report {
namespace {

bool matches(const regex_t& pattern, const std::string& text) {
  return regexec(&pattern, text.c_str(), 0, nullptr, 0) == 0;
}

regex_t compiled(const char* pattern) {
  regex_t regex;
  regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB);
  return regex;
}

/// Whether a spreadsheet would show a name as something else: 007 as 7, or mar1 as a date.
bool would_be_converted(const std::string& name) {
  static const regex_t unharmed = compiled("^(0|[1-9][0-9]{0,10})$");
  static const regex_t value = compiled(
      "^ *([0-9.,:/%$() -]+|[0-9.]+e[-+]?[0-9]+|true|false|"
      "([0-9]+[- ]?)?(jan|feb|mar|march|apr|april|may|june?|july?|aug|sept?|oct|nov|dec)"
      "([- ]?[0-9]+)?) *$");
  return matches(value, name) && !matches(unharmed, name);
}

/// Quotes don't stop a spreadsheet from running a formula; an apostrophe does.
std::string cell(const Field& field) {
  if (!field.is_text) return field.value;
  static const regex_t formula = compiled("^([\t\r\n]| *[-=+@])");
  const bool is_name = field.name == "run" || field.name == "matrix" || field.name == "source";
  const bool guard = matches(formula, field.value) || (is_name && would_be_converted(field.value));
  std::string text = guard ? "\"'" : "\"";
  for (const char c : field.value) text.append(c == '"' ? 2 : 1, c);
  return text + '"';
}

}  // namespace

std::string format_csv(std::span<const Run> runs) {
  std::string csv = "run";
  for (const Field& field : fields_of({}, {})) csv += ',' + field.name;
  csv += '\n';
  for (const Run& run : runs) {
    for (const Result& result : run.results) {
      for (const Measurement& m : result.measurements) {
        csv += cell({"run", as_recorded(run.name), true});
        for (const Field& field : fields_of(m, result)) csv += ',' + cell(field);
        csv += '\n';
      }
    }
  }
  // Excel needs the mark to read UTF-8, but it trips simple scripts, so plain ASCII goes without.
  const bool is_ascii = std::ranges::none_of(csv, [](char byte) { return (byte & 0x80) != 0; });
  return is_ascii ? csv : "\xEF\xBB\xBF" + csv;
}

}  // namespace tamis::bench::report
