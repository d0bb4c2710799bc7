// Lets a hot rod cool, by implicit steps that grow. Each step has new values on the same pattern.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tamis/tamis.h>

enum { n = 1000, entries = 3 * n - 2 };

static int32_t offsets[n + 1], columns[entries];
static double values[entries], b[n], x[n];

static void check(tamis_status status) {
  if (status == TAMIS_OK) return;
  fprintf(stderr, "%s\n", tamis_message());
  exit(1);
}

// The identity, plus `step` times the second difference with cold ends.
static void assemble(double step) {
  int32_t entry = 0;
  for (int32_t row = 0; row < n; ++row) {
    for (int32_t column = row - 1; column <= row + 1; ++column) {
      if (column < 0 || column == n) continue;
      columns[entry] = column;
      values[entry++] = column == row ? 1 + 2 * step : -step;
    }
    offsets[row + 1] = entry;
  }
}

int main(void) {
  const tamis_side side = tamis_check_gpu() == TAMIS_OK ? TAMIS_GPU : TAMIS_CPU;
  assemble(1000);
  tamis_matrix* a;
  check(tamis_matrix_from_csr(n, n, entries, offsets, columns, TAMIS_INT32, TAMIS_ZERO_BASED,
                              values, TAMIS_FLOAT64, TAMIS_CPU, NULL, &a));

  tamis_options* options;
  check(tamis_options_create(&options));
  check(tamis_options_set(options, "changing-values", "true"));
  check(tamis_options_set(options, "tolerance", "1e-9"));

  tamis_plan* plan;
  tamis_preconditioner* m;
  check(tamis_plan_create(a, side, options, NULL, &plan));
  check(tamis_preconditioner_create(a, "multigrid", side, options, NULL, &m));
  tamis_matrix_destroy(a);

  for (int i = 0; i < n; ++i) x[i] = 1;
  for (int step = 1000; step < 100000; step *= 2) {
    assemble(step);
    memcpy(b, x, sizeof b);
    tamis_result result;
    check(tamis_plan_update_values(plan, values, TAMIS_CPU, NULL));
    check(tamis_preconditioner_update_values(m, values, TAMIS_CPU, NULL));
    check(tamis_iterate(plan, "cg", m, b, x, TAMIS_CPU, options, NULL, &result));
    printf("a step of %5d took %d iterations; the middle is at %.4f\n", step,
           (int)result.iterations, x[n / 2]);
  }

  tamis_preconditioner_destroy(m);
  tamis_plan_destroy(plan);
  tamis_options_destroy(options);
  return 0;
}
