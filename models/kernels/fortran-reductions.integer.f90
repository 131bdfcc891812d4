! Reductions of integers and logicals. With no real in the file, every knob is free to act on it.
! Flags:
include 'harness.inc'

module integer_kernels
  use harness
  implicit none
  integer, parameter :: length = 2048, side = 32
  integer(2) :: samples(length)
  integer :: x(length), y(length), a(side, side), b(side, side), c(side, side)

contains

  integer(8) function kernel_maxval_abs(step) bind(c)
    integer, value :: step
    kernel_maxval_abs = maxval(abs(samples(:last(step, length))))
  end function

  integer(8) function kernel_minval_strided(step) bind(c)
    integer, value :: step
    kernel_minval_strided = minval(x(1 + mod(step, 3):last(step, length):3))
  end function

  integer(8) function kernel_count(step) bind(c)
    integer, value :: step
    kernel_count = count(x(:last(step, length)) > y(:last(step, length)))
  end function

  integer(8) function kernel_any(step) bind(c)
    integer, value :: step
    kernel_any = merge(1, 0, any(x(:last(step, length)) == 10001 - mod(step, 4)))
  end function

  integer(8) function kernel_all(step) bind(c)
    integer, value :: step
    kernel_all = merge(1, 0, all(abs(y(:last(step, length))) < 10001 - mod(step, 8)))
  end function

  integer(8) function kernel_masked_minloc(step) bind(c)
    integer, value :: step
    integer :: n
    n = last(step, length)
    kernel_masked_minloc = minloc(x(:n), dim=1, mask=y(:n) > mod(step, 64) * 100)
  end function

  integer(8) function kernel_matmul(step) bind(c)
    integer, value :: step
    c = matmul(a, b)
    kernel_matmul = c(1 + mod(step, side), 1 + mod(step * 7, side))
  end function
end module

program main
  use integer_kernels
  implicit none
  integer :: i
  do i = 1, length
    samples(i) = int(random_integer(), 2)
    x(i) = random_integer()
    y(i) = random_integer()
  end do
  do i = 0, side * side - 1
    a(1 + mod(i, side), 1 + i / side) = random_integer() / 8
    b(1 + mod(i, side), 1 + i / side) = random_integer() / 8
  end do
  call measure('maxval_abs', 14000, kernel_maxval_abs)
  call measure('minval_strided', 28000, kernel_minval_strided)
  call measure('count', 15000, kernel_count)
  call measure('any', 19000, kernel_any)
  call measure('all', 22000, kernel_all)
  call measure('masked_minloc', 1300, kernel_masked_minloc)
  call measure('matmul', 44, kernel_matmul)
end program
