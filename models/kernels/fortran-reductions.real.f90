! Reductions of reals, over sections that are empty or hold only NaN, infinities or zeros.
! Flags:
include 'harness.inc'

module real_kernels
  use harness
  implicit none
  integer, parameter :: length = 2048, side = 24
  real :: x(length), y(length), a(side, side), b(side, side), c(side, side)

contains

  ! The sign and payload of a NaN are unspecified, so all count as one. Every other bit counts.
  pure integer(8) function bits_of(value)
    real, intent(in) :: value
    bits_of = merge(1, transfer(value, 0), value /= value)
  end function

  ! The first steps take one element or two from the special values at the start of x.
  pure subroutine section(step, first, final)
    integer, intent(in) :: step
    integer, intent(out) :: first, final
    first = 1 + mod(step, 8)
    final = merge(first + step / 8 - 1, length, step < 24)
  end subroutine

  integer(8) function kernel_maxval_section(step) bind(c)
    integer, value :: step
    integer :: i, j
    call section(step, i, j)
    kernel_maxval_section = bits_of(maxval(x(i:j)))
  end function

  integer(8) function kernel_minval_expression(step) bind(c)
    integer, value :: step
    integer :: i, j
    call section(step, i, j)
    kernel_minval_expression = bits_of(minval(abs(x(i:j) - y(i:j))))
  end function

  integer(8) function kernel_count_ordered(step) bind(c)
    integer, value :: step
    integer :: i, j
    call section(step, i, j)
    kernel_count_ordered = count(x(i:j) >= y(i:j))
  end function

  integer(8) function kernel_masked_maxloc(step) bind(c)
    integer, value :: step
    integer :: i, j
    call section(step, i, j)
    kernel_masked_maxloc = maxloc(x(i:j), dim=1, mask=y(i:j) > 0)
  end function

  ! flang lets these products and sums fuse, so on a target with FMA most knobs must leave them.
  integer(8) function kernel_matmul_real(step) bind(c)
    integer, value :: step
    c = matmul(a, b)
    kernel_matmul_real = bits_of(c(1 + mod(step, side), 1 + mod(step * 7, side)))
  end function

  integer(8) function kernel_sum_of_products(step) bind(c)
    integer, value :: step
    integer :: i, j
    call section(step, i, j)
    kernel_sum_of_products = bits_of(sum(x(i:j) * y(i:j)))
  end function
end module

program main
  use real_kernels
  implicit none
  real, parameter :: nan = transfer(int(z'7fc00000'), 0.0), inf = transfer(int(z'7f800000'), 0.0)
  integer :: i
  do i = 1, length
    x(i) = random_integer() / 997.0
    y(i) = random_integer() / 991.0
  end do
  x(:7) = [nan, nan, -inf, -inf, inf, -0.0, 0.0]
  do i = 0, side * side - 1
    a(1 + mod(i, side), 1 + i / side) = random_integer() / 983.0
    b(1 + mod(i, side), 1 + i / side) = random_integer() / 977.0
  end do
  a(1, :) = -0.0
  b(:, 1) = 1
  a(2, 2) = inf
  a(3, 3) = nan
  call measure('maxval_section', 400, kernel_maxval_section)
  call measure('minval_expression', 440, kernel_minval_expression)
  call measure('count_ordered', 19000, kernel_count_ordered)
  call measure('masked_maxloc', 340, kernel_masked_maxloc)
  call measure('matmul_real', 140, kernel_matmul_real)
  call measure('sum_of_products', 760, kernel_sum_of_products)
end program
