subroutine fill(values, n) bind(c)
  use iso_c_binding, only: c_int
  integer(c_int), value :: n
  integer(c_int), intent(out) :: values(n)
  do i = 1, n
    values(i) = 7 * i
  end do
end subroutine
