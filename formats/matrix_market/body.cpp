// Each thread takes a chunk, parses it and hands it on. A chunk knows nothing of those before it,
// so its line numbers, its share of the count and an array's places are settled after the parse.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <limits>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "formats/matrix_market/file.hpp"
#include "formats/matrix_market/scanner.hpp"
#include "src/runtime/text.hpp"
#include "src/runtime/threads.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {
namespace {

[[noreturn]] void refuse_index(std::string_view what, std::int64_t index, std::int64_t count) {
  throw BadLine(index < 1 ? fmt::format("{} {}; indices start at 1", what, index)
                          : fmt::format("{0} {1} exceeds the {2} {0}s that the size line declares",
                                        what, index, count));
}

[[noreturn]] void refuse_missing(std::string_view what) {
  throw BadLine(fmt::format("the entry has no {}", what));
}

[[noreturn]] void refuse_extra(std::string_view word, const MatrixMarketHeader& header) {
  const char* hint = "is the field complex?";
  if (header.is_complex()) hint = "a line holds one entry";
  if (header.field == Field::pattern) hint = "a pattern has no values";
  if (header.layout == FileLayout::array) hint = "an array has one value a line, column by column";
  throw BadLine(fmt::format("extra {} after the entry; {}", text::quote(word), hint));
}

/// Why an entry can't be on the diagonal, if it can't.
const char* diagonal_fault(std::complex<double> value, Symmetry symmetry) {
  if (symmetry == Symmetry::skew_symmetric && value != 0.0) {
    return "the diagonal of a skew-symmetric matrix must be zero";
  }
  if (symmetry == Symmetry::hermitian && value.imag() != 0) {
    return "the diagonal of a hermitian matrix must be real";
  }
  return nullptr;
}

/// From here on, %g drops an index's last digits.
constexpr std::int64_t first_rounded_index = 1'000'000;

/// "2e+06" is exact from R, and anything near it from %g. Only the file's other indices tell which.
struct RoundingEvidence {
  std::int64_t line = 0;  ///< Of the first such index, if there is one
  std::string fault{};
  bool has_long_index = false;  ///< One that %g can't write
};

bool has_long_index(const FileEntry& entry) {
  const auto is_long = [](std::int64_t index) {
    return index > first_rounded_index && index % 10 != 0;
  };
  return is_long(entry.row + 1) || is_long(entry.column + 1);
}

/// How far the parse of a chunk got.
struct Outcome {
  std::int64_t lines = 0;
  std::optional<std::string> fault{};  ///< Of the line after those
  RoundingEvidence rounding{};
};

[[gnu::noinline]] std::int64_t parse_rare_index(std::string_view word, std::string_view what,
                                                std::int64_t count, Outcome& outcome) {
  const auto [index, omits_digits] = parse_whole_number(word, what);
  if (omits_digits && index >= first_rounded_index && count > first_rounded_index &&
      outcome.rounding.line == 0) {
    outcome.rounding = {outcome.lines + 1, rounding_fault(word, what)};
  }
  return index;
}

template <class Real>
FileEntry parse_entry(Scanner& scanner, const MatrixMarketFile& file, Outcome& outcome) {
  const MatrixMarketHeader& header = file.header;
  const auto index = [&](std::string_view what, std::int64_t count) {
    if (scanner.line_is_spent()) refuse_missing(what);
    const std::int64_t number = scanner.whole_number(
        [&](std::string_view word) { return parse_rare_index(word, what, count, outcome); });
    if (number < 1 || number > count) refuse_index(what, number, count);
    return number - 1;
  };
  const auto part = [&](std::string_view what) {
    if (scanner.line_is_spent()) refuse_missing(what);
    return scanner.value<Real>();
  };
  const bool coordinate = header.layout == FileLayout::coordinate;
  const std::int64_t row = coordinate ? index("row", header.rows) : 0;
  const std::int64_t column = coordinate && !file.is_vector ? index("column", header.cols) : 0;
  const double real = header.field == Field::pattern ? 1 : part("value");
  const double imaginary = header.is_complex() ? part("imaginary part") : 0;
  if (!scanner.line_is_spent()) refuse_extra(scanner.word(), header);
  return {row, column, {real, imaginary}, outcome.lines + 1};
}

template <class Real>
[[gnu::flatten]] Outcome parse_chunk(const std::string& chunk, const MatrixMarketFile& file,
                                     std::vector<FileEntry>& entries) {
  entries.clear();
  Outcome outcome;
  try {
    for (Scanner scanner(chunk); !scanner.done(); scanner.finish_line(), ++outcome.lines) {
      if (scanner.line_is_spent()) continue;
      entries.push_back(parse_entry<Real>(scanner, file, outcome));
    }
  } catch (const BadLine& bad) {
    outcome.fault = bad.what();
  }
  outcome.rounding.has_long_index =
      std::max(file.header.rows, file.header.cols) > first_rounded_index &&
      std::ranges::any_of(entries, has_long_index);
  return outcome;
}

/// Where a chunk starts in the file.
struct Position {
  std::int64_t lines = 0;
  std::int64_t entries = 0;
  std::int64_t row = 0;  ///< With `column`, the place of an array's next value
  std::int64_t column = 0;
};

/// An array lists whole columns, or only their parts in the lower triangle.
std::int64_t first_listed_row(std::int64_t column, Symmetry symmetry) {
  if (symmetry == Symmetry::general) return 0;
  return symmetry == Symmetry::skew_symmetric ? column + 1 : column;
}

/// The start of the next chunk.
Position advance(Position at, const MatrixMarketHeader& header, std::int64_t lines,
                 std::int64_t entries) {
  at.lines += lines;
  at.entries += entries;
  if (header.layout == FileLayout::coordinate) return at;
  for (at.row += entries; at.row >= header.rows && at.entries < header.entries;) {
    at.row += first_listed_row(++at.column, header.symmetry) - header.rows;
  }
  return at;
}

std::string surplus_cause(const MatrixMarketHeader& header) {
  if (header.layout == FileLayout::array && header.symmetry != Symmetry::general) {
    return fmt::format("more values than the {} of the packed lower triangle", header.entries);
  }
  return fmt::format("more entries than the {} that the size line declares", header.entries);
}

/// Gives a chunk's entries their lines and places in the whole file, and throws its first fault.
void settle(std::vector<FileEntry>& entries, const Outcome& outcome, const Position& start,
            const MatrixMarketFile& file) {
  const MatrixMarketHeader header = file.header;
  Position at = start;
  for (FileEntry& entry : entries) {
    entry.line += start.lines;
    if (at.entries >= header.entries)
      throw ParseError(file.name, entry.line, surplus_cause(header));
    if (header.layout == FileLayout::array) {
      entry.row = at.row;
      entry.column = at.column;
    }
    at = advance(at, header, 0, 1);
    if (entry.row != entry.column) continue;
    if (const char* fault = diagonal_fault(entry.value, header.symmetry)) {
      throw ParseError(file.name, entry.line, fault);
    }
  }
  if (!outcome.fault) return;
  throw ParseError(
      file.name, start.lines + outcome.lines + 1,
      at.entries < header.entries
          ? *outcome.fault
          : fmt::format("there are more lines than the {} entries that the size line declares",
                        header.entries));
}

/// Lets threads through one at a time, in the order of their tickets. They sleep while they wait,
/// where OpenMP's own ordering would spin and crawl on a busy machine.
class Turnstile {
 public:
  /// `action` must not throw.
  void pass(std::int64_t ticket, const auto& action) {
    std::unique_lock lock(mutex_);
    moved_.wait(lock, [&] { return turn_ == ticket; });
    action();
    ++turn_;
    moved_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable moved_;
  std::int64_t turn_ = 0;
};

class Pipeline {
 public:
  Pipeline(MatrixMarketFile& file, Precision precision, const ChunkSink& sink)
      : file_(file),
        parse_(precision == Precision::single ? parse_chunk<float> : parse_chunk<double>),
        sink_(sink),
        at_{.lines = file.size_line, .row = first_listed_row(0, file.header.symmetry)} {}

