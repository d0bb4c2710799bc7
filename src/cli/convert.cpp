#include <fmt/format.h>

#include "src/cli/choices.hpp"
#include "src/cli/console.hpp"
#include "src/cli/output.hpp"
#include "src/runtime/text.hpp"

namespace tamis::cli {

void convert(const ConvertArguments& arguments) {
  const dynamic::MatrixSource matrix = matrix_argument(arguments.matrix);
  // A matrix may be converted in place, but an archive may hold more.
  prepare_output(arguments.output,
                 {detail::is_matrix_name(arguments.matrix) ? "" : arguments.matrix});
  const auto write = [&](const auto& csr) {
    write_matrix_market(arguments.output, csr);
    print_wrote(arguments.output,
                fmt::format("{} x {}, {}", text::grouped(csr.rows), text::grouped(csr.cols),
                            text::counted(csr.nnz(), "entry", "entries")));
  };
  std::visit(write, dynamic::OpenMatrix(matrix).load_any<double>());
}

}  // namespace tamis::cli
