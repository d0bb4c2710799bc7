#include "bench/harness/records/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "bench/harness/records/structure.hpp"
#include "bench/harness/summary/figures.hpp"

namespace tamis::bench {

namespace {

using Json = nlohmann::ordered_json;

/// Rises when a record's field changes its meaning or goes; not when one is added.
constexpr int format_version = 1;

// A file's name may be any bytes, but JSON must be UTF-8. NaN is written as null.
std::string line_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json record(const Measurement& m, const Result& result) {
  const auto& [machine, matrix, measurements] = result;
  const Figures figures = figures_of(m, result);
  const auto known = [](const auto& value, bool is_known) {
    return is_known ? Json(value) : Json();
  };
  const auto text = [&](const std::string& value) { return known(value, !value.empty()); };
  const bool loaded = matrix.loaded();

  Json json;
  json["format_version"] = format_version;
  json["matrix"] = matrix.name;
  json["kernel"] = m.kernel;
  json["precision"] = matrix.precision;
  json["status"] = to_string(m.status);
  json["reason"] = m.reason;
  json["median_us"] = m.median_us;
  json["spread"] = m.spread;
  json["cold_us"] = m.cold_us;
  json["setup_us"] = m.setup_us;
  json["first_setup_us"] = m.first_setup_us;
  json["upload_us"] = known(matrix.upload_us, m.on_gpu);
  json["vectors_us"] = known(matrix.vectors_us, m.on_gpu);
  json["bytes"] = known(m.bytes, m.status == Status::ok);
  json["idle_bytes"] = known(m.idle_bytes, m.status == Status::ok);
  json["error"] = m.error;
  json["gflops"] = figures.gflops;
  json["roofline_share"] = figures.roofline_share;
  json["speedup_over_eigen"] = figures.over_eigen;
  json["speedup_over_cusparse"] = figures.over_cusparse;
  json["source"] = text(matrix.source);
  json["file_bytes"] = known(matrix.file_bytes, matrix.file_bytes > 0);
  json["rows"] = known(matrix.rows, loaded);
  json["cols"] = known(matrix.cols, loaded);
  json["nnz"] = known(matrix.nnz, loaded);
  json["complex"] = known(matrix.complex, loaded);
  json["index_bits"] = known(matrix.index_bits, loaded);
  json["csr_bytes"] = known(matrix.csr_bytes, loaded);
  json["runs_on"] = m.on_gpu ? "gpu" : "cpu";
  json["device"] = text(m.on_gpu ? machine.gpu : machine.cpu);
  json["threads"] = machine.threads;
  json["roofline_gb_s"] = machine.copy_gb_s(m.on_gpu);
  json["doubt"] = text(doubt(m, result));
  Json& versions = json["versions"];
  versions["tamis"] = machine.tamis_version;
  versions["compiler"] = machine.compiler_version;
  versions["eigen"] = machine.eigen_version;
  versions["cuda"] = text(machine.cuda_version);
  versions["driver"] = text(machine.driver_version);
  versions["cusparse"] = text(machine.cusparse_version);
  return json;
}

/// Reads a record's fields. One that is null or absent leaves its target as it was.
class FieldReader {
 public:
  explicit FieldReader(const Json& object) : object_(object) {}

  template <class T>
  bool operator()(const char* name, T& target) const {
    const auto field = object_.find(name);
    if (field == object_.end() || field->is_null()) return false;
    if (!holds<T>(*field)) refuse(name);
    field->get_to(target);
    return true;
  }

  void require(const char* name, auto& target) const {
    if (!(*this)(name, target)) throw ArgumentError(fmt::format("the record has no {}", name));
  }

  [[noreturn]] void refuse(const char* name) const {
    const Json& value = object_.at(name);
    throw ArgumentError(fmt::format("{} can't be {:.60}", name,
                                    value.is_structured() ? "what it is here" : value.dump()));
  }

 private:
  template <class T>
  static bool holds(const Json& value) {
    if constexpr (std::same_as<T, bool>) {
      return value.is_boolean();
    } else if constexpr (std::same_as<T, std::string>) {
      return value.is_string();
    } else if constexpr (std::is_arithmetic_v<T>) {
      // A count may have come back from a data frame as 12.0.
      const double number = value.is_number() ? value.get<double>() : -1;
      return number >= 0 && number < static_cast<double>(std::numeric_limits<T>::max());
    } else {
      return value.is_array() && value.size() <= max_picture_cells &&
             std::ranges::all_of(value, holds<typename T::value_type>);
    }
  }

