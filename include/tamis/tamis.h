// Tamis for C99, and for languages that call C. Link with libtamis_c.
//
// An object keeps its own copy of what it is made from, so objects can be destroyed in any order.
// Threads may share one, and take turns. A vector has the value type of its matrix, and as many
// elements as that has rows or columns; a complex number is its real part, then its imaginary part.
//
// `side` says where an object runs, and `memory` where a call's arrays are. An object on the GPU
// takes arrays from either side, and one on the CPU only the host's. Work on device arrays is in
// the order of `stream`, a cudaStream_t or NULL, and may be unfinished when the call returns. A
// call is finished with host arrays when it returns.
#pragma once

// NOLINTBEGIN(modernize-use-using, readability-identifier-naming): this is C
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The constants' types are int, so that other languages know their size.

typedef int tamis_status;
enum {
  TAMIS_OK = 0,
  TAMIS_NOT_CONVERGED = 1,   ///< the solve ran, and x is the best that it found
  TAMIS_ERROR_ARGUMENT = 2,  ///< including a null pointer, a malformed matrix, and an unknown name
  TAMIS_ERROR_PARSE = 3,     ///< a file's content is damaged
  TAMIS_ERROR_IO = 4,        ///< a file could not be read
  TAMIS_ERROR_OUT_OF_MEMORY = 5,
  TAMIS_ERROR_NO_DEVICE = 6,
  TAMIS_ERROR_CUDA = 7,
  TAMIS_ERROR_OTHER = 8
};

// No two kinds below share a number, so arguments in the wrong order are refused.

typedef int tamis_side;
enum { TAMIS_CPU = 10, TAMIS_GPU = 11 };

typedef int tamis_value_type;
enum { TAMIS_FLOAT32 = 20, TAMIS_FLOAT64 = 21, TAMIS_COMPLEX64 = 22, TAMIS_COMPLEX128 = 23 };

typedef int tamis_index_type;
enum { TAMIS_INT32 = 30, TAMIS_INT64 = 31 };

typedef int tamis_index_base;
enum { TAMIS_ZERO_BASED = 40, TAMIS_ONE_BASED = 41 };

typedef int tamis_operation;
enum { TAMIS_PLAIN = 50, TAMIS_TRANSPOSE = 51, TAMIS_ADJOINT = 52 };

/// Of a dense matrix with a vector in each column, and no gaps.
typedef int tamis_order;
enum { TAMIS_ROW_MAJOR = 60, TAMIS_COLUMN_MAJOR = 61 };

typedef struct tamis_options tamis_options;
typedef struct tamis_matrix tamis_matrix;
typedef struct tamis_plan tamis_plan;
typedef struct tamis_preconditioner tamis_preconditioner;
typedef struct tamis_solver tamis_solver;

/// Such as "0.1.0".
const char* tamis_version(void);

/// Why this thread's latest status other than TAMIS_OK was given. The next such call replaces it.
const char* tamis_message(void);

/// TAMIS_OK if the current GPU can be used, and otherwise TAMIS_ERROR_NO_DEVICE.
tamis_status tamis_check_gpu(void);

// A function that makes an object gives it through its last argument, or NULL if it fails. A
// `destroy` function accepts NULL.

// Options. Each call reads those that concern it, and takes NULL for the defaults. They must not be
// changed while another thread reads them.

tamis_status tamis_options_create(tamis_options** options);
void tamis_options_destroy(tamis_options* options);

/// Such as "tolerance" and "1e-10". The manual lists the names. A failure changes nothing.
tamis_status tamis_options_set(tamis_options* options, const char* name, const char* value);

/// For multigrid on elasticity: a row for each node and a column for each axis, on the host. They
/// are copied, and 0 nodes removes them.
tamis_status tamis_options_set_coordinates(tamis_options* options, const double* coordinates,
                                           int64_t nodes, int64_t axes, tamis_order order);

/// Is called for each iteration, on the thread that solves. Any result but 0 cancels the solve.
typedef int (*tamis_progress)(void* context, int64_t iterations, double residual);

/// NULL removes it.
tamis_status tamis_options_set_progress(tamis_options* options, tamis_progress progress,
                                        void* context);

// Matrices. One is needed only until the plans, preconditioners and solvers are made from it.

/// Copies and checks CSR arrays: `rows` + 1 offsets, and `entries` columns and values. Both kinds
/// of index start from `base`. A row's columns may be in any order, and repeat.
tamis_status tamis_matrix_from_csr(int64_t rows, int64_t cols, int64_t entries,
                                   const void* row_offsets, const void* columns,
                                   tamis_index_type index_type, tamis_index_base base,
                                   const void* values, tamis_value_type value_type,
                                   tamis_side memory, void* stream, tamis_matrix** matrix);

