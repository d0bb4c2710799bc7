// Solves A x = (1, ..., 1) for the matrix in a file, on the GPU if there is one.
#include <stdio.h>
#include <stdlib.h>
#include <tamis/tamis.h>

static void check(tamis_status status) {
  if (status == TAMIS_OK) return;
  fprintf(stderr, "%s\n", tamis_message());
  exit(1);
}

int main(int argc, char** argv) {
  tamis_matrix* a;
  int64_t rows, cols;
  check(tamis_matrix_read(argc > 1 ? argv[1] : "gen:stencil7:20", TAMIS_FLOAT64, &a));
  check(tamis_matrix_size(a, &rows, &cols, NULL));

  double* b = malloc(rows * sizeof *b);
  double* x = calloc(cols, sizeof *x);  // The first guess.
  if (b == NULL || x == NULL) return 1;
  for (int64_t i = 0; i < rows; ++i) b[i] = 1;

  const tamis_side side = tamis_check_gpu() == TAMIS_OK ? TAMIS_GPU : TAMIS_CPU;
  tamis_result result;
  check(tamis_solve(a, side, b, x, TAMIS_CPU, NULL, NULL, &result));
  printf("%s with %s reached a residual of %.1e\n", result.method, result.preconditioner,
         result.residual);

  free(x);
  free(b);
  tamis_matrix_destroy(a);
  return 0;
}
