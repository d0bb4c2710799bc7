! Solves -u'' = 2 on a rod whose ends are held at 0, from CSR arrays that count from 1.

! The part of <tamis/tamis.h> that this program uses. Its other functions follow the same pattern.
module tamis
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none

  integer(c_int), parameter :: tamis_ok = 0, tamis_cpu = 10, tamis_gpu = 11, tamis_float64 = 21, &
                               tamis_int32 = 30, tamis_one_based = 41

  type, bind(c) :: tamis_result
    integer(c_int64_t) :: iterations
    real(c_double) :: residual
    character(kind=c_char) :: outcome(32), method(32), preconditioner(32)
  end type

  interface
    type(c_ptr) function tamis_message() bind(c)
      import
    end function

    integer(c_int) function tamis_check_gpu() bind(c)
      import
    end function

    integer(c_int) function tamis_options_create(options) bind(c)
      import
      type(c_ptr), intent(out) :: options
    end function

    integer(c_int) function tamis_options_set(options, name, setting) bind(c)
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*), setting(*)
    end function

    subroutine tamis_options_destroy(options) bind(c)
      import
      type(c_ptr), value :: options
    end subroutine

    integer(c_int) function tamis_matrix_from_csr(rows, cols, entries, row_offsets, columns, &
        index_type, base, values, value_type, memory, stream, matrix) bind(c)
      import
      integer(c_int64_t), value :: rows, cols, entries
      type(*), intent(in) :: row_offsets(*), columns(*), values(*)
      integer(c_int), value :: index_type, base, value_type, memory
      type(c_ptr), value :: stream
      type(c_ptr), intent(out) :: matrix
    end function

    subroutine tamis_matrix_destroy(matrix) bind(c)
      import
      type(c_ptr), value :: matrix
    end subroutine

    integer(c_int) function tamis_solve(matrix, side, b, x, memory, options, stream, solved) bind(c)
      import
      type(c_ptr), value :: matrix, options, stream
      integer(c_int), value :: side, memory
      type(*), intent(in) :: b(*)
      type(*), intent(inout) :: x(*)
      type(tamis_result), intent(out) :: solved
    end function
  end interface

contains

  ! A C string, up to its null character.
  function text_of(letters) result(text)
    character(kind=c_char), intent(in) :: letters(*)
    character(:), allocatable :: text
    text = ''
    do while (letters(len(text) + 1) /= c_null_char)
      text = text // letters(len(text) + 1)
    end do
  end function

  subroutine check(status)
    integer(c_int), intent(in) :: status
    character(kind=c_char), pointer, contiguous :: message(:)
    if (status == tamis_ok) return
    call c_f_pointer(tamis_message(), message, [huge(0)])
    write (error_unit, '(a)') text_of(message)
    error stop 1
  end subroutine

end module

program rod
  use tamis
  implicit none

  integer(c_int64_t), parameter :: n = 99, entries = 3 * n - 2
  real(c_double), parameter :: h = 1.0_c_double / (n + 1)
  integer(c_int32_t) :: offsets(n + 1), columns(entries), row, column, next
  real(c_double) :: values(entries), b(n), x(n)
  integer(c_int) :: side
  type(c_ptr) :: a, options
  type(tamis_result) :: solved

  next = 1
  do row = 1, n
    offsets(row) = next
    do column = max(row - 1, 1), min(row + 1, int(n))
      columns(next) = column
      values(next) = merge(2, -1, column == row) / h**2
      next = next + 1
    end do
  end do
  offsets(n + 1) = next
  b = 2
  x = 0

  side = merge(tamis_gpu, tamis_cpu, tamis_check_gpu() == tamis_ok)
  call check(tamis_matrix_from_csr(n, n, entries, offsets, columns, tamis_int32, tamis_one_based, &
                                   values, tamis_float64, tamis_cpu, c_null_ptr, a))
  call check(tamis_options_create(options))
  call check(tamis_options_set(options, 'tolerance' // c_null_char, '1e-10' // c_null_char))
  call check(tamis_solve(a, side, b, x, tamis_cpu, options, c_null_ptr, solved))
  call tamis_options_destroy(options)
  call tamis_matrix_destroy(a)

  print '(a, " took ", i0, " iterations")', text_of(solved%method), solved%iterations
  if (any(abs(x - [(row * h * (1 - row * h), row = 1, n)]) > 1e-8)) error stop 'u is not t (1 - t)'
end program