/// Reads any file that the command does, or generates a matrix such as "gen:stencil7:50", into host
/// memory. A complex file needs a complex type.
tamis_status tamis_matrix_read(const char* path, tamis_value_type value_type,
                               tamis_matrix** matrix);

/// Any of the three may be NULL.
tamis_status tamis_matrix_size(const tamis_matrix* matrix, int64_t* rows, int64_t* cols,
                               int64_t* entries);
void tamis_matrix_destroy(tamis_matrix* matrix);

// Plans, which multiply.

/// A GPU is the one that holds the matrix or, for a matrix on the host, the current one.
tamis_status tamis_plan_create(tamis_matrix* matrix, tamis_side side, const tamis_options* options,
                               void* stream, tamis_plan** plan);
void tamis_plan_destroy(tamis_plan* plan);

/// y = A x. With device arrays it neither allocates nor synchronises, and can be captured.
tamis_status tamis_plan_apply(tamis_plan* plan, const void* x, void* y, tamis_side memory,
                              void* stream);

/// Y = alpha op(A) X + beta Y. Each factor is one value on the host; if beta is 0, Y is not read.
/// The first call with another operation, or with many more vectors, plans for that, and so
/// allocates and synchronises.
tamis_status tamis_plan_multiply(tamis_plan* plan, tamis_operation operation, const void* alpha,
                                 const void* x, const void* beta, void* y, int64_t vectors,
                                 tamis_order order, tamis_side memory, void* stream);

/// Takes new values for the same entries, in the same order. The plan must have been made with the
/// option "changing-values".
tamis_status tamis_plan_update_values(tamis_plan* plan, const void* values, tamis_side memory,
                                      void* stream);

// Preconditioners.

/// `name` is "jacobi", "block-jacobi", "ilu", "ilut" or "multigrid".
tamis_status tamis_preconditioner_create(tamis_matrix* matrix, const char* name, tamis_side side,
                                         const tamis_options* options, void* stream,
                                         tamis_preconditioner** preconditioner);
void tamis_preconditioner_destroy(tamis_preconditioner* preconditioner);

/// z = M r, where M is near the inverse of A.
tamis_status tamis_preconditioner_apply(tamis_preconditioner* preconditioner, const void* r,
                                        void* z, tamis_side memory, void* stream);

/// Follows new values for the same entries, in the same order.
tamis_status tamis_preconditioner_update_values(tamis_preconditioner* preconditioner,
                                                const void* values, tamis_side memory,
                                                void* stream);

// Solving A x = b. Each solve improves the first guess in x, and synchronises. It fills `result`,
// which may be NULL, if it gives TAMIS_OK or TAMIS_NOT_CONVERGED.

typedef struct tamis_result {
  int64_t iterations;
  double residual;  ///< |b - A x| / |b|, recomputed from the x that is returned
  /// "converged", "iteration_limit", "stagnated", "breakdown", "indefinite", "non_finite" or
  /// "cancelled"
  char outcome[32];
  char method[32];
  char preconditioner[32];
} tamis_result;

/// Chooses a method and a preconditioner, unless the options do, and moves on from those that fail.
/// If A isn't square, it finds the x of least residual.
tamis_status tamis_solve(tamis_matrix* matrix, tamis_side side, const void* b, void* x,
                         tamis_side memory, const tamis_options* options, void* stream,
                         tamis_result* result);

/// The same in two steps, for many right-hand sides. Each starts with what worked for the last.
tamis_status tamis_solver_create(tamis_matrix* matrix, tamis_side side,
                                 const tamis_options* options, void* stream, tamis_solver** solver);
tamis_status tamis_solver_solve(tamis_solver* solver, const void* b, void* x, tamis_side memory,
                                const tamis_options* options, void* stream, tamis_result* result);
void tamis_solver_destroy(tamis_solver* solver);

/// Solves by `method`: "cg", "minres", "bicgstab" or "gmres". The preconditioner is NULL for none,
/// or has the plan's size, value type and side.
tamis_status tamis_iterate(tamis_plan* plan, const char* method,
                           tamis_preconditioner* preconditioner, const void* b, void* x,
                           tamis_side memory, const tamis_options* options, void* stream,
                           tamis_result* result);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-use-using, readability-identifier-naming)