  /// Takes one chunk all the way, with `entries` as scratch. Returns whether more may be left.
  bool step(std::vector<FileEntry>& entries) {
    // A chunk that fails still takes its turns, so that the earliest failure is the one reported.
    std::exception_ptr error;
    const auto attempt = [&](const auto& action) {
      try {
        if (!error) action();
      } catch (...) {
        error = std::current_exception();
      }
    };

    std::string chunk;
    std::unique_lock reading(reading_);
    if (stopped_) return false;
    const std::int64_t ticket = tickets_++;
    attempt([&] { chunk = ticket == 0 ? std::move(file_.first_chunk) : file_.chunks.next(); });
    if (ticket > 0 && chunk.empty()) stopped_ = true;
    reading.unlock();

    Outcome outcome;
    attempt([&] { outcome = parse_(chunk, file_, entries); });
    Position start;
    placing_.pass(ticket, [&] {
      start = at_;
      if (error) return;
      at_ = advance(at_, file_.header, outcome.lines, std::ssize(entries));
      file_.chunks.count_entries(std::ssize(entries));
      rounding_.has_long_index |= outcome.rounding.has_long_index;
      if (rounding_.line > 0 || outcome.rounding.line == 0) return;
      rounding_.line = start.lines + outcome.rounding.line;
      rounding_.fault = std::move(outcome.rounding.fault);
    });

    std::function<void()> keep;
    attempt([&] {
      settle(entries, outcome, start, file_);
      keep = sink_(entries);
    });
    keeping_.pass(ticket, [&] {
      if (error_) return;
      attempt(keep);
      error_ = error;
      if (error) stopped_ = true;
    });
    return !stopped_;
  }

  void finish() const {
    if (error_) std::rethrow_exception(error_);
    if (rounding_.line > 0 && !rounding_.has_long_index) {
      throw ParseError(file_.name, rounding_.line, rounding_.fault);
    }
    if (at_.entries < file_.header.entries) {
      throw ParseError(
          file_.name, 0,
          fmt::format("the file ends after {} of {} entries", at_.entries, file_.header.entries));
    }
  }

 private:
  MatrixMarketFile& file_;
  decltype(&parse_chunk<double>) parse_;
  const ChunkSink& sink_;
  std::atomic<bool> stopped_ = false;

  std::mutex reading_;
  std::int64_t tickets_ = 0;
  Turnstile placing_;
  Position at_;
  RoundingEvidence rounding_;
  Turnstile keeping_;
  std::exception_ptr error_;
};

}  // namespace

void MatrixMarketFile::read_entries(Precision precision, const ChunkSink& sink) {
  constexpr int chunks_before_threads = 8;  // A short file is read sooner than threads start.
  constexpr int max_threads = 16;           // One at a time reads, and can feed no more.
  Pipeline pipeline(*this, precision, sink);
  const auto run = [&](std::int64_t steps) {
    std::vector<FileEntry> entries;
    while (steps > 0 && pipeline.step(entries)) --steps;
    return steps == 0;
  };
  if (run(chunks_before_threads)) {
    parallel_for(std::min(thread_count(), max_threads), 1, [&](std::int64_t, std::int64_t) {
      run(std::numeric_limits<std::int64_t>::max());
    });
  }
  pipeline.finish();
}

}  // namespace tamis::detail
