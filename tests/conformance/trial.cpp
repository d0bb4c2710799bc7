#include "tests/conformance/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tamis::test {
namespace {

std::vector<Types> types_for(Contract::Coverage coverage, const Shape& shape) {
  using enum Contract::Coverage;
  if (coverage == full_precision) return {{.complex = shape.facts && shape.facts->is_complex}};
  std::vector<Types> types{{.single = true}, {.complex = true, .wide_indices = true}};
  if (coverage == two_types) return types;
  types.push_back({});
  types.push_back({.single = true, .complex = true, .wide_indices = true});
  if (coverage == each_value_type) return types;
  for (const Types each : std::vector(types)) {
    types.push_back({each.single, each.complex, !each.wide_indices});
  }
  return types;
}

Finding& finding_for(const std::string& kernel, std::vector<Finding>& findings) {
  const auto found = std::ranges::find(findings, kernel, &Finding::kernel);
  return found != findings.end() ? *found : findings.emplace_back(Finding{kernel});
}

bool still_works(const Place& place) {
  try {
    if (place.gpu) place.gpu->stream.synchronize();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Returns the breach, if there was one.
std::optional<std::string> attempt(const Check& check, const Trial& trial, Finding& finding) {
  std::string cause;
  try {
    check(trial);
    ++finding.kept;
    return std::nullopt;
  } catch (const UnsuitableFormatError& error) {
    const bool is_plan = finding.kernel == "auto" || finding.kernel == "cpu";
    if (!is_plan) {
      ++finding.declined;
      return std::nullopt;
    }
    cause = fmt::format("a plan must take every matrix: {}", error.what());
  } catch (const std::exception& error) {
    cause = error.what();
  }

  const Shape& shape = trial.problem.shape;
  const std::string types = fmt::format("<{}>", trial.problem.types.name());
  std::string breach = fmt::format("{} '{}' ({} x {}, {} entries): {}", types, shape.name,
                                   shape.matrix.rows, shape.matrix.cols, shape.matrix.nnz(), cause);
  ++finding.broken;
  const auto same_types = [&](const std::string& example) { return example.starts_with(types); };
  if (finding.examples.size() < 3 && std::ranges::none_of(finding.examples, same_types)) {
    finding.examples.push_back(breach);
  }
  return breach;
}

}  // namespace

std::unique_ptr<AnyKernel> Trial::make() const {
  return subject.make(problem.host.raw(), nullptr, place);
}

Array Trial::vector(const Bytes& content, std::size_t shift) const {
  return {content, problem.types.value_bytes(), place, shift};
}

Bytes Trial::run(const AnyKernel& kernel, const Product& product) const {
  Array x = vector(product.x);
  Array y = vector(product.y);
  kernel.apply(product.alpha, x.span(), product.beta, y.span());
  return y.read();
}

void Trial::check(const AnyKernel& kernel, const Product& product) const {
  product.check(run(kernel, product));
}

Findings run_contract(const Contract& contract, const std::vector<Subject>& subjects,
                      const Place& place) {
  Findings findings;
  for (const Shape& shape : contract.shapes()) {
    for (const Types types : types_for(contract.coverage, shape)) {
      if (std::ranges::find(subjects, types, &Subject::types) == subjects.end()) continue;
      const Problem problem(shape, types);
      const Check check = contract.prepare(problem);
      for (const Subject& subject : subjects) {
        if (subject.types != types) continue;
        const auto breach =
            attempt(check, {subject, problem, place}, finding_for(subject.name, findings.kernels));
        if (breach && !still_works(place)) {
          findings.fatal = fmt::format("{} {}", subject.name, *breach);
          return findings;
        }
      }
    }
  }
  return findings;
}

}  // namespace tamis::test
