#include "tests/conformance/contracts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <latch>
#include <limits>
#include <string_view>
#include <utility>

#include "tests/conformance/heap_count.hpp"
#include "tests/support/counting_allocator.hpp"

#if TAMIS_HAS_CUDA
#include "tests/support/captured_graph.hpp"
#endif

namespace tamis::test {
namespace {

using Products = std::vector<Product>;

constexpr Value alpha{-1.3, 0.4};
constexpr Value beta{0.7, -0.9};
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr Value nan{std::numeric_limits<double>::quiet_NaN(),
                    std::numeric_limits<double>::quiet_NaN()};

void require(bool holds, std::string_view breach) {
  if (!holds) throw Breach(std::string(breach));
}

void require_refusal(const char* what, const std::function<void()>& call) {
  try {
    call();
  } catch (const UnsuitableFormatError&) {
    throw;
  } catch (const ArgumentError&) {
    return;
  }
  throw Breach(fmt::format("accepted {}", what));
}

Check gives(Products products) {
  return [products = std::move(products)](const Trial& trial) {
    const auto kernel = trial.make();
    for (const Product& product : products) trial.check(*kernel, product);
  };
}

Check within_bound(const Problem& problem) {
  return gives({problem.product(1, 0), problem.product(alpha, beta, 1)});
}

Check within_bound_once(const Problem& problem) { return gives({problem.product(alpha, beta)}); }

/// With one term in each row, nothing is rounded, so each stored value must come back as it was.
Check returns_each_value(const Problem& problem) {
  const Matrix& a = problem.shape.matrix;
  Products products;
  for (int phase = 0; phase < band_width; ++phase) {
    Values x(a.cols);
    for (std::int64_t j = phase; j < a.cols; j += band_width) x[j] = 1;
    products.push_back(problem.product(1, x, 0, Values(a.rows)));
    for (Product::Row& row : products.back().rows) row.tolerance = 0;
  }
  return gives(std::move(products));
}

Check ignores_y(const Problem& problem) {
  const Values x = random_values(problem.shape.matrix.cols, 0);
  const Values y(problem.shape.matrix.rows, nan);
  return gives({problem.product(1, x, 0, y), problem.product(alpha, x, 0, y)});
}

Check ignores_x(const Problem& problem) {
  const Matrix& a = problem.shape.matrix;
  const Values x(a.cols, nan);
  const Values y = random_values(a.rows, 0);
  return gives({problem.product(0, x, beta, y), problem.product(0, x, 1, y),
                problem.product(0, x, 0, Values(a.rows, nan))});
}

Check scales_empty_rows(const Problem& problem) {
  const Matrix& a = problem.shape.matrix;
  return gives({problem.product(alpha, beta), problem.product(alpha, 1),
                problem.product(alpha, random_values(a.cols, 0), 0, Values(a.rows, nan))});
}

/// Padding tends to point at the first column, the last, or one near the row's own.
Check confines_non_finite_x(const Problem& problem) {
  const Matrix& a = problem.shape.matrix;
  const Values y = random_values(a.rows, 1);
  Values ends = random_values(a.cols, 0);
  Values sprinkled = ends;
  ends.front() = nan;
  ends.back() = infinity;
  for (std::int64_t j = 5; j < a.cols; j += 29) sprinkled[j] = j % 2 == 0 ? nan : -infinity;
  Values unused(a.cols, nan);
  for (const std::int64_t column : a.columns) unused[column] = 0.5;
  return gives({problem.product(1, ends, 0, y), problem.product(alpha, sprinkled, beta, y),
                problem.product(1, unused, 0, y)});
}

Check multiplies_stored_zeros(const Problem& problem) {
  const Matrix& a = problem.shape.matrix;
  const Values y = random_values(a.rows, 1);
  Values sprinkled = random_values(a.cols, 0);
  for (std::int64_t j = 0; j < a.cols; j += 11) sprinkled[j] = nan;
  const Product reached = problem.product(1, sprinkled, 0, y);
  return [=, finite = problem.product(alpha, beta)](const Trial& trial) {
    const auto kernel = trial.make();
    trial.check(*kernel, finite);
    const Values got = decode(trial.run(*kernel, reached), reached.types);
    for (std::size_t row = 0; row < got.size(); ++row) {
      if (std::isnan(reached.rows[row].tolerance) && std::isfinite(std::abs(got[row]))) {
        throw Breach(fmt::format("row {} is finite, though it stores a column of NaN", row));
      }
    }
  };
}

Check repeats_its_bits(const Problem& problem) {
  return [product = problem.product(alpha, beta)](const Trial& trial) {
    const auto kernel = trial.make();
    const Bytes first = trial.run(*kernel, product);
    const auto require_same = [&](const Bytes& again, const char* when) {
      const auto byte = std::ranges::mismatch(first, again).in1 - first.begin();
      require(first == again,
              fmt::format("row {} changed {}", byte / product.types.value_bytes(), when));
    };
    for (int call = 0; call < 3; ++call) require_same(trial.run(*kernel, product), "between calls");
    require_same(trial.run(*trial.make(), product), "in a second kernel");
    if (trial.place.gpu) return;
    for (const int threads : {1, 3}) {
      const Trial other{trial.subject, trial.problem, {.cpu = {threads}}};
      require_same(other.run(*other.make(), product), "with the thread count");
    }
  };
}

Check never_allocates(const Problem& problem) {
  const Products products{problem.product(1, 0), problem.product(alpha, beta),
                          problem.product(0, beta)};
  return [=](Trial trial) {
    CountingAllocator allocator;
    if (trial.place.gpu) trial.place.gpu->allocator = &allocator;
    // CUDA's own libraries use the heap as they please, so there only device memory counts.
    const auto count = [&] {
      return trial.place.gpu ? allocator.calls.load() : heap_allocations();
    };
    const auto kernel = trial.make();
    for (const Product& product : products) {
      Array x = trial.vector(product.x);
      Array y = trial.vector(product.y);
      const std::size_t before = count();
      kernel->apply(product.alpha, x.span(), product.beta, y.span());
      require(count() == before, "apply allocated");
      product.check(y.read());
    }
  };
}

#if TAMIS_HAS_CUDA
Check replays_in_a_graph(const Problem& problem) {
  const Products products{problem.product(1, 0), problem.product(alpha, beta),
                          problem.product(0, beta)};
  return [=](const Trial& trial) {
    const Stream stream = trial.place.gpu.value_or(Gpu{}).stream;
    const auto kernel = trial.make();
    for (const Product& product : products) {
      Array x = trial.vector(product.x);
      Array y = trial.vector(product.y);
      const CapturedGraph graph(
          stream, [&] { kernel->apply(product.alpha, x.span(), product.beta, y.span()); });
      require(!graph.allocates(), "the graph allocates");
      require(y.read() == product.y, "work ran outside the caller's stream");
      for (int replay = 0; replay < 2; ++replay) {
        tamis::copy(product.y, DeviceSpan(y.span().data, product.y.size()), stream);
        graph.launch();
        product.check(y.read());
      }
    }
  };
}
#endif

/// Each thread adds its own product to its own y many times, so that any mix-up leaves a mark.
Check serves_threads_at_once(const Problem& problem) {
  constexpr int threads = 3;
  constexpr int calls = 8;
  Products totals;
  for (int thread = 0; thread < threads; ++thread) {
    totals.push_back(problem.product(calls, 1, thread));
    for (Product::Row& row : totals.back().rows) row.tolerance *= calls;
  }
  return [=](const Trial& trial) {
    const auto kernel = trial.make();
    std::vector<std::pair<Array, Array>> vectors;
    for (const Product& total : totals) {
      vectors.emplace_back(trial.vector(total.x), trial.vector(total.y));
    }
    std::latch start(threads);
    std::vector<std::future<void>> callers;
    callers.reserve(threads);
    for (auto& own : vectors) {
      callers.push_back(std::async(std::launch::async, [&] {
        start.arrive_and_wait();
        for (int i = 0; i < calls; ++i) kernel->apply(1, own.first.span(), 1, own.second.span());
      }));
    }
    for (auto& caller : callers) caller.get();
    for (int thread = 0; thread < threads; ++thread) {
      totals[thread].check(vectors[thread].second.read());
    }
  };
}

Check frees_on_its_stream(const Problem& /*problem*/) {
  return [](Trial trial) {
    CountingAllocator allocator;
    const Stream stream = trial.place.gpu.value_or(Gpu{}).stream;
    trial.place.gpu = Gpu{stream, &allocator};
    auto kernel = trial.make();
    require(allocator.live_bytes > 0, "holds nothing from the caller's allocator");
    allocator.last_free_stream = nullptr;
    kernel.reset();
    require(allocator.live_bytes == 0, "leaked device memory");
    require(allocator.last_free_stream == stream, "freed on another stream");
  };
}

Check survives_failed_allocations(const Problem& problem) {
  return [product = problem.product(alpha, beta)](const Trial& trial) {
    for (std::size_t failing_call = 0;; failing_call += 1 + failing_call / 8) {
      CountingAllocator allocator;
      allocator.failing_call = failing_call;
      const Place place{Gpu{trial.place.gpu.value_or(Gpu{}).stream, &allocator}};
      try {
        trial.check(*trial.subject.make(trial.problem.host.raw(), nullptr, place), product);
        return;
      } catch (const OutOfMemoryError&) {
        require(allocator.calls > failing_call, "ran out of memory on its own");
        require(allocator.live_bytes == 0, fmt::format("leaked when call {} failed", failing_call));
      }
    }
  };
}

Check owns_its_copy(const Problem& problem) {
  return [product = problem.product(alpha, beta)](const Trial& trial) {
    CsrArrays host(trial.problem.shape.matrix, product.types, {});
    CsrArrays device(trial.problem.shape.matrix, product.types, trial.place);
    const auto kernel = trial.subject.make(host.raw(), &device.raw(), trial.place);
    if (trial.place.gpu) trial.place.gpu->stream.synchronize();
    host.zero();
    device.zero();
    trial.check(*kernel, product);
  };
}

Check takes_any_alignment(const Problem& problem) {
  return [product = problem.product(alpha, beta)](const Trial& trial) {
    const Types types = product.types;
    const CsrArrays host(trial.problem.shape.matrix, types, {}, true);
    const CsrArrays device(trial.problem.shape.matrix, types, trial.place, true);
    const auto kernel = trial.subject.make(host.raw(), &device.raw(), trial.place);
    // A complex number needs only the alignment of its parts.
    for (const std::size_t shift : {types.value_bytes(), types.real_bytes()}) {
      Array x = trial.vector(product.x, 3 * shift);
      Array y = trial.vector(product.y, shift);
      kernel->apply(product.alpha, x.span(), product.beta, y.span());
      product.check(y.read());
    }
  };
}

Check refuses_malformed_arrays(const Problem& problem) {
  const std::pair<const char*, void (*)(Matrix&)> faults[] = {
      {"falling offsets", [](Matrix& a) { a.row_offsets[a.rows / 2] = a.nnz(); }},
      {"offsets that start at 1", [](Matrix& a) { a.row_offsets.front() = 1; }},
      {"offsets past the entries", [](Matrix& a) { ++a.row_offsets.back(); }},
      {"too few offsets", [](Matrix& a) { ++a.rows; }},
      {"a negative column", [](Matrix& a) { a.columns.front() = -1; }},
      {"a column past the last", [](Matrix& a) { a.columns.back() = a.cols; }},
      {"more columns than values", [](Matrix& a) { a.columns.push_back(0); }},
      {"a negative size", [](Matrix& a) { a.cols = -1; }},
  };
  auto damaged = std::make_shared<std::vector<std::pair<const char*, CsrArrays>>>();
  for (const auto& [name, damage] : faults) {
    Matrix a = problem.shape.matrix;
    damage(a);
    damaged->emplace_back(name, CsrArrays(a, problem.types, {}));
  }
  return [=](const Trial& trial) {
    for (const auto& fault : *damaged) {
      require_refusal(fault.first,
                      [&] { trial.subject.make(fault.second.raw(), nullptr, trial.place); });
    }
  };
}

Check refuses_wrong_vectors(const Problem& problem) {
  const auto rows = static_cast<std::size_t>(problem.shape.matrix.rows);
  const auto cols = static_cast<std::size_t>(problem.shape.matrix.cols);
  const std::size_t bytes = problem.types.value_bytes();
  return [=, product = problem.product(alpha, beta)](const Trial& trial) {
    const auto kernel = trial.make();
    Bytes content = product.x;  // x, and y straight after it: touching is not overlapping.
    content.insert(content.end(), product.y.begin(), product.y.end());
    Array both = trial.vector(content);
    const RawSpan x{both.span().data, cols};
    const RawSpan y{x.data + cols * bytes, rows};
    for (const Value factor : {alpha, Value{}}) {
      const auto refuses = [&](const char* what, RawSpan wrong_x, RawSpan wrong_y) {
        require_refusal(what, [&] { kernel->apply(factor, wrong_x, beta, wrong_y); });
      };
      refuses("a short x", {x.data, cols - 1}, y);
      refuses("a long x", {x.data, cols + 1}, {y.data + bytes, rows});
      refuses("a short y", x, {y.data, rows - 1});
      refuses("a long y", x, {y.data, rows + 1});
      refuses("y on top of x", x, {x.data, rows});
      refuses("y on the last element of x", x, {y.data - bytes, rows});
    }
    require(both.read() == content, "a refused call changed a vector");
    kernel->apply(product.alpha, x, product.beta, y);
    const Bytes after = both.read();
    require(std::equal(product.x.begin(), product.x.end(), after.begin()), "changed x");
    product.check({after.begin() + std::ssize(product.x), after.end()});
  };
}

Check refuses_to_blow_up(const Problem& problem) {
  const Matrix& a = problem.shape.matrix;
  const std::size_t csr_bytes = a.nnz() * (problem.types.value_bytes() + sizeof(std::int64_t));
  const std::size_t limit = std::max(std::size_t{80} << 20, 5 * csr_bytes);
  return [=, product = problem.product(alpha, beta)](const Trial& trial) {
    try {
      const auto kernel = trial.make();
      require(kernel->bytes() <= limit, fmt::format("holds {} bytes", kernel->bytes()));
      trial.check(*kernel, product);
    } catch (const UnsuitableFormatError& refusal) {
      const std::string message = refusal.what();
      require(message.find("use ") != std::string::npos, "names no better format: " + message);
      require(message.find_first_of("0123456789") != std::string::npos, "no figure: " + message);
    }
  };
}

Check matches_the_facts(const Problem& problem) {
  const Matrix& a = problem.shape.matrix;
  Values x(a.cols);
  for (std::int64_t j = 0; j < a.cols; ++j) x[j] = reference_x(j);
  const Product product = problem.product(1, x, 0, Values(a.rows, 1e30));
  // SciPy and the kernel may each be as far off as the rows' bounds allow.
  long double slack = 0;
  for (const Product::Row& row : product.rows) slack += 4 * row.tolerance * row.tolerance;
  return
      [=, nnz = a.nnz(), facts = problem.shape.facts.value_or(RealMatrix{})](const Trial& trial) {
        require(nnz == facts.nnz, fmt::format("nnz should be {}", facts.nnz));
        const Bytes y = trial.run(*trial.make(), product);
        product.check(y);
        long double squares = 0;
        for (const Value value : decode(y, product.types)) squares += std::norm(value);
        const auto norm = static_cast<double>(std::sqrt(squares));
        require(std::abs(norm - facts.y_norm) <= std::sqrt(slack) + 1e-13 * facts.y_norm,
                fmt::format("y_norm is {}, not {}", norm, facts.y_norm));
      };
}

using enum Contract::Coverage;

constexpr Contract all_contracts[] = {
    {"smoke", smoke_shapes, within_bound, two_types},
    {"generators", generated_shapes, within_bound_once},
    {"real_matrices", real_shapes, matches_the_facts, full_precision},
    {"large", large_shapes, within_bound_once, two_types},
    {"exact_values", band_shapes, returns_each_value},
    {"beta_zero", typical_shapes, ignores_y},
    {"alpha_zero", typical_shapes, ignores_x},
    {"padding", typical_shapes, confines_non_finite_x},
    {"stored_zeros", stored_zero_shapes, multiplies_stored_zeros},
    {"repeatability", typical_shapes, repeats_its_bits},
    {"no_allocation", typical_shapes, never_allocates},
#if TAMIS_HAS_CUDA
    {"streams", typical_shapes, replays_in_a_graph, all_types, true},
#endif
    {"sharing", typical_shapes, serves_threads_at_once, two_types},
    {"lifetime", typical_shapes, frees_on_its_stream, two_types, true},
    {"out_of_memory", typical_shapes, survives_failed_allocations, two_types, true},
    {"ownership", typical_shapes, owns_its_copy},
    {"malformed_arrays", smoke_shapes, refuses_malformed_arrays},
    {"sizes", smoke_shapes, refuses_wrong_vectors, two_types},
    {"blow_up", blow_up_shapes, refuses_to_blow_up, full_precision},
    {"empty", empty_shapes, scales_empty_rows},
    {"error_bound", varied_shapes, within_bound},
    {"boundaries", boundary_shapes, within_bound_once, each_value_type},
    {"unsorted_columns", unsorted_shapes, within_bound},
    {"repeated_columns", repeated_column_shapes, within_bound},
    {"alignment", typical_shapes, takes_any_alignment},
};

}  // namespace

std::span<const Contract> contracts() { return all_contracts; }

}  // namespace tamis::test
