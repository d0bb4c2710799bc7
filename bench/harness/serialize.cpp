#include "bench/harness/serialize.hpp"

#include <nlohmann/json.hpp>

namespace tamis::bench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Machine, cpu, threads, cpu_copy_gb_s, gpu,
                                                why_no_gpu, gpu_copy_gb_s, tamis_version,
                                                compiler_version, eigen_version, cuda_version,
                                                driver_version, cusparse_version)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Structure, longest_row, row_lengths, sparsity)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Matrix, name, source, precision, complex,
                                                index_bits, rows, cols, nnz, csr_bytes, upload_us,
                                                vectors_us, file_bytes, structure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Measurement, kernel, on_gpu, status, reason,
                                                median_us, spread, cold_us, setup_us,
                                                first_setup_us, bytes, idle_bytes, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, machine, matrix, measurements)

namespace {

/// NaN is written as null, and a figure that is absent reads back as `unmeasured`.
nlohmann::json without_nulls(nlohmann::json json) {
  if (!json.is_structured()) return json;
  for (auto item = json.begin(); item != json.end();) {
    *item = without_nulls(std::move(*item));
    item = item->is_null() ? json.erase(item) : std::next(item);
  }
  return json;
}

}  // namespace

std::string serialize(const Result& result) {
  return nlohmann::json(result).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) +
         '\n';
}

Result deserialize(std::string_view line) {
  return without_nulls(nlohmann::json::parse(line)).get<Result>();
}

}  // namespace tamis::bench
