! What the Fortran kernels share: seeded data, and a loop that calls a kernel and prints its
! checksum. A number as the program's argument limits the calls of each kernel, for tests.
module harness
  implicit none

  abstract interface
    integer(8) function kernel(step) bind(c)
      integer, value :: step
    end function
  end interface

contains

  subroutine measure(name, calls, body)
    character(*), intent(in) :: name
    integer, intent(in) :: calls
    procedure(kernel) :: body
    character(16) :: argument
    integer :: step, most_calls
    integer(8) :: checksum, result

    most_calls = calls
    call get_command_argument(1, argument)
    if (argument /= '') read (argument, *) most_calls
    checksum = 0
    do step = 0, min(calls, most_calls) - 1
      !dir$ noinline
      result = body(step)
      checksum = ieor(ieor(ishftc(checksum, 7), ishft(checksum, -3)), result)
    end do
    print '(a, 1x, z16.16)', name, checksum
  end subroutine

  ! From -10000 to 10000.
  integer function random_integer()
    integer(8), save :: state = 1
    state = mod(state * 48271, 2147483647_8)
    random_integer = int(mod(state, 20001_8)) - 10000
  end function

  ! A section's last index. The first step gives an empty section.
  pure integer function last(step, length)
    integer, intent(in) :: step, length
    last = merge(0, length - mod(step, 8), step == 0)
  end function
end module
