// Solves A x = b for the A.mtx and b.txt in the current folder, and writes x.mtx.
#include <iostream>
#include <tamis/tamis.hpp>

int main() try {
  const auto a = tamis::read_matrix<double>("A.mtx");
  const auto b = tamis::read_matrix_market_vector<double>("b.txt");
  std::vector<double> x(a.cols);  // The first guess, and then the answer.

  const auto result = tamis::gpu_available() ? tamis::solve(a, b, x, tamis::Gpu{})
                                             : tamis::solve(a, b, x, tamis::Cpu{});
  std::cout << result.method << ": " << result.message() << '\n';
  tamis::write_matrix_market_vector("x.mtx", x);
  return result.converged() ? 0 : 1;
} catch (const tamis::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
