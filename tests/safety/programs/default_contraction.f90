! flang lets a product and a sum fuse wherever they meet, which inlining decides.
module geometry
contains
  real(8) function area(width, height)
    real(8), value :: width, height
    area = width * height
  end function

  subroutine kernel(rest, width, height, hole) bind(c)
    real(8) :: rest, width, height, hole
    rest = area(width, height) - hole
  end subroutine
end module

program plates
  use geometry
  real(8) :: rest
  integer :: i
  do i = 1, 40
    call kernel(rest, i / 3d0, 1.7d0, i / 2d0)
    print '(z16)', rest
  end do
end program
