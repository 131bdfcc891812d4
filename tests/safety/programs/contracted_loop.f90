! By default flang fuses these products with their sum and difference.
subroutine kernel(y, x, a, n) bind(c)
  integer, value :: n
  real(8), value :: a
  real(8) :: y(n), x(n)
  y = (y + a * x) - x * y
end subroutine

program main
  interface
    subroutine kernel(y, x, a, n) bind(c)
      integer, value :: n
      real(8), value :: a
      real(8) :: y(n), x(n)
    end subroutine
  end interface
  real(8) :: x(203), y(203)
  integer :: i
  x = [(i / 7d0, i = 1, 203)]
  y = 1 / x
  call kernel(y, x, 0.1d0, 203 - command_argument_count())
  print '(z16)', y
end program
