#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "src/cli/choices.hpp"
#include "src/cli/console.hpp"
#include "src/dynamic/plan.hpp"
#include "src/runtime/text.hpp"
#include "tamis/formats.hpp"
#include "tamis/statistics.hpp"

// NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE would sort the keys.
#define TAMIS_ORDERED_JSON(Type, ...)                                                  \
  void to_json(nlohmann::ordered_json& nlohmann_json_j, const Type& nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))           \
  }

namespace tamis {
TAMIS_ORDERED_JSON(Footprint, bytes, padding)
TAMIS_ORDERED_JSON(RowLengths, shortest, longest, mean, standard_deviation, empty_rows)
TAMIS_ORDERED_JSON(PlanRegion, first_row, rows, entries, bytes, layout, indices, values, reason)
}  // namespace tamis

namespace tamis::cli {
namespace {

using text::counted;
using text::grouped;
using text::rounded;

struct Plan {
  bool on_gpu = false;
  std::string place{};  ///< The GPU's name, or why it is the CPU
  PlanReport report{};
  std::string refusal{};  ///< Why there is no plan
};

struct Facts {
  std::string matrix;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  bool complex;
  int index_bits;
  RowLengths row_lengths;
  std::int64_t distinct_values;
  std::vector<std::pair<const char*, Footprint>> formats;
  Plan plan{};
};

/// A matrix past a plan's limits still has its other facts.
Plan make_plan(const dynamic::Matrix& matrix, const std::optional<std::string>& why_cpu,
               dynamic::Side side) {
  Plan plan{.on_gpu = !why_cpu, .place = why_cpu ? *why_cpu : device_info().name};
  try {
    plan.report = dynamic::Plan(matrix, side).report();
  } catch (const ArgumentError& error) {
    plan.refusal = error.what();
  } catch (const OutOfMemoryError& error) {
    plan.refusal = error.what();
  }
  return plan;
}

template <Scalar T, Index I>
Facts gather(const std::string& name, CsrView<T, I> matrix) {
  return {name,
          matrix.rows,
          matrix.cols,
          matrix.nnz(),
          ComplexScalar<T>,
          8 * sizeof(I),
          row_lengths(matrix),
          count_distinct_values(matrix),
          {{"csr", csr_footprint(matrix)},
           {"coo", coo_footprint(matrix)},
           {"ell", ell_footprint(matrix)},
           {"padded-csr-4", padded_csr_footprint(matrix, 4)},
           {"padded-csr-32", padded_csr_footprint(matrix, 32)},
           {"sliced-ell-32", sliced_ell_footprint(matrix)},
           {"sliced-ell-32-sorted-256", sliced_ell_footprint(matrix, {.sort_window = 256})}}};
}

std::string plan_as_text(const Plan& plan) {
  std::string text =
      fmt::format("The plan on the {} ({})", plan.on_gpu ? "GPU" : "CPU", plan.place);
  if (!plan.refusal.empty()) return fmt::format("{} can't be made: {}\n", text, plan.refusal);
  text += fmt::format(": {}\n", counted(std::ssize(plan.report.regions), "region", "regions"));
  for (const PlanRegion& region : plan.report.regions) {
    text += fmt::format(
        "{} from row {}: {}, {}\n  layout   {}\n  indices  {}\n  values   {}\n  because  {}\n",
        counted(region.rows, "row", "rows"), grouped(region.first_row),
        counted(region.entries, "entry", "entries"),
        text::data_size(static_cast<double>(region.bytes)), region.layout, region.indices,
        region.values, region.reason);
  }
  return text;
}

std::string as_text(const Facts& facts) {
  const auto nnz = static_cast<double>(facts.nnz);
  const auto csr_bytes = static_cast<double>(facts.formats.front().second.bytes);
  text::Table formats({"<format", "bytes", "B/entry", "vs CSR", "padding"});
  const auto add_format = [&](const char* name, double bytes, double padding) {
    formats.add_row({name, text::data_size(bytes), rounded(bytes / nnz),
                     text::times(bytes / csr_bytes), text::percent(padding / (nnz + padding))});
  };
  for (const auto& [name, size] : facts.formats) add_format(name, size.bytes, size.padding);
  if (facts.plan.refusal.empty()) add_format("the plan", facts.plan.report.bytes, NAN);

  const RowLengths& lengths = facts.row_lengths;
  return fmt::format(
      "{}: {} x {}, {}, {}, {}-bit indices\n"
      "Row lengths: {} to {}, mean {}, standard deviation {}; {}\n"
      "Distinct values: {}\n\n{}\n{}",
      text::printable(facts.matrix), grouped(facts.rows), grouped(facts.cols),
      counted(facts.nnz, "entry", "entries"), facts.complex ? "complex" : "real", facts.index_bits,
      grouped(lengths.shortest), grouped(lengths.longest), rounded(lengths.mean),
      rounded(lengths.standard_deviation), counted(lengths.empty_rows, "empty row", "empty rows"),
      grouped(facts.distinct_values), formats.text(), plan_as_text(facts.plan));
}

TAMIS_ORDERED_JSON(Facts, matrix, rows, cols, nnz, complex, index_bits, row_lengths,
                   distinct_values)

std::string as_json(const Facts& facts) {
  using Json = nlohmann::ordered_json;
  Json json = facts;
  for (const auto& [name, footprint] : facts.formats) json["formats"][name] = footprint;
  const auto& [on_gpu, place, report, refusal] = facts.plan;
  json["plan"]["runs_on"] = on_gpu ? "gpu" : "cpu";
  json["plan"].update(refusal.empty() ? Json{{"bytes", report.bytes}, {"regions", report.regions}}
                                      : Json{{"refusal", refusal}});
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

void info(const InfoArguments& arguments) {
  const dynamic::MatrixSource matrix = matrix_argument(arguments.matrix);
  const auto why = why_cpu(arguments.hardware);
  const auto describe = [&](auto csr) {
    Facts facts = gather(matrix.name, csr.view());
    facts.plan = make_plan(std::move(csr), why, side_for(why, arguments.hardware));
    print(arguments.json ? as_json(facts) : as_text(facts));
  };
  std::visit(describe, dynamic::OpenMatrix(matrix).load_any<double>());
}

}  // namespace tamis::cli