  const Json& object_;
};

Measurement read_measurement(const FieldReader& read) {
  Measurement m;
  read.require("kernel", m.kernel);
  std::string side = m.kernel == "cpu" || m.kernel == "eigen" ? "cpu" : "gpu";
  if (read("runs_on", side) && side != "cpu" && side != "gpu") read.refuse("runs_on");
  m.on_gpu = side == "gpu";

  std::string status;
  read.require("status", status);
  for (const Status other : {Status::wrong, Status::skipped, Status::error}) {
    if (status == to_string(other)) m.status = other;
  }
  if (status != to_string(m.status)) read.refuse("status");
  if (m.status != Status::ok) {
    read("reason", m.reason);
    return m;
  }
  read.require("median_us", m.median_us);
  read("spread", m.spread);
  read("cold_us", m.cold_us);
  read("setup_us", m.setup_us);
  read("first_setup_us", m.first_setup_us);
  read("bytes", m.bytes);
  read("idle_bytes", m.idle_bytes);
  if (m.idle_bytes > m.bytes) read.refuse("idle_bytes");
  read("error", m.error);
  return m;
}

Matrix read_matrix(const FieldReader& read) {
  Matrix matrix;
  read.require("matrix", matrix.name);
  read.require("precision", matrix.precision);
  read("source", matrix.source);
  read("file_bytes", matrix.file_bytes);
  read("complex", matrix.complex);
  read("index_bits", matrix.index_bits);
  read("rows", matrix.rows);
  read("cols", matrix.cols);
  read("nnz", matrix.nnz);
  read("csr_bytes", matrix.csr_bytes);
  read("upload_us", matrix.upload_us);
  read("vectors_us", matrix.vectors_us);

  auto& [longest_row, row_lengths, sparsity] = matrix.structure;
  read("longest_row", longest_row);
  read("row_lengths", row_lengths);
  read("sparsity", sparsity);
  for (const std::string& line : sparsity) {
    if (line.size() != sparsity.front().size() || line.size() > max_picture_cells ||
        line.find_first_not_of("0123456789") != line.npos) {
      read.refuse("sparsity");
    }
  }
  return matrix;
}

Machine read_machine(const Json& record, bool on_gpu) {
  const FieldReader read(record);
  Machine machine{.threads = 0};
  read("device", on_gpu ? machine.gpu : machine.cpu);
  read("roofline_gb_s", on_gpu ? machine.gpu_copy_gb_s : machine.cpu_copy_gb_s);
  read("threads", machine.threads);
  if (!record.contains("versions")) return machine;
  const FieldReader version(record.at("versions"));
  version("tamis", machine.tamis_version);
  version("compiler", machine.compiler_version);
  version("eigen", machine.eigen_version);
  version("cuda", machine.cuda_version);
  version("driver", machine.driver_version);
  version("cusparse", machine.cusparse_version);
  return machine;
}

}  // namespace

std::string format_records(const Result& result, std::size_t first) {
  std::string lines;
  for (const Measurement& m : std::span(result.measurements).subspan(first)) {
    Json json = record(m, result);
    if (m.status == Status::ok) json.erase("reason");
    if (json["doubt"].is_null()) json.erase("doubt");
    if (m.idle_bytes == 0) json.erase("idle_bytes");
    if (const Structure& structure = result.matrix.structure; lines.empty() && !structure.empty()) {
      json["longest_row"] = structure.longest_row;
      json["row_lengths"] = structure.row_lengths;
      json["sparsity"] = structure.sparsity;
    }
    lines += line_of(json);
  }
  return lines;
}

std::string format_records(const Result& result) { return format_records(result, 0); }

Result parse_record(std::string_view line) {
  const Json json = Json::parse(line, nullptr, false);
  if (!json.is_object() || line.find('\0') != line.npos) {  // The parser stops at a NUL.
    throw ArgumentError(
        "not a record: each line must be one JSON object, in UTF-8, with no NaN, and end in LF or "
        "CR LF");
  }
  const FieldReader read(json);
  int version = 0;
  read.require("format_version", version);
  if (version != format_version) {
    throw ArgumentError(fmt::format("the record has format_version {}, but this tamis reads {}",
                                    version, format_version));
  }
  const Measurement measurement = read_measurement(read);
  return {read_machine(json, measurement.on_gpu), read_matrix(read), {measurement}};
}

bool is_unfinished_json(std::string_view text) {
  try {
    std::ignore = Json::parse(text);
    return false;
  } catch (const Json::exception& error) {
    const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
    return syntax != nullptr && syntax->byte > text.size();
  }
}

std::string as_recorded(const std::string& text) {
  return Json::parse(std::string_view(line_of(text))).get<std::string>();
}

std::vector<Field> fields_of(const Measurement& measurement, const Result& result) {
  std::vector<Field> fields;
  const auto add = [&](const std::string& name, const Json& value) {
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    fields.push_back({name, !value.is_string() && text == "null" ? "" : text, value.is_string()});
  };
  Json json = record(measurement, result);
  const Json versions = json["versions"];
  json.erase("versions");
  for (const auto& field : json.items()) add(field.key(), field.value());
  for (const auto& field : versions.items()) add(field.key() + "_version", field.value());
  return fields;
}

}  // namespace tamis::bench
